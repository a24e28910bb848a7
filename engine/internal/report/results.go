package report

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// OfCheck returns the report of rules that were run outside any workflow.
func OfCheck(results []rules.Result) Report {
	stage := Stage{Standing: journal.Standing{Status: journal.Passed}, Results: results}
	return Report{Verdict: rules.Verdict(results), Stages: []Stage{stage}}
}

func (r Report) isCheck() bool { return r.Outcome == "" }

// current yields each result once, for a format that knows nothing of stages. So that none of
// them reads as a pass, a stale result is incomplete, and a stage that has not passed is a result too.
func (r Report) current() iter.Seq[check] {
	return func(yield func(check) bool) {
		for c := range r.checks() {
			if c.stage.Status == journal.Stale {
				c.Status, c.Reason, c.Findings = rules.Incomplete, "stale: "+c.stage.Reason, nil
			}
			if !yield(c) {
				return
			}
		}
		for i, stage := range r.Stages {
			isShown := stage.Status == journal.Failed && rules.Verdict(stage.Results) == rules.Fail
			if stage.Status != journal.Passed && stage.Status != journal.Skipped && !isShown && !yield(check{stage.asResult(), &r.Stages[i]}) {
				return
			}
		}
	}
}

func (s Stage) asResult() rules.Result {
	reason := strings.TrimSuffix(fmt.Sprintf("stage %s is %s: %s", s.Name, s.Status, s.Reason), ": ")
	if s.Status == journal.Failed {
		return rules.NewResult("stage", "", api.Finding{Message: reason})
	}
	return rules.Result{Rule: "stage", Status: rules.Incomplete, Severity: rules.Error, Reason: reason}
}

func advice(f api.Finding) string {
	if f.Suggestion == "" {
		return f.Message
	}
	return f.Message + ". " + f.Suggestion
}

type check struct {
	rules.Result
	stage *Stage
}

// checks yields each result once, though a parent's gate may repeat a child's.
func (r Report) checks() iter.Seq[check] {
	type key struct {
		rule, path, reason string
		status             rules.Status
		stale              bool
	}
	isSame := func(a, b api.Finding) bool { return a.Line == b.Line && a.Message == b.Message }
	return func(yield func(check) bool) {
		seen := map[key][][]api.Finding{}
		for i := range r.Stages {
			stage := &r.Stages[i]
			for _, result := range stage.Results {
				k := key{result.Rule, result.Path, result.Reason, result.Status, stage.Status == journal.Stale}
				isRepeat := func(earlier []api.Finding) bool { return slices.EqualFunc(earlier, result.Findings, isSame) }
				if slices.ContainsFunc(seen[k], isRepeat) {
					continue
				} else if !r.isCheck() { // A check repeats none, and may have millions.
					seen[k] = append(seen[k], result.Findings)
				}
				if !yield(check{result, stage}) {
					return
				}
			}
		}
	}
}

// CountFindings counts the findings of the report's current results.
func (r Report) CountFindings() (n int) {
	for c := range r.current() {
		n += len(c.Findings)
	}
	return n
}
