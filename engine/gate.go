package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/exprrule"
)

// The names under which the engine reports its own checks.
const (
	outputRule  = "output"
	outlineRule = "outline"
	// HumanRule fails files that are still as a person rejected them.
	HumanRule = "human"
)

var emptyOutput = api.Finding{Message: "the output is empty", Actual: "no text", Expected: "text", Suggestion: "Write the whole document"}

func isBlank(text string) bool { return strings.Trim(strings.TrimSpace(text), "\ufeff\u200b") == "" }

// judge runs the gate on the files on disk, and records it. A checker that
// could not run costs no attempt, and neither does the number 0.
func (s *Stage) judge(ctx context.Context, number int, faults []api.Finding) (*attempt, error) {
	tree, began := s.session.tree(), time.Now()
	results, err := s.checkOutputs(tree, faults)
	if err != nil {
		return nil, err
	}
	checked, err := s.run(ctx, tree, s.Checks)
	if err != nil {
		return nil, err
	}
	gate := journal.Gate{Results: append(results, checked...), Rules: rulesOf(s.Stage), Basis: s.session.gateBasis(s.Stage), Files: s.judged(tree)}
	if d := s.record.Decision; s.Human && d != nil && !d.Approved && maps.Equal(d.Files, gate.Files) {
		path := append(slices.Sorted(maps.Keys(d.Files)), "")[0]
		gate.Results = append(gate.Results, rules.Judged(HumanRule, path, api.Finding{Message: "a person rejected this version: " + d.Message, Suggestion: "Change it as they ask"}))
	}
	gate.Gating, gate.Seen = len(gate.Results), tree.Seen()
	gate.Inputs = s.session.inputs(journal.Checked, began, gate.Seen.Files())
	a := &attempt{gate: gate}
	if number > 0 && a.verdict() != rules.Incomplete {
		s.attempts, a.gate.Attempt = number, number
	}
	return a, s.announce(a)
}

func (s *Stage) announce(a *attempt) error {
	if s.OnGate != nil {
		s.OnGate(a.gate.Attempt, a.gate.Results)
	}
	return s.log(journal.Event{Gate: &a.gate})
}

// observe adds the observe rules' results to a gate's. Of a file that both read, the earlier digest stands.
func (s *Stage) observe(ctx context.Context, gate *journal.Gate) error {
	if len(s.Observe) == 0 {
		return nil
	}
	tree, began := s.session.tree(), time.Now()
	results, err := s.run(ctx, tree, s.Observe)
	// A rule that an observe rule needs may have been run by the gate.
	results = slices.DeleteFunc(results, func(r rules.Result) bool {
		return slices.ContainsFunc(gate.Results, func(other rules.Result) bool { return other.Rule == r.Rule && other.Path == r.Path })
	})
	seen := tree.Seen()
	maps.Copy(seen, gate.Seen)
	gate.Results, gate.Seen, gate.Inputs = slices.Concat(gate.Results, results), seen, s.session.inputs(journal.Checked, began, seen.Files())
	if err == nil && s.OnObserved != nil {
		s.OnObserved(results)
	}
	return err
}

// judged returns the digests of the stage's outputs and of all else that it
// wrote. A stage with none stands for what its rules read, or else for the work before it.
func (s *Stage) judged(tree *rules.Tree) map[string]string {
	globs := slices.Concat(s.Outputs, s.record.Wrote)
	if len(globs) == 0 {
		globs = slices.Concat(slices.Collect(maps.Keys(tree.Seen().Files())), slices.Collect(maps.Keys(s.Brief.digests[journal.Reference])))
		for _, rule := range s.Observe {
			globs = append(globs, rule.Files...)
		}
	}
	if len(globs) == 0 && s.Human {
		for _, earlier := range s.session.Plan.Stages[:s.session.position(s.Name)] {
			globs = slices.Concat(globs, earlier.Outputs, earlier.References)
		}
	}
	names, _ := tree.Glob(globs...) // the rules have met any folder that cannot be listed
	files := map[string]string{}
	for _, name := range names {
		files[name] = tree.FileDigest(name)
	}
	return files
}

func rulesOf(stage *workflow.Stage) (list []journal.Rule) {
	gating := rules.WithNeeds(stage.Checks)
	for _, rule := range stage.Rules() {
		list = append(list, journal.Rule{Name: rule.Name, Test: rule.Test(), SHA256: rule.Digest(), Observe: !slices.Contains(gating, rule)})
	}
	return list
}

// gateBasis stands for all that a gate rests on, beside its rules and the files that they read.
func (v view) gateBasis(stage *workflow.Stage) string {
	return digestOf(v.sharedAt(stage), v.Links, stage.Outputs, stage.Mode, stage.Human, stage.Description)
}

func (s *Stage) checkOutputs(tree *rules.Tree, faults []api.Finding) (results []rules.Result, err error) {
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
			if s.isLeftOver(tree, name) && !slices.ContainsFunc(names, func(other string) bool { return slices.Contains(s.record.Wrote, other) }) {
				findings = append(findings, api.Finding{Message: "the output was written for an older task or older references", Suggestion: "Write it again"})
			}
			results = append(results, rules.Judged(outputRule, name, findings...))
		}
	}
	if s.Mode == workflow.Sections && tree.Exists(s.Outputs[0]) {
		results = append(results, s.checkOutline(tree))
	}
	return results, nil
}

// isLeftOver reports that a stage which is being redone still has the file from its earlier run.
func (s *Stage) isLeftOver(tree *rules.Tree, name string) bool {
	return s.Mode == workflow.Tools && !s.Delegated && s.record.Start != nil && s.record.Start.Failures == nil && s.session.writtenBy(name, tree.FileDigest(name)) == s.session.position(s.Name)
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
	if len(list) == 0 {
		return nil, nil
	}
	options := rules.Options{
		Untrusted: s.session.Untrusted, Shared: s.session.sharedAt(s.Stage), Skills: s.Brief.Skills, Answers: s,
		Task: strings.TrimSpace(strings.Join([]string{s.Brief.Within, s.Description, s.Brief.Task}, "\n")),
	}
	for _, reference := range s.Brief.References {
		options.Context = append(options.Context, reference.Path)
	}
	if options.Files = options.Context; len(s.Outputs) > 0 {
		files, err := tree.Glob(s.Outputs...)
		if err != nil {
			return nil, err
		}
		// The gate has failed on a missing output already.
		options.Files, list = append([]string{}, files...), slices.DeleteFunc(slices.Clone(list), func(r *rules.Rule) bool {
			isThere := func(glob string) bool {
				return !slices.Contains(s.Outputs, glob) || workflow.IsGlob(glob) || slices.Contains(files, glob)
			}
			return len(files)+len(r.Files) == 0 || len(r.Files) > 0 && !slices.ContainsFunc(r.Files, isThere)
		})
	}
	return rules.Check(ctx, tree, list, options)
}
