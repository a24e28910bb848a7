package gate

import (
	"fmt"
	"slices"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// These are the rule names under which the gate reports its built-in checks.
const (
	OutputRule  = "output"
	OutlineRule = "outline"
)

// EmptyOutput is the finding on an output that [IsBlank].
var EmptyOutput = api.Finding{Message: "the output is empty", Actual: "no text", Expected: "text", Suggestion: "Write the whole document"}

// IsBlank reports whether a reader would see nothing in a file of this name and text.
func IsBlank(name, text string) bool {
	doc, err := facts.Parse(name, []byte(text), []string{"sections"})
	return err == nil && doc.Blank
}

// checkOutputs checks that each output exists, is not blank and is not left over from an older task. Faults fail every output.
func (g Gate) checkOutputs(tree *rules.Tree, faults []api.Finding) (results []rules.Result, err error) {
	for _, glob := range g.Stage.Outputs {
		names, err := tree.Glob(glob)
		if err != nil {
			return nil, err
		}
		if len(names) == 0 {
			results = append(results, rules.NewResult(OutputRule, glob, api.Finding{
				Message: "the output does not exist", Actual: "absent", Expected: "present", Suggestion: "Write " + glob,
			}))
		}
		wroteNone := !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(g.Wrote, name) })
		for _, name := range names {
			if tree.FileDigest(name) == "" {
				_, err := tree.ReadFile(name)
				results = append(results, unreadable(OutputRule, name, err))
				continue
			}
			findings := slices.Clone(faults)
			if text, err := workflow.ReadText(tree, name); err == nil && IsBlank(name, text) {
				findings = append(findings, EmptyOutput)
			}
			if wroteNone && g.IsLeftOver(tree, name) {
				findings = append(findings, api.Finding{
					Message: "the output was written for an older task or older references", Suggestion: "Write it again",
				})
			}
			results = append(results, rules.NewResult(OutputRule, name, findings...))
		}
	}
	if g.Stage.Mode == workflow.Sections && tree.Exists(g.Stage.Outputs[0]) {
		results = append(results, g.checkOutline(tree))
	}
	return results, nil
}

func unreadable(rule, name string, err error) rules.Result {
	result := rules.NewResult(rule, name)
	result.Status, result.Reason = rules.Incomplete, fmt.Sprint("cannot read the file: ", err)
	result.Unreadable = true
	return result
}

// checkOutline fails each section of the outline that is empty or missing.
// A missing section that the stage's rules require is left to those rules.
func (g Gate) checkOutline(tree *rules.Tree) rules.Result {
	output, headings := g.Stage.Outputs[0], g.Outline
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
	findings := slices.DeleteFunc(rules.MissingSections(doc, workflow.HeadingsOf(headings)), func(f api.Finding) bool {
		return slices.Contains(g.Stage.Demands.Sections, f.Expected)
	})
	for i, at := range rules.MatchSections(wanted, found) {
		if at >= 0 && doc.Sections[at].Empty && !headings[i].Bare {
			findings = append(findings, api.Finding{
				Line: doc.Sections[at].Line, Message: fmt.Sprintf("section %q has no text", wanted[i]), Actual: "0 words", Expected: wanted[i],
				Suggestion: "Write this section", Where: api.After,
			})
		}
	}
	result := rules.NewResult(OutlineRule, output, findings...)
	result.Findings = rules.Divide(doc, result.Findings)
	return result
}
