package project

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/baseline"
	"sluice.example/sluice/engine/internal/cache"
	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A checking is one check, with its rules compiled and permitted.
type checking struct {
	*setup
	CheckOptions
	rules       []*rules.Rule
	tree        *rules.Tree
	ruleOptions rules.Options
	// matcher is nil unless a baseline is in use.
	matcher *baseline.Matcher
	// comparison is nil unless only changes are checked, and saved is nil unless the check uses saved results.
	comparison *comparison
	saved      *cache.Cache
}

func (p *Project) prepare(ctx context.Context, o CheckOptions) (*checking, error) {
	s, err := p.load(ctx)
	if err != nil {
		return nil, err
	}
	s.models.reset()
	c := &checking{setup: s, CheckOptions: o}
	c.openSaved()
	c.rules, err = s.compile(o.Rules)
	if err != nil {
		return nil, s.Locate(err)
	}
	// The comments in a file that a model may write are not trusted.
	c.ruleOptions = rules.Options{
		Paths: o.Paths, Untrusted: workflow.Written(s.Stages, s.Vars), Ask: s.models.asker(c.saved), Known: []string{},
	}
	if len(o.Paths) == 0 {
		c.ruleOptions.Paths = []string{"."}
	}
	for _, spec := range slices.Concat(s.RuleSpecs(), s.Draft) {
		c.ruleOptions.Known = append(c.ruleOptions.Known, spec.Name)
	}
	for _, r := range c.rules {
		c.ruleOptions.Known = append(c.ruleOptions.Known, r.Name)
	}
	c.rules = slices.DeleteFunc(c.rules, func(r *rules.Rule) bool {
		return r.Severity.IsBelow(o.MinSeverity) || o.Editing && !c.suitsEditing(r)
	})
	files := c.treeOptions(o.Paths, nil)
	if files.Overlay, files.Watch = o.Overlay, o.Watch; o.Editing {
		files.Base = s.listed
	}
	if c.saved != nil {
		files.Store = c.saved
	}
	c.tree = files.NewTree()
	if o.ChangedLines {
		c.Since = cmp.Or(o.Since, "HEAD")
	}
	if err := s.permitRules(c.rules); err != nil {
		return nil, err
	}
	if err := c.hideAccepted(); err != nil || c.Since == "" {
		return c, err
	}
	return c, c.compare(ctx)
}

func (c *checking) suitsEditing(r *rules.Rule) bool {
	reads := func(name string) bool { return r.Reads(name) && (len(r.Files) > 0 || facts.IsMarkdown(name)) }
	return slices.ContainsFunc(c.Paths, reads) && r.IsSelfContained()
}

// hideAccepted makes the check leave out the findings that the baseline lists.
func (c *checking) hideAccepted() error {
	if c.NoBaseline {
		return nil
	}
	accepted, err := c.baseline()
	if err == nil && accepted != nil {
		c.matcher = &baseline.Matcher{Baseline: accepted}
		c.ruleOptions.Hide, c.ruleOptions.Unabridged = c.matcher.Hide, true
	}
	return err
}

func (c *checking) run(ctx context.Context) ([]rules.Result, error) {
	options := c.ruleOptions
	options.Paths = slices.DeleteFunc(slices.Clone(options.Paths), func(name string) bool { return rules.Covers(c.Exclude, name) })
	if len(options.Paths) == 0 {
		c.options.Progress.Note("nothing is checked, since the setting exclude covers all that was named")
		return []rules.Result{}, nil
	}
	results, err := rules.Check(ctx, c.tree, c.rules, options)
	if err != nil {
		return nil, err
	}
	results = slices.DeleteFunc(results, func(r rules.Result) bool {
		return r.Status != rules.Incomplete && r.Severity.IsBelow(c.MinSeverity) || c.comparison != nil && c.comparison.isOld(r)
	})
	if !c.Editing {
		c.notePassedOver(results)
	}
	if c.comparison != nil {
		return append([]rules.Result{}, results...), ctx.Err()
	}
	return slices.Insert(results, 0, c.emptyFolders(options.Paths, results)...), nil
}

// notePassedOver tells of the linked folders that were not entered, and of the rules that did not run.
func (c *checking) notePassedOver(results []rules.Result) {
	note := func(names []string, text string) {
		const most = 3
		if len(names) > most {
			names = append(names[:most], fmt.Sprint(len(names)-most, " more"))
		}
		if len(names) > 0 {
			c.noteOnce(fmt.Sprintf(text, strings.Join(names, ", ")))
		}
	}
	isOutside := func(name string) bool { return !rules.Covers(c.ruleOptions.Paths, name) }
	note(slices.DeleteFunc(c.tree.Unfollowed(), isOutside), "a linked folder is not checked (%s); name it, or add it to exclude")
	var nested []string
	seen := map[string]bool{".": true}
	for _, r := range results {
		for dir := path.Dir(r.Path); !seen[dir] && len(c.Rules) == 0; dir = path.Dir(dir) {
			if seen[dir] = true; c.tree.Exists(path.Join(dir, config.FileName)) {
				nested = append(nested, path.Join(dir, config.FileName))
			}
		}
	}
	note(c.neverRun(results), "a rule ran on no file, since its when is false of each (%s); correct that, if it was meant to run")
	note(nested, "the rules of another configuration do not run (%s); check its folder with -C, or add that to exclude")
}

// neverRun names the rules with a condition that a check of the whole project has skipped on every file.
func (c *checking) neverRun(results []rules.Result) (names []string) {
	for _, rule := range c.rules {
		hasRun := func(r rules.Result) bool { return r.Rule == rule.Name && r.Status != rules.Skipped }
		isOnlyCause := rule.When != "" && rule.Needs == nil && rule.Language == nil
		if isOnlyCause && c.Since == "" && rules.Covers(c.ruleOptions.Paths, ".") && !slices.ContainsFunc(results, hasRun) {
			names = append(names, rule.Name)
		}
	}
	return names
}

// emptyFolders fails each folder that was named and has nothing to check, which is most likely a mistake.
func (c *checking) emptyFolders(paths []string, results []rules.Result) (failures []rules.Result) {
	for _, name := range paths {
		isIn := func(r rules.Result) bool { return strings.HasPrefix(r.Path, name+"/") }
		if name == "." || !c.tree.IsFolder(name) || slices.ContainsFunc(results, isIn) {
			continue
		} else if documents, _ := c.tree.Find(name); len(documents) == 0 {
			failures = append(failures, rules.NewResult("files", "", api.Finding{
				Message:    "the folder " + name + " has no Markdown that is not ignored or excluded",
				Suggestion: "Name another folder, or name its files one by one",
			}))
		}
	}
	return failures
}
