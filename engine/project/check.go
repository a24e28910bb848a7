package project

import (
	"cmp"
	"context"
	"errors"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/rules"
)

// CheckOptions say what to check. The zero value runs the project's rules on all its files.
type CheckOptions struct {
	// Paths confine the check to some files and folders. They are relative to the workspace, with forward slashes.
	Paths []string
	// Rules are names or expressions to run in place of the project's.
	// With no configuration, the default is the built-in rules that need no arguments.
	Rules []string
	// MinSeverity leaves out the lesser findings.
	MinSeverity rules.Severity
	// Since keeps the findings in the files that git says have changed since this revision, and any other finding that is new since then.
	Since string
	// ChangedLines does the same by lines. The default for Since is then HEAD.
	ChangedLines bool
	// NoBaseline reports the findings that sluice.baseline would hide.
	// OnBaseline, if it is not nil, is given the counts of a baseline that was used.
	NoBaseline bool
	OnBaseline func(BaselineCount)
	// Editing is for a check of one file at each keystroke. It runs no rule that asks a model, runs a program, or needs one that does.
	// It takes a site's addresses and the backlinks as they were at the last [Project.Refresh].
	Editing bool
	// Overlay holds the bytes to read for some files in place of those on disk, by path.
	Overlay map[string][]byte
	// NoCache keeps the check from using and saving results in the cache folder.
	NoCache bool
	// Watch makes the project remember what the check read, for [Project.Changed].
	Watch bool
}

// Check runs rules and writes nothing in the workspace. A rule that fails is a result, and not an error.
// No module or model is given a private file, and a finding in such a file gives a place but no text.
func (p *Project) Check(ctx context.Context, o CheckOptions) ([]rules.Result, error) {
	c, err := p.prepare(ctx, o)
	if err != nil {
		return nil, err
	}
	if o.Watch {
		p.watched, p.watchedPaths = c.tree, o.Paths
	}
	defer c.save()
	results, err := c.run(ctx)
	if err == nil && c.matcher != nil && o.OnBaseline != nil {
		o.OnBaseline(c.countBaseline(results, c.remaining(ctx, results)))
	}
	return results, err
}

// Refresh says that files have changed on disk, for checks that have Editing set.
func (p *Project) Refresh() { p.current.listed = p.Tree() }

// IsCurrent reports whether the configuration, and the packs, modules and baseline that have been read, are as they were when last loaded.
func (p *Project) IsCurrent() bool {
	settings, err := config.Load(p.sources)
	return err == nil && p.current.isCurrent(settings)
}

// Describe returns what a rule is for, or "" if that is not known.
func (p *Project) Describe(rule string) string {
	if compiled, err := p.current.rulebook.Line(rule); err == nil {
		return cmp.Or(compiled.Purpose(), compiled.Ask)
	}
	return ""
}

// Changed reports whether the last check that was asked to watch could now give other results.
func (p *Project) Changed() bool {
	return !p.IsCurrent() || p.watched == nil || len(p.Tree(p.watchedPaths...).ChangedSince(p.watched.Seen())) > 0
}

// Try runs the examples of a rule, which is given by its name or as an expression.
func (p *Project) Try(ctx context.Context, line string) ([]rules.Trial, error) {
	s, err := p.load(ctx)
	if err != nil {
		return nil, err
	}
	rule, err := s.rulebook.Line(line)
	if err != nil || rule.IsOff() || len(rule.Examples.Pass)+len(rule.Examples.Fail) == 0 {
		return nil, s.Locate(err)
	}
	if err := s.permitRules([]*rules.Rule{rule}); err != nil {
		return nil, err
	}
	return rule.Try(ctx, s.wholeWorkspace(), s.models.asker(nil))
}

func (s *setup) compile(lines []string) (list []*rules.Rule, err error) {
	switch {
	case len(lines) > 0:
	case len(s.Rules) > 0:
		return s.rulebook.Named()
	case s.File != "":
		return nil, errors.New("the configuration has no [rules]; add one, or pass -e; `sluice rules` lists the built-in ones")
	default:
		s.noteOnce("there is no sluice.toml, so the built-in rules run")
		for _, spec := range rules.Pack() {
			if len(spec.Args) == 0 {
				lines = append(lines, spec.Name)
			}
		}
	}
	for _, line := range lines {
		some, err := s.rulebook.Lines(line)
		if err != nil {
			return nil, err
		}
		list = append(list, some...)
	}
	return list, nil
}
