package engine

import (
	"context"
	"errors"
	"slices"

	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A Stage is the stage being worked on. A driver calls Start, makes attempts
// while Open, and calls End.
type Stage struct {
	*workflow.Stage
	Brief Brief

	session *Session
	report  *StageReport
	best    *attempt
	last    *attempt
}

// An attempt is a draft and what the gate made of it.
type attempt struct {
	draft   []byte // nil if nothing was written
	results []rules.Result
}

// Start reads the brief.
func (s *Stage) Start() (err error) {
	s.Brief, err = s.session.brief(s.Stage)
	return err
}

// Attempt is the number of the next attempt, from 1.
func (s *Stage) Attempt() int { return s.report.Attempts + 1 }

// Open reports whether another attempt is wanted and allowed. A checker that
// could not run closes the stage: no draft would mend that.
func (s *Stage) Open() bool {
	return s.last == nil || rules.Verdict(s.last.results) == rules.Fail && s.Task != "" && s.report.Attempts < s.Attempts
}

// Submit writes the stage's output and runs the gate. Faults are what the
// driver knows to be wrong with the draft; they fail it too. A blank draft
// fails without being written.
func (s *Stage) Submit(ctx context.Context, draft string, faults ...api.Finding) ([]rules.Result, error) {
	output := s.Outputs[0]
	if isBlank(draft) {
		return s.record(nil, []rules.Result{rules.Judged(outputRule, output, append(faults, emptyOutput)...)}), nil
	}
	if err := s.session.workspace.WriteFile(output, []byte(draft)); err != nil {
		return nil, err
	}
	s.report.Outputs = s.Outputs
	results, err := s.gate(ctx, faults)
	if err != nil {
		s.last = &attempt{draft: []byte(draft)}
		return nil, err
	}
	return s.record([]byte(draft), results), nil
}

// Check runs the gate on the files as they are.
func (s *Stage) Check(ctx context.Context) ([]rules.Result, error) {
	results, err := s.gate(ctx, nil)
	if err != nil {
		return nil, err
	}
	return s.record(nil, results), nil
}

func (s *Stage) record(draft []byte, results []rules.Result) []rules.Result {
	s.report.Attempts++
	s.last = &attempt{draft, results}
	if s.best == nil || rules.Verdict(results) != rules.Fail || slices.Compare(s.badness(s.last), s.badness(s.best)) < 0 {
		s.best = s.last
	}
	return results
}

// badness orders drafts: by the rules that they fail, then by how far their length is out, then by their findings.
func (s *Stage) badness(a *attempt) []int {
	if a.draft == nil {
		return []int{1}
	}
	var failed, findings, wordsOut int
	for _, r := range a.results {
		if r.Blocks() {
			failed, findings = failed+1, findings+len(r.Findings)
		}
	}
	if doc, err := facts.Parse(s.Outputs[0], a.draft, []string{"words"}); err == nil {
		if wordsOut = max(0, s.Demands.MinWords-doc.Words); s.Demands.MaxWords > 0 {
			wordsOut += max(0, doc.Words-s.Demands.MaxWords)
		}
	}
	return []int{0, failed, wordsOut, findings}
}

// End leaves the best draft on disk, runs the observe rules on it and settles
// the stage's status. A cause says why the driver could not go on.
func (s *Stage) End(ctx context.Context, cause error) StageReport {
	if s.best != nil {
		s.report.Results = s.best.results
		if s.best != s.last && s.best.draft != nil {
			cause = errors.Join(cause, s.session.workspace.WriteFile(s.Outputs[0], s.best.draft))
		}
	}
	verdict := rules.Verdict(s.report.Results)
	if cause == nil && s.best != nil && (s.best.draft != nil || s.Task == "") {
		var observed []rules.Result
		observed, cause = s.run(ctx, s.session.tree(), s.Observe)
		s.report.Results = slices.Concat(s.report.Results, observed)
	}
	switch {
	case cause != nil:
		s.report.Status, s.report.Reason = Incomplete, cause.Error()
	case verdict == rules.Incomplete:
		s.report.Status, s.report.Reason = Incomplete, "a checker could not do its job"
	case verdict == rules.Pass && s.best != nil:
		s.report.Status = Passed
	default:
		s.report.Status = Failed
	}
	return *s.report
}
