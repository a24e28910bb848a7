package project

import (
	"context"
	"errors"
	"slices"

	"sluice.example/sluice/engine/config"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// CheckOptions say what to check. The zero value runs the project's rules on all its files.
type CheckOptions struct {
	// Paths confine the check to some files and folders. They are relative to the workspace, with forward slashes.
	Paths []string
	// Rules are names or expressions to run in place of the project's. With no configuration, the default is the built-in rules that need no arguments.
	Rules []string
	// Since confines the check to the files that git says have changed since this revision.
	Since string
	// Overlay has the bytes to read for some files in place of those on disk, by path.
	Overlay map[string][]byte
	// Watch has the project remember what the check read, for [Project.Changed].
	Watch bool
}

// Check runs rules and writes nothing. A rule that fails is a result, and not an error.
// No module or model is given a private file, and a finding in one has a place but no text.
func (p *Project) Check(ctx context.Context, o CheckOptions) ([]rules.Result, error) {
	s, list, err := p.prepare(ctx, o.Rules)
	if err != nil {
		return nil, err
	}
	tree := s.tree(o.Paths...)
	for name, data := range o.Overlay {
		tree.Put(name, data)
	}
	if o.Watch {
		p.watched, p.watchedPaths = tree.Watch(), o.Paths
	}
	return s.check(ctx, tree, list, o)
}

// Changed reports whether the last check that was asked to watch could now give other results.
func (p *Project) Changed() bool {
	settings, err := config.Load(p.sources)
	return err != nil || !p.current.isCurrent(settings) || p.watched == nil || len(p.Tree(p.watchedPaths...).Moved(p.watched.Seen())) > 0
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
	return rule.TryIn(ctx, func() *rules.Tree { return s.tree() })
}

// prepare compiles the rules of a check or a fix, and makes sure that the user allows them.
func (p *Project) prepare(ctx context.Context, lines []string) (*setup, []*rules.Rule, error) {
	s, err := p.load(ctx)
	if err != nil {
		return nil, nil, err
	}
	s.models.reset()
	list, err := s.compile(lines)
	if err != nil {
		return nil, nil, s.Locate(err)
	}
	return s, list, s.permitRules(list)
}

func (s *setup) compile(lines []string) (list []*rules.Rule, err error) {
	switch {
	case len(lines) > 0:
	case len(s.Rules) > 0:
		return s.rulebook.Named()
	case s.File != "":
		return nil, errors.New("the configuration has no [rules]; add one, or pass -e; `sluice rules` lists the built-in ones")
	default:
		if !s.usesBuiltIn {
			s.options.Progress.Note("there is no sluice.toml, so the built-in rules run")
		}
		s.usesBuiltIn = true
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

// ruleOptions distrusts the comments in every file that a model may write.
func (s *setup) ruleOptions(paths []string) rules.Options {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	return rules.Options{Paths: paths, Untrusted: workflow.Written(s.Stages, s.Vars)}
}

func (s *setup) check(ctx context.Context, tree *rules.Tree, list []*rules.Rule, o CheckOptions) ([]rules.Result, error) {
	options := s.ruleOptions(o.Paths)
	if o.Since != "" {
		some, err := s.narrow(ctx, tree, &options, o.Since)
		if !some {
			return []rules.Result{}, err
		}
	}
	return rules.Check(ctx, tree, list, options)
}

// narrow confines a check to those of its files that git says have changed since a revision, and reports whether any has.
func (s *setup) narrow(ctx context.Context, tree *rules.Tree, options *rules.Options, since string) (bool, error) {
	changed, err := s.workspace.Changed(ctx, since)
	if err != nil {
		return false, err
	}
	documents, err := tree.Find(options.Paths...)
	if err != nil {
		return false, err
	}
	given := options.Paths
	options.Files, options.Paths = []string{}, nil
	for _, name := range changed {
		if _, found := slices.BinarySearch(documents, name); found {
			options.Files, options.Paths = append(options.Files, name), append(options.Paths, name)
		} else if !facts.IsMarkdown(name) && tree.Exists(name) && !tree.IsFolder(name) && rules.Covers(given, name) { // A rule's files may name it.
			options.Paths = append(options.Paths, name)
		}
	}
	return options.Paths != nil, nil
}
