package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/exprrule"
)

// The names under which the engine reports its own two checks.
const (
	outputRule  = "output"
	outlineRule = "outline"
)

var emptyOutput = api.Finding{Message: "the output is empty", Actual: "no text", Expected: "text", Suggestion: "Write the whole document"}

func isBlank(text string) bool { return strings.Trim(strings.TrimSpace(text), "\ufeff\u200b") == "" }

// gate judges the files on disk.
func (s *Stage) gate(ctx context.Context, faults []api.Finding) ([]rules.Result, error) {
	tree := s.session.tree()
	var results []rules.Result
	for _, glob := range s.Outputs {
		names, err := tree.Glob(glob)
		if err != nil {
			return nil, err
		}
		if len(names) == 0 {
			results = append(results, rules.Judged(outputRule, glob, api.Finding{
				Message: "the output does not exist", Actual: "absent", Expected: "present", Suggestion: "Write " + glob,
			}))
		}
		for _, name := range names {
			findings := faults
			if text, err := workflow.ReadText(tree, name); err == nil && isBlank(text) {
				findings = append(findings, emptyOutput)
			}
			results = append(results, rules.Judged(outputRule, name, findings...))
		}
	}
	if s.Mode == workflow.Sections {
		results = append(results, s.checkOutline(tree))
	}
	checked, err := s.run(ctx, tree, s.Checks)
	return append(results, checked...), err
}

// checkOutline fails each section of the outline that has no text.
func (s *Stage) checkOutline(tree *rules.Tree) rules.Result {
	output := s.Outputs[0]
	doc, err := tree.Load(output, []string{"sections"})
	if err != nil {
		result := rules.Judged(outlineRule, output)
		result.Status, result.Reason = rules.Incomplete, "cannot read the file: "+err.Error()
		return result
	}
	var wanted, found []string
	for _, h := range s.Brief.Outline.Headings {
		wanted = append(wanted, h.Title)
	}
	for _, section := range doc.Sections {
		found = append(found, section.Title)
	}
	var findings []api.Finding
	for i, at := range exprrule.MatchSections(wanted, found) {
		f := api.Finding{Actual: "0 words", Expected: "text", Suggestion: "Write this section"}
		switch {
		case at < 0:
			f.Message = fmt.Sprintf("section %q is missing", wanted[i])
		case doc.Sections[at].Words == 0 && !s.Brief.Outline.Headings[i].Bare:
			f.Message, f.Line = fmt.Sprintf("section %q has no text", wanted[i]), doc.Sections[at].Line
		default:
			continue
		}
		findings = append(findings, f)
	}
	return rules.Judged(outlineRule, output, findings...)
}

// run runs rules on the stage's outputs, or on its references if it has no outputs.
func (s *Stage) run(ctx context.Context, tree *rules.Tree, list []*rules.Rule) ([]rules.Result, error) {
	options := rules.Options{Untrusted: s.session.plan.Written()}
	for _, reference := range s.Brief.References {
		options.Context = append(options.Context, reference.Path)
	}
	if options.Files = options.Context; len(s.Outputs) > 0 {
		files, err := tree.Glob(s.Outputs...)
		if err != nil {
			return nil, err
		}
		if options.Files = append([]string{}, files...); len(files) == 0 { // the gate has failed on that already
			list = slices.DeleteFunc(slices.Clone(list), func(r *rules.Rule) bool { return len(r.Files) == 0 })
		}
	}
	return rules.Check(ctx, tree, list, options)
}
