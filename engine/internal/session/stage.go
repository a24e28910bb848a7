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
	// Brief is the material for the model. Start sets it, and the next four fields.
	Brief Brief
	// Draft is a document to mend, and Failures are what is wrong with the files on disk. Both may be empty.
	Draft    string
	Failures []rules.Result
	// Edits are what a person has done to Draft.
	Edits Edits
	// Items are those of a batch. A driver works on each through [Stage.ItemStage], several at once if it likes.
	Items []workflow.Item
	// PageSize is about the most bytes that a tool returns at once. The default is 16 KiB.
	PageSize int

	*ledger
	record   *journal.Record
	listener Listener
	// isRecheck says that the stage has ended in this run, and may only be checked again.
	isRecheck bool
	// hasClient says that an outside client does the writing through tools, so no judge reviews the documents.
	hasClient bool
	// why says what has changed since the stage last ran, and reused that there is nothing to do.
	why    string
	reused bool

	// used counts the attempts, and first is the digest of the first draft.
	used       int
	first      string
	best, last *attempt
	// replaced lists the files that the stage overwrote and that no model had written.
	replaced []string
	// index was made from the files in indexed.
	index   *grounding.Sources
	indexed []grounding.File
}

func newStage(l *ledger, planned *workflow.Stage, isRecheck bool) *Stage {
	return &Stage{Stage: planned, ledger: l, record: l.state.Stage(planned.Name), listener: deaf{}, isRecheck: isRecheck}
}

func (s *Stage) log(e journal.Event) error {
	e.Stage, e.Item = s.Name, s.Item
	return s.journal.Append(e)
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
func (s *Stage) Listen(l Listener) { s.listener = l }

// Start reads the brief and compares it with the stage's last run. If nothing has changed, the stage is reused.
// If only its files or rules have changed, the gate is rerun. The stage is [Stage.Open] afterwards only if the model has work to do.
// For a batch, Start only lists the items.
func (s *Stage) Start(ctx context.Context) (err error) {
	if s.Fault != nil {
		return s.Fault
	} else if s.Batch != nil {
		s.Items, err = s.items(s.Stage)
		return err
	}
	s.Brief, err = s.readBrief(s.Stage)
	if err != nil {
		return err
	}
	var judged []journal.Withheld
	if end := s.record.End; end != nil { // A rerun of the gate must withhold the same sentences that the judge withheld from the writer.
		judged = slices.DeleteFunc(slices.Clone(end.Withheld), func(w journal.Withheld) bool { return w.Pattern })
	}
	s.Withhold(judged)
	if err := s.takeUp(ctx); err != nil || !s.Open() {
		return err
	}
	s.Withhold(nil)
	return cmp.Or(s.CheckNotesLeft(), s.vetSchema(ctx))
}

// Err returns the failure that has stopped the journal from being written, if any.
func (s *Stage) Err() error { return s.journal.Err() }

// Reused reports whether [Stage.Start] found nothing to do.
func (s *Stage) Reused() bool { return s.reused }

// Replaced lists the files that the stage overwrote and that no model had written. The journal keeps a copy of each.
func (s *Stage) Replaced() []string { return s.replaced }

// IsRecheck reports whether the stage has already ended in this run, and is only being checked again.
func (s *Stage) IsRecheck() bool { return s.isRecheck }

// FailedRuns counts the earlier runs in which the stage's attempts ran out, so that a driver can try something else.
func (s *Stage) FailedRuns() int { return s.record.FailedRuns }

// Recall returns the reply that the request with this key got before the stage was interrupted.
func (s *Stage) Recall(key string) (json.RawMessage, bool) {
	reply, ok := s.record.Replies[key]
	return reply, ok
}

// Called records a model call in the journal.
func (s *Stage) Called(call journal.Call) error { return s.log(journal.Event{Call: &call}) }

// Answer returns what [Stage.Answered] kept under a key, in this run or an earlier one.
func (s *Stage) Answer(key string) (json.RawMessage, bool) { return s.state.Answer(key) }

// Answered keeps a model's verified answer to a checker, so that the question is not asked again.
func (s *Stage) Answered(key string, value json.RawMessage) error {
	return s.log(journal.Event{Answer: &journal.Answer{Key: key, Value: value}})
}

// Digests returns the digest of each file that the stage may write and that exists, by its path.
func (s *Stage) Digests() map[string]string {
	tree := s.gateTree()
	names, _ := tree.Glob(s.Writable()...) // The gate reports a folder that cannot be listed.
	return digestsOf(tree, names)
}

// OpenToClient prepares a started stage for an outside client, which works only through tools.
// Such a client does not replay its calls, so the attempts that it used earlier still count.
func (s *Stage) OpenToClient() {
	s.Brief.Tools, s.hasClient = toolsOf(s.job.Plan, clientToolNames(s.Stage)), true
	if s.Open() {
		s.used = min(s.record.Attempts, s.Attempts-1)
	}
}

// Rejected reports whether the stage is revising its files after a person's rejection.
func (s *Stage) Rejected() bool {
	return slices.ContainsFunc(s.Failures, func(r rules.Result) bool { return r.Rule == HumanRule })
}

// End leaves the best attempt on disk, runs the observe rules on it, and records the stage's status. For a batch, it
// gathers the items' results. Cause is the error that stopped the driver, if any, and makes the stage incomplete.
func (s *Stage) End(ctx context.Context, cause error) journal.End {
	if s.reused {
		return *s.record.End
	} else if s.Batch != nil {
		return s.endBatch(ctx, cause)
	}
	cause = errors.Join(cause, s.restoreBest(ctx, cause != nil))
	end := journal.End{Withheld: s.Brief.withholding.All()}
	if s.Item == "" && s.Mode != workflow.Tools && len(s.Brief.References) > 0 {
		// Unmatched patterns are normal for a batch item or in tools mode, so they are reported only for other stages.
		end.Withheld = append(end.Withheld, s.Brief.withholding.Unmatched()...)
	}
	best := s.best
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
		cause = s.observe(ctx, &end.Gate)
	}
	if cause != nil && ctx.Err() != nil {
		cause = errors.New("interrupted")
	}
	end.Status, end.Reason = s.status(end.Gate, cause)
	if err := s.log(journal.Event{End: &end}); err != nil {
		end.Status, end.Reason = journal.Incomplete, err.Error()
		_ = s.log(journal.Event{End: &end}) // This updates only the state in memory, from which the report is printed.
	}
	return end
}

func (s *Stage) status(checked journal.Gate, cause error) (journal.Status, string) {
	decision := s.record.Decision
	switch verdict := rules.Verdict(checked.Results[:checked.Gating]); {
	case cause != nil:
		return journal.Incomplete, cause.Error()
	case verdict == rules.Incomplete:
		return journal.Incomplete, "a checker could not do its job"
	case verdict == rules.Fail && s.isRecheck:
		return journal.Failed, "checked again because " + s.why
	case verdict == rules.Fail || s.best == nil:
		return journal.Failed, ""
	case s.Human && (decision == nil || !decision.Approved || !maps.Equal(decision.Files, checked.Files)):
		return journal.Waiting, ""
	}
	return journal.Passed, ""
}
