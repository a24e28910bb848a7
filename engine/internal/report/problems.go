package report

import (
	"fmt"
	"iter"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// OfCheck returns the report of rules that were run outside any workflow.
func OfCheck(results []rules.Result) Report {
	return Report{Verdict: rules.Verdict(results), Stages: []Stage{{Standing: journal.Standing{Status: journal.Passed}, Results: results}}}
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
			isTold := stage.Status == journal.Passed || stage.Status == journal.Skipped || stage.Status == journal.Failed && rules.Verdict(stage.Results) == rules.Fail
			if !isTold && !yield(check{stage.asResult(), &r.Stages[i]}) {
				return
			}
		}
	}
}

func (s Stage) asResult() rules.Result {
	result := rules.Result{Rule: "stage", Status: rules.Incomplete, Severity: rules.Error, Reason: fmt.Sprintf("stage %s is %s", s.Name, s.Status)}
	if s.Reason != "" {
		result.Reason += ": " + s.Reason
	}
	if s.Status == journal.Failed {
		return rules.Judged(result.Rule, "", api.Finding{Message: result.Reason})
	}
	return result
}

func advice(f api.Finding) string {
	if f.Suggestion == "" {
		return f.Message
	}
	return f.Message + ". " + f.Suggestion
}
