package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/engine/internal/baseline"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/rules"
)

// A BaselineCount says how a baseline stands after a check.
type BaselineCount struct {
	// Hidden counts the findings that the baseline hid, and Mended its entries that no longer match a finding.
	Hidden int `json:"hidden"`
	Mended int `json:"mended"`
	// Entries counts the remaining entries, including those for files that were not checked.
	Entries int `json:"entries"`
}

// readBaseline returns nil if the project has none.
func (s *setup) readBaseline() (baseline.Baseline, error) {
	s.dependOn(baseline.FileName)
	data, err := s.workspace.ReadFile(baseline.FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil //nolint:nilnil // A nil baseline hides nothing.
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", baseline.FileName, err)
	}
	return baseline.Parse(data)
}

// remaining returns the baseline as a check has left it.
func (c *checking) remaining(ctx context.Context, results []rules.Result) baseline.Baseline {
	notCheckedOut := sync.OnceValue(func() map[string]bool { return c.workspace.NotCheckedOut(ctx) })
	isRule := map[string]bool{}
	for _, r := range rules.WithNeeds(c.rules) {
		isRule[r.Name] = true
	}
	return c.matcher.Remaining(func(key baseline.Key) bool {
		if !rules.Covers(c.ruleOptions.Paths, key.File) || c.Since != "" {
			return false
		}
		first, _ := slices.BinarySearchFunc(results, key.File, func(r rules.Result, file string) int { return strings.Compare(r.Path, file) })
		isRead := false
		for _, r := range results[first:] {
			if r.Path != key.File {
				break
			} else if r.Rule == key.Rule || r.Status == rules.Incomplete {
				return false
			}
			isRead = true
		}

		if !c.tree.Exists(key.File) {
			return !notCheckedOut()[key.File]
		}
		// An entry with no result is obsolete only if all of the project's rules ran.
		return len(c.Rules) == 0 && c.MinSeverity == "" && (isRead || !isRule[key.Rule] || rules.Covers(c.Exclude, key.File))
	})
}

func (c *checking) countBaseline(results []rules.Result, remaining baseline.Baseline) (count BaselineCount) {
	for _, r := range results {
		count.Hidden += r.Baselined
	}
	count.Entries = remaining.Len()
	count.Mended = max(0, c.matcher.Baseline.Len()-count.Entries)
	return count
}

// Baseline records the findings of a check in sluice.baseline, so that later checks report only others.
// With prune it records nothing new, and drops the entries that are mended. Entries for files and rules that were not checked are kept.
// It returns the results that were not recorded, which include every incomplete result.
func (p *Project) Baseline(ctx context.Context, o CheckOptions, prune bool) ([]rules.Result, BaselineCount, error) {
	if o.Since != "" || o.ChangedLines || len(o.Overlay) > 0 {
		return nil, BaselineCount{}, errors.New("a baseline is of whole files as they are on disk")
	}
	o.NoBaseline, o.NoCache, o.MinSeverity = true, true, ""
	c, err := p.prepare(ctx, o)
	if err != nil {
		return nil, BaselineCount{}, err
	}
	old, err := c.baseline()
	switch isWhole := !prune && len(o.Rules) == 0 && rules.Covers(c.ruleOptions.Paths, "."); {
	case prune && errors.Is(err, baseline.ErrConflict):
	case err != nil && (!isWhole || errors.Is(err, baseline.ErrNewer)): // Only a check of everything can replace a damaged baseline.
		return nil, BaselineCount{}, err
	case old == nil && prune:
		return nil, BaselineCount{}, errors.New("there is no " + baseline.FileName + " to prune; `sluice baseline` writes one")
	}
	c.matcher = &baseline.Matcher{Baseline: old, Accepts: func(name string) bool {
		// A rule that runs only because a named one needs it has nothing new recorded.
		return !prune && (len(o.Rules) == 0 || slices.ContainsFunc(c.rules, func(r *rules.Rule) bool { return r.Name == name }))
	}}
	c.ruleOptions.Hide, c.ruleOptions.Unabridged, c.ruleOptions.Known = c.matcher.Hide, true, nil
	results, err := c.run(ctx)
	if err != nil {
		return nil, BaselineCount{}, err
	}
	remaining := c.remaining(ctx, results)
	return results, c.countBaseline(results, remaining), failure.Incomplete(c.workspace.WriteFile(baseline.FileName, remaining.Encode()))
}
