package project

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/baseline"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/engine/workspace"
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
}

func (p *Project) prepare(ctx context.Context, o CheckOptions) (*checking, error) {
	s, err := p.load(ctx)
	if err != nil {
		return nil, err
	}
	s.models.reset()
	c := &checking{setup: s, CheckOptions: o}
	c.rules, err = s.compile(o.Rules)
	if err != nil {
		return nil, s.Locate(err)
	}
	// The comments in a file that a model may write are not trusted.
	c.ruleOptions = rules.Options{Paths: o.Paths, Untrusted: workflow.Written(s.Stages, s.Vars)}
	if len(o.Paths) == 0 {
		c.ruleOptions.Paths = []string{"."}
	}
	if o.Editing {
		c.rules = slices.DeleteFunc(c.rules, func(r *rules.Rule) bool { return !c.suitsEditing(r) })
	}
	c.tree = c.newTree()
	if o.Editing {
		c.tree.Probe(s.listed)
	}
	if o.ChangedLines {
		c.Since = cmp.Or(o.Since, "HEAD")
	}
	if err := s.permitRules(c.rules); err != nil {
		return nil, err
	}
	return c, c.hideAccepted(ctx)
}

func (c *checking) suitsEditing(r *rules.Rule) bool {
	reads := func(name string) bool { return r.Reads(name) && (len(r.Files) > 0 || facts.IsMarkdown(name)) }
	return slices.ContainsFunc(c.Paths, reads) && !slices.ContainsFunc(rules.WithNeeds([]*rules.Rule{r}), func(r *rules.Rule) bool { return r.Ask != "" || len(r.Command) > 0 })
}

func (c *checking) newTree() *rules.Tree {
	tree := c.checkTree(c.Paths...)
	for name, data := range c.Overlay {
		tree.Put(name, data)
	}
	return tree
}

// hideAccepted makes the check leave out what the baseline has, and what is not on a changed line.
func (c *checking) hideAccepted(ctx context.Context) error {
	if !c.NoBaseline {
		accepted, err := c.baseline()
		if err != nil {
			return err
		} else if accepted != nil {
			c.matcher = &baseline.Matcher{Baseline: accepted}
			c.ruleOptions.Hide, c.ruleOptions.Unabridged = c.matcher.Hide, true
		}
	}
	if !c.ChangedLines {
		return nil
	}
	lines, err := c.workspace.ChangedLines(ctx, c.Since)
	c.ruleOptions.Unabridged, c.ruleOptions.Hide = true, func(result *rules.Result, prints []rules.Fingerprint) {
		isOld := func(f api.Finding) bool { return !isOnChangedLine(f, lines) }
		if c.matcher != nil {
			// The findings on other lines come first, so that none of their entries goes to a new one that is alike.
			var findings []api.Finding
			var ordered []rules.Fingerprint
			for _, old := range []bool{true, false} {
				for i, f := range result.Findings {
					if isOld(f) == old {
						findings, ordered = append(findings, f), append(ordered, prints[i])
					}
				}
			}
			copy(result.Findings, findings)
			c.matcher.Hide(result, ordered)
		}
		result.Findings = slices.DeleteFunc(result.Findings, isOld)
	}
	return err
}

// isOnChangedLine is also true of a finding against a whole file, and of a link whose definition has changed.
func isOnChangedLine(f api.Finding, lines map[string][]workspace.Lines) bool {
	ranges, isTracked := lines[f.Path]
	return !isTracked || f.Unplaced || slices.ContainsFunc(ranges, func(l workspace.Lines) bool {
		return l.First <= max(f.Line, f.EndLine) && f.Line <= l.Last || l.First <= f.Target.Line && f.Target.Line <= l.Last
	})
}

func (c *checking) run(ctx context.Context) ([]rules.Result, error) {
	options := c.ruleOptions
	options.Paths = slices.DeleteFunc(slices.Clone(options.Paths), func(name string) bool { return rules.Covers(c.Exclude, name) })
	if len(options.Paths) == 0 {
		c.options.Progress.Note("nothing is checked, since the setting exclude covers all that was named")
		return []rules.Result{}, nil
	}
	if c.Since != "" {
		if some, err := c.narrow(ctx, &options); !some || err != nil {
			return []rules.Result{}, err
		}
	}
	results, err := rules.Check(ctx, c.tree, c.rules, options)
	if err != nil || c.Since != "" {
		return results, err
	}
	return slices.Insert(results, 0, c.emptyFolders(options.Paths, results)...), nil
}

// emptyFolders fails each folder that was named and has nothing to check, which is most likely a mistake.
func (c *checking) emptyFolders(paths []string, results []rules.Result) (failures []rules.Result) {
	for _, name := range paths {
		isIn := func(r rules.Result) bool { return strings.HasPrefix(r.Path, name+"/") }
		if name == "." || !c.tree.IsFolder(name) || slices.ContainsFunc(results, isIn) {
			continue
		} else if documents, _ := c.tree.Find(name); len(documents) == 0 {
			failures = append(failures, rules.Judged("files", "", api.Finding{
				Message: "the folder " + name + " has no Markdown that is not ignored or excluded", Suggestion: "Name another folder, or name its files one by one",
			}))
		}
	}
	return failures
}

// narrow confines a check to what git says has changed, and reports whether anything has.
func (c *checking) narrow(ctx context.Context, options *rules.Options) (bool, error) {
	changed, err := c.workspace.Changed(ctx, c.Since)
	if err == nil {
		options.Files, err = c.tree.Find(options.Paths...)
	}
	if err != nil || len(changed) == 0 {
		return false, err
	}
	if name := filepath.Base(c.File); c.File != "" && slices.Contains(changed, name) {
		c.options.Progress.Note(name + " has changed too; to hold the unchanged files to its rules, check without --changed")
	}
	options.Files = append([]string{}, options.Files...)
	given := options.Paths
	for _, name := range changed { // A rule's files may name one that is hidden.
		if !facts.IsMarkdown(name) && c.tree.Exists(name) && !c.tree.IsFolder(name) && rules.Covers(given, name) && !rules.Covers(c.Exclude, name) {
			options.Paths = append(options.Paths, name)
		}
	}
	if c.ChangedLines {
		options.Only = func(_ *rules.Rule, name string) bool {
			_, found := slices.BinarySearch(changed, name)
			return found
		}
		return true, nil
	}
	options.Only, err = rules.Affected(ctx, c.tree, c.rules, *options, changed)
	return true, err
}
