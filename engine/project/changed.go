package project

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/diff"

	"sluice.example/sluice/engine/internal/baseline"
	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A comparison separates new findings from those that a revision already had. It is safe for concurrent use.
type comparison struct {
	*checking
	workspace.Changes
	// known counts the revision's findings. The revision is checked on the first call.
	known func() map[oldFinding]int
}

// An oldFinding is a finding at its file and line in the revision. With no line, it stands for a check that was incomplete.
type oldFinding struct {
	rule, path, text string
	severity         rules.Severity
	line, weight     int
}

// compare makes the check leave out the findings that the revision also has.
func (c *checking) compare(ctx context.Context) (err error) {
	m := &comparison{checking: c}
	if m.Changes, err = c.workspace.Changes(ctx, c.Since); err != nil {
		return err
	}
	for name := range c.Overlay {
		m.New[name] = true
	}
	m.findMoved()
	m.known = sync.OnceValue(func() map[oldFinding]int {
		known, err := m.checkRevision(ctx)
		if err != nil && ctx.Err() == nil {
			c.options.Progress.Note("every finding counts as new, since the earlier revision cannot be checked: " + err.Error())
		}
		return known
	})
	hideAccepted, changed := c.ruleOptions.Hide, slices.Concat(slices.Collect(maps.Keys(m.Old)), slices.Collect(maps.Keys(m.New)))
	c.comparison, c.ruleOptions.Unabridged = m, true
	c.ruleOptions.Hide = func(result *rules.Result, prints []rules.Fingerprint) {
		oldLines := sync.OnceValue(func() []int { return m.oldLines(result.Path) })
		if hideAccepted != nil && c.ChangedLines && m.Has(result.Path) {
			prints = oldFirst(result.Findings, prints, oldLines())
		}
		if hideAccepted != nil {
			hideAccepted(result, prints)
		}
		m.hideOld(result, oldLines)
	}
	readsUnchanged := map[*rules.Rule]bool{}
	for _, r := range rules.WithNeeds(c.rules) {
		readsUnchanged[r] = r.IsSelfContained() || slices.ContainsFunc(changed, func(name string) bool { return rules.Covers(r.Context, name) })
	}
	c.ruleOptions.Only = func(r *rules.Rule, name string) bool { return readsUnchanged[r] || m.Has(name) }
	return nil
}

// findMoved pairs each new file with a deleted file that had the same bytes. Git does that only for files that it tracks.
func (m *comparison) findMoved() {
	gone := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(m.Old)) {
		if m.ChangedLines && !m.tree.Exists(name) {
			gone[rules.Digest(m.Old[name])] = name
		}
	}
	for name := range m.New {
		if len(gone) > 0 && m.Renamed[name] == "" {
			m.Renamed[name] = gone[m.tree.FileDigest(name)]
		}
	}
}

func oldFindingOf(result rules.Result, f api.Finding) oldFinding {
	return oldFinding{result.Rule, f.Path, rules.Identity(f, f.Actual), result.Severity, f.Line, f.Weight()}
}

// hideOld keeps all the findings in a changed file, or on its changed lines, and any other that the revision lacks.
func (m *comparison) hideOld(result *rules.Result, oldLines func() []int) {
	if len(result.Findings) == 0 || m.Has(result.Path) && !m.ChangedLines {
		return
	}
	used := map[oldFinding]int{}
	result.Findings = slices.DeleteFunc(result.Findings, func(f api.Finding) bool {
		old := oldFindingOf(*result, f)
		if m.Has(f.Path) {
			if f.Path != result.Path || !isOnOldLines(f, oldLines()) {
				return false
			} else if old.line = oldLines()[f.Line]; m.Renamed[f.Path] != "" {
				old.path = m.Renamed[f.Path]
			}
		}
		used[old]++
		return used[old] <= m.known()[old]
	})
}

func isOnOldLines(f api.Finding, oldLines []int) bool {
	last := max(f.Line, f.EndLine)
	return !f.Unplaced && last < len(oldLines) && !slices.Contains(oldLines[f.Line:last+1], 0)
}

// oldFirst moves the findings on old lines to the front, so that a baseline entry hides the old finding and not a similar new one.
// It returns the fingerprints in the new order.
func oldFirst(findings []api.Finding, prints []rules.Fingerprint, oldLines []int) (ordered []rules.Fingerprint) {
	given := slices.Clone(findings)
	for _, isOld := range []bool{true, false} {
		for i, f := range given {
			if isOnOldLines(f, oldLines) == isOld {
				findings[len(ordered)], ordered = f, append(ordered, prints[i])
			}
		}
	}
	return ordered
}

// oldLines returns, by the number of each line of a changed file, the number that it had in the revision, or 0 for a new line.
func (m *comparison) oldLines(name string) []int {
	old := m.Old[name]
	if m.Renamed[name] != "" {
		old = m.Old[m.Renamed[name]]
	}
	data, _ := m.tree.ReadFile(name) // All the lines of a file that cannot be read are new.
	linesOf := func(data []byte) []byte {
		text, _ := m.tree.Decode(name, data)
		return []byte(strings.TrimSuffix(facts.UnixLines(text), "\n") + "\n")
	}
	now := linesOf(data)
	lines, next := []int{0}, 1
	keepUpTo := func(line int) {
		for ; len(lines) <= line; next++ {
			lines = append(lines, next)
		}
	}
	_, patch, _ := strings.Cut(string(diff.Diff("", linesOf(old), "", now)), "\n+++ \n")
	for line := range strings.Lines(patch) {
		switch line[0] {
		case '@':
			var first int
			_, added, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(added, "%d", &first) // The diff library wrote this header, so it is valid.
			keepUpTo(first - 1)
		case ' ':
			keepUpTo(len(lines))
		case '+':
			lines = append(lines, 0)
		case '-':
			next++
		}
	}
	keepUpTo(strings.Count(string(now), "\n"))
	return lines
}

// isOld reports whether a result is unrelated to the change.
func (m *comparison) isOld(result rules.Result) bool {
	switch {
	case m.Has(result.Path):
		return false
	case result.Status == rules.Incomplete:
		return len(result.Findings) == 0 && m.known()[oldFinding{rule: result.Rule, path: result.Path}] > 0
	case result.Path == "" && len(result.Findings) > 0:
		return m.known()[oldFindingOf(result, result.Findings[0])] > 0
	}
	return len(result.Findings) == 0 || result.Rule == rules.WaiverRule
}

// checkRevision runs the revision's own rules and baseline on the workspace, with each changed file as it was.
func (m *comparison) checkRevision(ctx context.Context) (map[oldFinding]int, error) {
	s, list, err := m.revisionRules(ctx)
	if s != nil && s != m.setup {
		defer s.close()
	}
	if err != nil {
		return nil, err
	}
	files := s.treeOptions(m.Paths, m.New)
	files.Overlay, files.Edited = map[string][]byte{}, m.Old
	for name, data := range m.Old {
		if !m.tree.Exists(name) {
			files.Overlay[name] = data
		}
	}
	if m.saved != nil && reflect.DeepEqual(s.Encoding, m.Encoding) {
		files.Store = readOnly{m.saved}
	}
	tree := files.NewTree()
	matcher := new(baseline.Matcher)
	if data, err := tree.ReadFile(baseline.FileName); err == nil && !m.NoBaseline {
		matcher.Baseline, _ = baseline.Parse(data) // A damaged baseline hid nothing.
	}
	var mu sync.Mutex
	known := map[oldFinding]int{}
	note := func(result rules.Result) {
		mu.Lock()
		defer mu.Unlock()
		for _, f := range result.Findings {
			known[oldFindingOf(result, f)]++
		}
		if result.Status == rules.Incomplete {
			known[oldFinding{rule: result.Rule, path: result.Path}]++
		}
	}
	paths := slices.DeleteFunc(slices.Clone(m.ruleOptions.Paths), func(name string) bool { return !tree.Exists(name) })
	options := rules.Options{Paths: paths, Untrusted: m.ruleOptions.Untrusted, Unabridged: true}
	options.Hide = func(result *rules.Result, prints []rules.Fingerprint) {
		if matcher.Hide(result, prints); result.Severity == rules.Error {
			// The finding will be hidden in the workspace, where dependent rules then run, so they must run here too.
			note(*result)
			result.Findings = nil
		}
	}
	results, err := rules.Check(ctx, tree, list, options)
	for _, result := range results {
		note(result)
	}
	return known, err
}

// revisionRules returns the revision's setup, and the rules that can be run as they were.
// Scripts and modules are read from disk, so all their rules are left out if any such file has changed.
func (m *comparison) revisionRules(ctx context.Context) (s *setup, list []*rules.Rule, err error) {
	sources := m.sources
	s, sources.Overlay = m.setup, map[string][]byte{}
	hasNewCode, protected := m.Has(filepath.Base(m.modules.LockFile())), m.policy().Protected
	for name, data := range m.Old {
		sources.Overlay[filepath.Join(m.Dir, name)] = data
		isSettings := filepath.Join(m.Dir, name) == m.File || slices.ContainsFunc(m.Packs, func(p config.Pack) bool { return p.Source == name })
		hasNewCode = hasNewCode || !isSettings && slices.Contains(protected, name)
	}
	for name := range m.New {
		if sources.Overlay[filepath.Join(m.Dir, name)] = []byte{}; filepath.Join(m.Dir, name) == m.File && len(m.Rules) == 0 {
			return nil, nil, fmt.Errorf("it has no %s", name)
		}
	}
	settings, err := config.Load(sources)
	if err == nil && !reflect.DeepEqual(settings, m.Config) {
		s, err = m.newSetup(ctx, settings)
	}
	if err == nil {
		list, err = s.compile(m.Rules)
	}
	return s, slices.DeleteFunc(list, func(r *rules.Rule) bool {
		return !r.IsSelfContained() || hasNewCode && slices.ContainsFunc(rules.WithNeeds([]*rules.Rule{r}), (*rules.Rule).IsSandboxed)
	}), err
}

// readOnly keeps a revision's results from taking the place of the workspace's.
type readOnly struct{ rules.Store }

func (readOnly) Put(string, []byte) {}
