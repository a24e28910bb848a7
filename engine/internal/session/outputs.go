package session

import (
	"fmt"
	"slices"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// The names under which the engine reports its own checks of a stage's outputs.
const (
	OutputRule  = "output"
	OutlineRule = "outline"
)

var emptyOutput = api.Finding{Message: "the output is empty", Actual: "no text", Expected: "text", Suggestion: "Write the whole document"}

// isBlank reports whether a reader would see nothing in a file of this name and text.
func isBlank(name, text string) bool {
	doc, err := facts.Parse(name, []byte(text), []string{"sections"})
	return err == nil && doc.Blank
}

// checkOutputs makes sure that each output exists, shows something, and is the work of this run. Faults count against each.
func (s scope) checkOutputs(tree *rules.Tree, faults []api.Finding) (results []rules.Result, err error) {
	for _, glob := range s.Outputs {
		names, err := tree.Glob(glob)
		if err != nil {
			return nil, err
		}
		if len(names) == 0 {
			results = append(results, rules.Judged(OutputRule, glob, api.Finding{
				Message: "the output does not exist", Actual: "absent", Expected: "present", Suggestion: "Write " + glob,
			}))
		}
		wroteNone := !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(s.record.Wrote, name) })
		for _, name := range names {
			if tree.FileDigest(name) == "" {
				_, err := tree.ReadFile(name)
				results = append(results, unreadable(OutputRule, name, err))
				continue
			}
			findings := slices.Clone(faults)
			if text, err := workflow.ReadText(tree, name); err == nil && isBlank(name, text) {
				findings = append(findings, emptyOutput)
			}
			if wroteNone && s.isLeftOver(tree, name) {
				findings = append(findings, api.Finding{Message: "the output was written for an older task or older references", Suggestion: "Write it again"})
			}
			results = append(results, rules.Judged(OutputRule, name, findings...))
		}
	}
	if s.Mode == workflow.Sections && tree.Exists(s.Outputs[0]) {
		results = append(results, s.checkOutline(tree))
	}
	return results, nil
}

func unreadable(rule, name string, err error) rules.Result {
	result := rules.Judged(rule, name)
	result.Status, result.Reason = rules.Incomplete, fmt.Sprint("cannot read the file: ", err)
	return result
}

// isLeftOver reports whether a stage that is being done again still has a file as its earlier run wrote it, or as a person had edited that by the start.
func (s scope) isLeftOver(tree *rules.Tree, name string) bool {
	if s.Delegated || s.record.Start == nil || s.record.Start.Failures != nil {
		return false
	}
	_, isOwn := s.original(tree, name)
	return isOwn || s.record.Start.Stale[name] == tree.FileDigest(name)
}

// checkOutline fails each section of the outline that is empty, or that the template has and the output lacks. The gate's own rules report any other that is missing.
func (s scope) checkOutline(tree *rules.Tree) rules.Result {
	output, headings := s.Outputs[0], s.brief.Outline.Headings
	doc, err := tree.Load(output, []string{"sections"})
	if err != nil {
		return unreadable(OutlineRule, output, err)
	}
	var wanted, found []string
	for _, h := range headings {
		wanted = append(wanted, h.Title)
	}
	for _, section := range doc.Sections {
		found = append(found, section.Title)
	}
	findings := slices.DeleteFunc(rules.MissingSections(doc, workflow.HeadingsOf(headings)), func(f api.Finding) bool { return slices.Contains(s.Demands.Sections, f.Expected) })
	for i, at := range rules.MatchSections(wanted, found) {
		if at >= 0 && doc.Sections[at].Empty && !headings[i].Bare {
			findings = append(findings, api.Finding{
				Line: doc.Sections[at].Line, Message: fmt.Sprintf("section %q has no text", wanted[i]), Actual: "0 words", Expected: wanted[i],
				Suggestion: "Write this section", Where: api.After,
			})
		}
	}
	result := rules.Judged(OutlineRule, output, findings...)
	result.Findings = rules.Divide(doc, result.Findings)
	return result
}
