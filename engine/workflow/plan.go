package workflow

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/exprrule"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/suggest"
)

// A Planner makes a plan. Its errors are [*KeyError]s, unless they name a template's line.
type Planner struct {
	Rules *Rulebook
	Tree  *rules.Tree
	// Attempts is the default for a stage.
	Attempts int
	// Protected are files that no stage may write, beside those of any workspace.
	Protected []string

	plan    *Plan
	written []string // by the stages so far
}

// Plan resolves the stages, and compiles every rule, used or not.
func (p *Planner) Plan(specs []Spec) (*Plan, error) {
	if _, err := p.Rules.Named(); err != nil {
		return nil, err
	}
	p.plan, p.written = &Plan{Vars: p.Rules.compiler.Vars}, nil
	for i, spec := range specs {
		stage, err := p.stage(Key{"stages"}.With(i), spec)
		if err != nil {
			return nil, err
		}
		p.plan.Stages = append(p.plan.Stages, stage)
		p.written = p.plan.Written()
	}
	return p.plan, nil
}

func (p *Planner) stage(key Key, spec Spec) (*Stage, error) {
	e := expander{vars: p.plan.Vars}
	s := &Stage{
		Name:       spec.Name,
		Task:       taskText(e.list(key.With("task"), spec.Task)),
		References: cleanPaths(e.list(key.With("references"), spec.References)),
		Outputs:    cleanPaths(e.list(key.With("outputs"), spec.Outputs)),
		Mode:       Mode(strings.ToLower(string(spec.Mode))),
		Attempts:   cmp.Or(spec.Attempts, p.Attempts),
	}
	if spec.Template != "" {
		s.Template = cleanPath(e.text(key.With("template"), spec.Template))
	}
	switch {
	case e.err != nil:
		return nil, e.err
	case s.Name == "":
		return nil, key.errorf(`the stage has no name; add name = "..."`)
	case slices.ContainsFunc(p.plan.Stages, func(other *Stage) bool { return other.Name == s.Name }):
		return nil, key.With("name").errorf("two stages are named %q; rename one", s.Name)
	case s.Task == "" && spec.Task != nil:
		return nil, key.With("task").errorf("the task is empty; write one, or remove the key for a stage that only checks")
	}
	var err error
	if s.Checks, err = p.Rules.entries(key.With("checks"), spec.Checks); err != nil {
		return nil, err
	}
	if s.Observe, err = p.Rules.entries(key.With("observe"), spec.Observe); err != nil {
		return nil, err
	}
	for _, step := range []func(Key, *Stage) error{p.checkOutputs, p.checkReferences, settleDemands, p.settleMode} {
		if err := step(key, s); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func cleanPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

func cleanPaths(names []string) []string {
	for i := range names {
		names[i] = cleanPath(names[i])
	}
	return names
}

func confined(key Key, name string) error {
	if name == ".." || strings.HasPrefix(name, "../") || path.IsAbs(name) || len(name) > 2 && name[1:3] == ":/" {
		return key.errorf("%s is outside the workspace; use a path below the folder of the configuration", name)
	}
	return nil
}

func (p *Planner) checkOutputs(key Key, s *Stage) error {
	protected := append([]string{"sluice.toml", "sluice.lock", ".sluice", ".git"}, p.Protected...)
	for i, name := range s.Outputs {
		key := key.With("outputs").With(i)
		if err := confined(key, name); err != nil {
			return err
		}
		for _, kept := range protected {
			if s.Task != "" && strings.Contains(strings.ToLower("/"+name+"/"), strings.ToLower("/"+kept+"/")) {
				return key.errorf("a stage may not write %s; choose another output", name)
			}
		}
		if s.Task != "" && p.Tree.IsFolder(name) {
			return key.errorf("%s is a folder; name a file", name)
		}
	}
	switch {
	case s.Task != "" && (len(s.Outputs) != 1 || IsGlob(s.Outputs[0])):
		return key.With("outputs").errorf("stage %q has a task, so it needs exactly one output file, which the model writes; give each file a stage of its own", s.Name)
	case s.Task == "" && len(s.Checks)+len(s.Observe)+len(s.Outputs) == 0:
		return key.errorf("stage %q has no task and no checks; add one of them", s.Name)
	}
	return nil
}

func (p *Planner) checkReferences(key Key, s *Stage) error {
	for i, name := range s.References {
		if err := p.available(key.With("references").With(i), "reference", name); err != nil {
			return err
		}
	}
	return nil
}

// available fails unless a file can be read now, or an earlier stage writes it.
func (p *Planner) available(key Key, what, name string) error {
	if err := confined(key, name); err != nil {
		return err
	}
	if slices.ContainsFunc(p.written, func(output string) bool {
		return output == name || strings.HasPrefix(output, name+"/") || doublestar.MatchUnvalidated(name, output)
	}) {
		return nil
	}
	files, err := p.Tree.Glob(name)
	if err != nil {
		return &KeyError{Key: key, Err: err}
	}
	for _, file := range files {
		if _, err := ReadText(p.Tree, file); err != nil {
			return key.errorf("%s %w", what, err)
		}
	}
	if len(files) > 0 {
		return nil
	}
	hint := "create it, or correct the path"
	if near, ok := p.Tree.Nearest(name); ok && near != name {
		hint = fmt.Sprintf("did you mean %q?", near)
	} else if near, ok := suggest.Nearest(name, p.written); ok {
		hint = fmt.Sprintf("did you mean %q?", near)
	}
	return key.errorf("%s %s does not exist, and no earlier stage writes it; %s", what, name, hint)
}

// ReadText returns a file's text with Unix line ends.
func ReadText(tree *rules.Tree, name string) (string, error) {
	var text string
	data, err := tree.ReadFile(name)
	if err == nil {
		text, err = facts.Decode(data)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

func settleDemands(key Key, s *Stage) error {
	s.Demands = exprrule.Demands{}
	for _, rule := range s.Checks {
		if rule.Severity == rules.Error && len(s.Outputs) == 1 && rule.Reads(s.Outputs[0]) {
			s.Demands = s.Demands.And(rule.Demands)
		}
	}
	if d := s.Demands; d.MaxWords > 0 && d.MinWords > d.MaxWords {
		return key.With("checks").errorf("the checks want at least %d and at most %d words, which no document has; correct one of them", d.MinWords, d.MaxWords)
	}
	return nil
}

func (p *Planner) settleMode(key Key, s *Stage) error {
	if s.Task == "" {
		s.Mode = ""
		return nil
	}
	hasOutline, err := p.checkTemplate(key.With("template"), s)
	if err != nil {
		return err
	}
	markdown := facts.IsMarkdown(s.Outputs[0])
	switch key := key.With("mode"); {
	case s.Mode == "" && markdown && hasOutline:
		s.Mode = Sections
	case s.Mode == "":
		s.Mode = Write
	case s.Mode != Write && s.Mode != Sections:
		return key.errorf("unknown mode %q; %s", s.Mode, suggest.Hint(string(s.Mode), []string{string(Write), string(Sections)}))
	case s.Mode == Sections && !markdown:
		return key.errorf(`sections mode writes Markdown, and %s is not; use mode = "write"`, s.Outputs[0])
	case s.Mode == Sections && !hasOutline:
		return key.errorf("sections mode needs an outline; add a template with headings, or a has_sections check")
	}
	return nil
}

// checkTemplate reports whether the stage has an outline, and makes sure of the sources that its template names.
func (p *Planner) checkTemplate(key Key, s *Stage) (hasOutline bool, err error) {
	if s.Template == "" {
		return len(s.Demands.Sections) > 0, nil
	}
	if err := p.available(key, "template", s.Template); err != nil || slices.Contains(p.written, s.Template) {
		return true, err
	}
	outline, err := ReadOutline(p.Tree, s, p.plan.Vars)
	if err != nil {
		return false, &KeyError{Key: key, Err: err}
	}
	for _, heading := range outline.Headings {
		for _, source := range heading.Sources {
			if err := p.checkSource(source); err != nil {
				return false, fmt.Errorf("%s:%d: %w", s.Template, source.Line, err)
			}
		}
	}
	return len(outline.Headings) > 0, nil
}

func (p *Planner) checkSource(source Source) error {
	if err := p.available(nil, "the linked source", source.Path); err != nil {
		return fmt.Errorf("%s", err.Error()) // no key: the template's line is its place
	}
	if source.Anchor == "" || slices.Contains(p.written, source.Path) {
		return nil
	}
	text, err := ReadText(p.Tree, source.Path)
	if err != nil {
		return err
	}
	doc, err := facts.Parse(source.Path, []byte(p.plan.Vars.Fill(text)), nil)
	if err != nil {
		return fmt.Errorf("%s: %w", source.Path, err)
	}
	if !slices.ContainsFunc(doc.Anchors, func(anchor string) bool { return strings.EqualFold(anchor, source.Anchor) }) {
		return fmt.Errorf("%s has no heading #%s; %s", source.Path, source.Anchor, suggest.Hint(source.Anchor, doc.Anchors))
	}
	return nil
}
