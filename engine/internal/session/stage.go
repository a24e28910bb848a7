package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// A Stage is a [workflow.Stage] being worked on. A driver calls [Stage.Start], makes attempts while [Stage.Open], and calls [Stage.End].
type Stage struct {
	*workflow.Stage
	// Brief is the material for the model. Start sets it, and the next three fields.
	Brief Brief
	// Draft is a document to mend, and Failures are what is wrong with the files on disk. Both may be empty.
	Draft    string
	Failures []rules.Result
	// Edits are what a person has done to Draft.
	Edits Edits
	// PageSize is about the most bytes that a tool returns at once. The default is 16 KiB.
	PageSize int

	scope     *scope
	attempts  attempts
	opening   opening
	isRecheck bool
	// hasClient says that an outside client does the writing through tools, so no judge reviews the documents.
	hasClient bool
	// index was made from the files in indexed.
	index   *grounding.Sources
	indexed []grounding.File
}

func newStage(l *ledger, planned *workflow.Stage, isRecheck bool) *Stage {
	s := &Stage{Stage: planned, isRecheck: isRecheck}
	s.scope = &scope{Stage: planned, ledger: l, record: l.state.Stage(planned.Name), brief: &s.Brief, edits: &s.Edits, listener: deaf{}}
	if s.attempts.scope = s.scope; l.Asker != nil {
		s.scope.ask = l.Asker(s)
	}
	return s
}

// A Listener is told what happens in a stage.
type Listener interface {
	// Note tells of something worth knowing, such as why a stage is redone.
	Note(text string)
	// GateRan gives the results of one run of the gate. The attempt is 0 if the run did not count as an attempt.
	GateRan(attempt int, results []rules.Result)
	// Observed gives the results of the observe rules.
	Observed(results []rules.Result)
}

type deaf struct{}

func (deaf) Note(string)                 {}
func (deaf) GateRan(int, []rules.Result) {}
func (deaf) Observed([]rules.Result)     {}

// Listen gives the stage a listener. Call it before [Stage.Start].
func (s *Stage) Listen(l Listener) { s.scope.listener = l }

// Start reads the brief and compares it with the stage's last run. If nothing has changed, the stage is reused.
// If only its files or rules have changed, the gate is rerun. The stage is [Stage.Open] afterwards only if the model has work to do.
func (s *Stage) Start(ctx context.Context) (err error) {
	s.Brief, err = s.scope.readBrief(s.Stage)
	if err != nil {
		return err
	}
	if end := s.scope.record.End; end != nil { // A rerun of the gate must withhold the same sentences that the judge withheld from the writer.
		s.Brief.withholding.Judged = slices.DeleteFunc(slices.Clone(end.Withheld), func(w journal.Withheld) bool { return w.Pattern })
	}
	s.Brief.applyWithholding(s.Stage)
	r := &resumer{attempts: &s.attempts, isRecheck: s.isRecheck}
	err = r.start(ctx)
	s.opening, s.Draft, s.Failures = r.opening, r.draft, r.failures
	if s.Open() && err == nil {
		s.Withhold(nil)
		err = s.scope.gate().VetSchema(ctx)
	}
	return err
}

// Err returns the failure that has stopped the journal from being written, if any.
func (s *Stage) Err() error { return s.scope.journal.Err() }

// Reused reports whether [Stage.Start] found nothing to do.
func (s *Stage) Reused() bool { return s.opening.reused }

// Replaced lists the files that the stage overwrote and that no model had written. The journal keeps a copy of each.
func (s *Stage) Replaced() []string { return s.scope.replaced }

// IsRecheck reports whether the stage has already ended in this run, and is only being checked again.
func (s *Stage) IsRecheck() bool { return s.isRecheck }

// Attempt returns the number of the next attempt, counting from 1.
func (s *Stage) Attempt() int { return s.attempts.used + 1 }

// FailedRuns counts the earlier runs in which the stage's attempts ran out, so that a driver can try something else.
func (s *Stage) FailedRuns() int { return s.scope.record.FailedRuns }

// Open reports whether the model has work to do and an attempt left. A checker that could not run closes the stage.
func (s *Stage) Open() bool { return !s.opening.reused && !s.isRecheck && s.attempts.remain() }

// Stalled reports whether the last attempt was no better than an earlier one.
func (s *Stage) Stalled() bool { return s.attempts.best != s.attempts.last }

// Recall returns the reply that the request with this key got before the stage was interrupted.
func (s *Stage) Recall(key string) (json.RawMessage, bool) {
	reply, ok := s.scope.record.Replies[key]
	return reply, ok
}

// Called records a model call in the journal.
func (s *Stage) Called(call journal.Call) error { return s.scope.log(journal.Event{Call: &call}) }

// Answer returns what [Stage.Answered] kept under a key, in this run or an earlier one.
func (s *Stage) Answer(key string) (json.RawMessage, bool) { return s.scope.state.Answer(key) }

// Answered keeps a model's verified answer to a checker, so that the question is not asked again.
func (s *Stage) Answered(key string, value json.RawMessage) error {
	return s.scope.log(journal.Event{Answer: &journal.Answer{Key: key, Value: value}})
}

// Files lists the workspace's files that the model may read.
func (s *Stage) Files() []string { return s.scope.readableFiles() }

// Digests returns the digest of each file that the stage may write and that exists, by its path.
func (s *Stage) Digests() map[string]string {
	tree, digests := s.scope.gateTree(), map[string]string{}
	names, _ := tree.Glob(s.Writable()...) // The gate reports a folder that cannot be listed.
	for _, name := range names {
		digests[name] = tree.FileDigest(name)
	}
	return digests
}

// OpenToClient prepares a started stage for an outside client, which works only through tools.
// Such a client does not replay its calls, so the attempts that it used earlier still count.
func (s *Stage) OpenToClient() {
	s.Brief.Tools, s.hasClient = toolsOf(s.scope.Plan, clientToolNames(s.Stage)), true
	if s.Open() {
		s.attempts.used = min(s.scope.record.Attempts, s.Attempts-1)
	}
}

// Submit writes the stage's one output and runs the gate, which costs an attempt. A blank draft fails without being written.
// If the file exists, the draft is saved in its encoding and with its line ends.
func (s *Stage) Submit(ctx context.Context, d Draft) ([]rules.Result, error) {
	return s.attempts.submit(ctx, d)
}

// WriteFirstDraft writes the model's unrepaired first draft to the output file, without running the gate.
// The journal then keeps a copy when a repair replaces it. A later or blank draft is ignored.
func (s *Stage) WriteFirstDraft(text string) error { return s.attempts.writeFirstDraft(text) }

// Try runs the gate on a draft of one of the stage's files. It writes nothing and costs no attempt.
// It skips the rules that run a program, and those that ask a model unless askModel is set.
func (s *Stage) Try(ctx context.Context, path, draft string, askModel bool) ([]rules.Result, error) {
	return s.scope.gate().Try(ctx, path, draft, askModel)
}

// Passed reports whether the model's last attempt has passed the gate.
func (s *Stage) Passed() bool {
	return s.attempts.last != nil && s.attempts.last.verdict() == rules.Pass
}

// Amend replaces a document of a stage that has [Stage.Passed] in tools mode with a repaired version.
// If the repaired version fails the gate, [Stage.End] restores the earlier one.
func (s *Stage) Amend(ctx context.Context, path string, d Draft) error {
	return s.attempts.amend(ctx, path, d)
}

// Rejected reports whether the stage is revising its files after a person's rejection.
func (s *Stage) Rejected() bool {
	return slices.ContainsFunc(s.Failures, func(r rules.Result) bool { return r.Rule == HumanRule })
}

// Call runs a tool for the model, and records the call. What the model got wrong is in the result, and an
// error means that the stage cannot go on. If the call has a key, a resumed stage is given the recorded result.
// A driver that refuses a call itself sets Failed and Result, and the call is then only recorded.
func (s *Stage) Call(ctx context.Context, call journal.Tool) (journal.Tool, error) {
	// The call that closed the stage is not replayed, since only the gate may close it.
	if earlier := s.scope.record.Tools[call.Key]; earlier != nil && !earlier.Closed {
		return *earlier, nil
	}
	var err error
	if !s.Open() {
		call.Result, call.Failed = "The stage is over.", true
	} else if !call.Failed {
		tools := toolbox{fileTools{s.scope, call.Key, cmp.Or(s.PageSize, defaultPageSize)}, &s.attempts}
		call.Result, err = tools.run(ctx, &call)
	}
	if _, refused := errors.AsType[refusal](err); refused && ctx.Err() == nil {
		call.Result, call.Failed, err = "Error: "+err.Error(), true, nil
	}
	if err != nil {
		return call, err
	}
	call.Closed = !s.Open()
	return call, s.scope.log(journal.Event{Tool: &call})
}

// End leaves the best attempt on disk, runs the observe rules on it, and records the stage's status.
// Cause is the error that stopped the driver, if any, and makes the stage incomplete.
func (s *Stage) End(ctx context.Context, cause error) journal.End {
	before := s.scope.record.End
	if s.opening.reused {
		return *before
	}
	cause = errors.Join(cause, s.attempts.restoreBest(ctx, cause != nil))
	end := journal.End{Withheld: s.Brief.withholding.All()}
	if s.Item == "" && s.Mode != workflow.Tools && len(s.Brief.References) > 0 {
		// Unmatched patterns are normal for a batch item or in tools mode, so they are reported only for other stages.
		end.Withheld = append(end.Withheld, s.Brief.withholding.Unmatched()...)
	}
	best := s.attempts.best
	if best != nil {
		end.Gate = best.gate
	}
	if best != nil && !best.blank && s.HasWriter() {
		cause = errors.Join(cause, s.review(ctx, best, &end, cause == nil && !s.hasClient))
	}
	traced := map[journal.Origin]bool{}
	for _, w := range end.Withheld {
		o := journal.Origin{Source: w.Source, From: w.Line, To: w.Line, Where: w.Where, Reason: fmt.Sprintf("“%.200s”", w.Text), Withheld: true}
		if w.Text != "" && !traced[o] {
			end.Trace, traced[o] = append(end.Trace, o), true
		}
	}
	if cause == nil && best != nil && !best.blank && len(s.Observe) > 0 {
		var observed []rules.Result
		observed, cause = s.scope.observe(ctx, &end.Gate)
		if cause == nil {
			s.scope.listener.Observed(observed)
		}
	}
	if cause != nil && ctx.Err() != nil {
		cause = errors.New("interrupted")
	}
	end.Status, end.Reason = s.status(end.Gate, cause)
	if err := s.scope.log(journal.Event{End: &end}); err != nil {
		end.Status, end.Reason = journal.Incomplete, err.Error()
		_ = s.scope.log(journal.Event{End: &end}) // This updates only the state in memory, from which the report is printed.
	}
	return end
}

func (s *Stage) status(checked journal.Gate, cause error) (journal.Status, string) {
	decision := s.scope.record.Decision
	switch verdict := rules.Verdict(checked.Results[:checked.Gating]); {
	case cause != nil:
		return journal.Incomplete, cause.Error()
	case verdict == rules.Incomplete:
		return journal.Incomplete, "a checker could not do its job"
	case verdict == rules.Fail && s.isRecheck:
		return journal.Failed, "checked again because " + s.opening.why
	case verdict == rules.Fail || s.attempts.best == nil:
		return journal.Failed, ""
	case s.Human && (decision == nil || !decision.Approved || !maps.Equal(decision.Files, checked.Files)):
		return journal.Waiting, ""
	}
	return journal.Passed, ""
}
