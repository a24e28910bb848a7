package report

import (
	"fmt"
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

// A check is a result with its stage, and a problem is one of its findings. Both hold pointers, since there may be millions.
type check struct {
	*rules.Result
	stage *Stage
}

type problem struct {
	*api.Finding
	check
}

// checks lists each result once, though a parent's gate may repeat a child's.
func (r Report) checks() (all []check) {
	type key struct {
		rule, path, reason string
		status             rules.Status
		stale              bool
	}
	isSame := func(a, b api.Finding) bool { return a.Line == b.Line && a.Message == b.Message }
	seen := map[key][]check{}
	for i, stage := range r.Stages {
		all = slices.Grow(all, len(stage.Results))
		for j := range stage.Results {
			c := check{&stage.Results[j], &r.Stages[i]}
			k := key{c.Rule, c.Path, c.Reason, c.Status, stage.Status == journal.Stale}
			if slices.ContainsFunc(seen[k], func(earlier check) bool { return slices.EqualFunc(earlier.Findings, c.Findings, isSame) }) {
				continue
			} else if !r.isCheck() { // A check repeats none.
				seen[k] = append(seen[k], c)
			}
			all = append(all, c)
		}
	}
	return all
}

// current lists the checks for a format that knows nothing of stages. So that none of
// them reads as a pass, a stale result is incomplete, and a stage that has not passed is a result too.
func (r Report) current() []check {
	all := r.checks()
	for i, c := range all {
		if c.stage.Status == journal.Stale {
			stale := *c.Result
			stale.Status, stale.Reason, stale.Findings = rules.Incomplete, "stale: "+c.stage.Reason, nil
			all[i].Result = &stale
		}
	}
	for i, s := range r.Stages {
		reason := strings.TrimSuffix(fmt.Sprintf("stage %s is %s: %s", s.Name, s.Status, s.Reason), ": ")
		if s.Status == journal.Failed && rules.Verdict(s.Results) != rules.Fail {
			all = append(all, check{new(rules.NewResult("stage", "", api.Finding{Message: reason})), &r.Stages[i]})
		} else if s.outcome() == Incomplete || s.outcome() == Waiting {
			all = append(all, check{&rules.Result{Rule: "stage", Status: rules.Incomplete, Severity: rules.Error, Reason: reason}, &r.Stages[i]})
		}
	}
	return all
}

func problemsOf(checks []check) (all []problem) {
	for _, c := range checks {
		for i := range c.Findings {
			all = append(all, problem{&c.Findings[i], c})
		}
	}
	return all
}

// CountFindings counts the findings of the report's current results.
func (r Report) CountFindings() (n int) {
	for _, c := range r.current() {
		n += len(c.Findings)
	}
	return n
}

func advice(f api.Finding) string {
	if f.Suggestion == "" {
		return f.Message
	}
	return f.Message + ". " + f.Suggestion
}

// A group is the items that share a key.
type group[T any] struct {
	Key   string
	Items []T
}

// groupBy returns the groups in the order of their first items.
func groupBy[T any](items []T, keyOf func(T) string) (groups []*group[T]) {
	byKey := map[string]*group[T]{}
	for _, item := range items {
		key := keyOf(item)
		if byKey[key] == nil {
			byKey[key] = &group[T]{Key: key}
			groups = append(groups, byKey[key])
		}
		byKey[key].Items = append(byKey[key].Items, item)
	}
	return groups
}
