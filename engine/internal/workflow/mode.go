package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// defaultTurns bounds a model that has tools. The other modes are bounded by their attempts.
const defaultTurns = 40

func settleDemands(s *Stage) error {
	for _, rule := range s.Checks {
		if rule.Severity == rules.Error && len(s.Outputs) == 1 && rule.Reads(s.Outputs[0]) {
			s.Demands = s.Demands.And(rule.Demands)
			if rule.Wasm == SchemaRule && !facts.IsProse(s.Outputs[0]) {
				s.Schema = cmp.Or(s.Schema, rule)
			}
		}
	}
	if d := s.Demands; d.MaxWords > 0 && d.MinWords > d.MaxWords {
		return s.Key.With("checks").errorf("the checks want at least %d and at most %d words, which no document has; "+
			"correct one of them", d.MinWords, d.MaxWords)
	}
	return nil
}

// checkSchema fails at planning if the schema's file cannot be read or parsed, so that no model call is wasted.
func (p *Planner) checkSchema(s *Stage) error {
	if s.Schema == nil || len(s.Schema.Context) != 1 || p.mayLack(s, s.Schema.Context[0]) {
		return nil
	}
	name := s.Schema.Context[0]
	if err := p.available(s, "schema", name, ReadText); err != nil {
		return s.Key.With("checks").wrap(err)
	}
	if doc, err := p.Tree.Document(name); err == nil && doc.Syntax != nil {
		return fmt.Errorf("%s:%d: %s; correct the schema", name, doc.Syntax.Line, doc.Syntax.Message)
	}
	return nil
}

func (p *Planner) settleMode(s *Stage) error {
	if s.Task == "" {
		s.Mode = ""
		return nil
	}
	hasOutline, err := p.checkTemplate(s)
	if err != nil {
		return err
	}
	oneFile := len(s.Outputs) == 1 && !IsGlob(s.Outputs[0])
	markdown := oneFile && facts.IsMarkdown(s.Outputs[0])
	switch key := s.Key.With("mode"); {
	case s.Mode == Tools, s.Mode == "" && (!oneFile || len(s.Tools) > 0):
		s.Mode = Tools
	case s.Mode == "" && markdown && hasOutline:
		s.Mode = Sections
	case s.Mode == "":
		s.Mode = Write
	case s.Mode != Write && s.Mode != Sections:
		return key.errorf("unknown mode %q; %s",
			s.Mode, wording.DidYouMean(string(s.Mode), []string{string(Write), string(Sections), string(Tools)}))
	case !oneFile || len(s.Tools) > 0:
		return key.errorf(`%s mode writes exactly one output file, with no tools; use mode = "tools"`, s.Mode)
	case s.Mode == Sections && !markdown:
		return key.errorf(`sections mode writes Markdown, and %s is not; use mode = "write"`, s.Outputs[0])
	}
	return nil
}

// settleTools decides a stage's tools. A list that names only custom tools adds them to the built-in tools.
func (p *Planner) settleTools(s *Stage) error {
	if s.Mode != Tools {
		return nil
	}
	s.Turns = cmp.Or(s.Turns, defaultTurns)
	known := slices.Concat(BuiltInTools(), slices.Sorted(maps.Keys(p.plan.Tools)))
	for i, name := range s.Tools {
		if !slices.Contains(known, name) {
			return s.Key.With("tools").With(i).errorf("no tool is named %q; %s", name, wording.DidYouMean(name, known))
		}
	}
	isBuiltIn := func(name string) bool { return slices.Contains(BuiltInTools(), name) }
	listed, exact := s.Tools, slices.ContainsFunc(s.Tools, isBuiltIn)
	s.Tools = slices.DeleteFunc(known, func(name string) bool {
		return len(listed) > 0 && !slices.Contains(listed, name) && name != CompleteStage && (exact || !isBuiltIn(name))
	})
	return nil
}

// checkTemplate reports whether the stage has an outline, and checks that the sources which its template links to exist.
func (p *Planner) checkTemplate(s *Stage) (hasOutline bool, err error) {
	if s.Template == "" {
		return len(s.Demands.Sections) > 0, nil
	}
	key := s.Key.With("template")
	if err := p.available(s, "template", s.Template, ReadText); err != nil || p.isWritten(s.Template) {
		return true, key.wrap(err)
	}
	outline, err := ReadOutline(p.Tree, s)
	if p.mayLack(s, s.Template) {
		return err != nil || len(outline.Headings) > 0, nil //nolint:nilerr // The stage reports it, if it runs.
	} else if err != nil {
		return false, key.wrap(err)
	}
	for _, heading := range outline.Headings {
		for _, source := range heading.Sources {
			if err := p.checkSource(s, source); err != nil {
				return false, fmt.Errorf("%s:%d: %w", source.From, source.Line, err)
			}
		}
	}
	return len(outline.Headings) > 0, nil
}

func (p *Planner) checkSource(s *Stage, source Source) error {
	if err := p.available(s, "the linked source", source.Path, ReadSource); err != nil || source.Anchor == "" || p.isWritten(source.Path) {
		return err
	}
	text, err := ReadSource(p.Tree, source.Path)
	if err != nil {
		return err
	}
	doc, err := facts.Parse(facts.ReadAs(source.Path), []byte(s.Vars.Fill(text)), nil)
	if err != nil {
		return fmt.Errorf("%s: %w", source.Path, err)
	}
	if !slices.ContainsFunc(doc.Anchors, func(anchor string) bool { return strings.EqualFold(anchor, source.Anchor) }) {
		return fmt.Errorf("%s has no heading #%s; %s", source.Path, source.Anchor, wording.DidYouMean(source.Anchor, doc.Anchors))
	}
	return nil
}
