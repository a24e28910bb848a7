package report

import (
	"fmt"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// OfCheck returns the report of rules that were run outside any workflow.
func OfCheck(results []rules.Result) Report {
	return Report{Verdict: rules.Verdict(results), Stages: []Stage{{Standing: journal.Standing{Status: journal.Passed}, Results: results}}}
}

func (r Report) isCheck() bool { return r.Outcome == "" }

// current lists each result once, for a format that knows nothing of stages. So that none of
// them reads as a pass, a stale result is incomplete, and a stage that has not passed is a result too.
func (r Report) current() (checks []check) {
	for _, c := range r.checks() {
		if c.stage.Status == journal.Stale {
			c.Status, c.Reason, c.Findings = rules.Incomplete, "stale: "+c.stage.Reason, nil
		}
		checks = append(checks, c)
	}
	for _, stage := range r.Stages {
		if stage.Status == journal.Passed || stage.Status == journal.Skipped || stage.Status == journal.Failed && rules.Verdict(stage.Results) == rules.Fail {
			continue
		}
		result := rules.Result{Rule: "stage", Status: rules.Incomplete, Severity: rules.Error, Reason: fmt.Sprintf("stage %s is %s", stage.Name, stage.Status)}
		if stage.Reason != "" {
			result.Reason += ": " + stage.Reason
		}
		if stage.Status == journal.Failed {
			result = rules.Judged(result.Rule, "", api.Finding{Message: result.Reason})
		}
		checks = append(checks, check{result, stage})
	}
	return checks
}

func advice(f api.Finding) string {
	if f.Suggestion == "" {
		return f.Message
	}
	return f.Message + ". " + f.Suggestion
}
