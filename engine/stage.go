package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A Stage is the stage being worked on. A driver calls Start, makes attempts
// while Open, and calls End.
type Stage struct {
	*workflow.Stage
	Brief Brief
	// Draft is a document to mend, and Failures are what is wrong with the files on disk. Both may be empty.
	Draft    string
	Failures []rules.Result
	// Edits are the sentences of Draft that a person wrote, as the sentences fact has them.
	Edits []string
	// PageSize is about the most bytes that a tool returns at once.
	PageSize int
	// OnStart, if set, hears how the stage stands to its earlier runs.
	OnStart func(note string)
	// OnGate, if set, hears of each run of the gate. The attempt is 0 for one that cost none.
	OnGate func(attempt int, results []rules.Result)
	// OnObserved, if set, hears the observe rules' results.
	OnObserved func(results []rules.Result)

	session    *Session
	record     *journal.Record
	why        string // what has changed since it last ran
	reused     bool
	callKey    string // of the tool call being run
	attempts   int
	best, last *attempt
	final      bool // it is only being checked again, before the report
}

// An attempt is what the gate made of the files, and the draft if there is just one.
type attempt struct {
	draft  []byte
	files  map[string]string // in tools mode, the digests of what the model had written
	blank  bool              // the model wrote nothing
	gate   journal.Gate
	trace  []journal.Origin
	review *journal.Review
}

func (a *attempt) verdict() rules.Status { return rules.Verdict(a.gate.Results) }

func (s *Stage) tree() *rules.Tree { return s.session.tree() }

func (s *Stage) log(e journal.Event) error {
	e.Stage, e.Item = s.Name, s.Item
	return s.session.journal.Append(e)
}

// Err returns the failure that has stopped the journal from being written.
func (s *Stage) Err() error { return s.session.journal.Err() }

// Reused reports that [Stage.Start] found nothing to do.
func (s *Stage) Reused() bool { return s.reused }

// Final reports that the stage has ended in this run, and is only being checked again.
func (s *Stage) Final() bool { return s.final }

// Attempt is the number of the next attempt, from 1.
func (s *Stage) Attempt() int { return s.attempts + 1 }

// Defeats counts the earlier runs in which the stage's attempts ran out, so that a driver can try something else.
func (s *Stage) Defeats() int { return s.record.Defeats }

// Open reports whether the model has work to do, and may try. A checker that
// could not run closes the stage: no draft would mend that.
func (s *Stage) Open() bool {
	return s.Mode != "" && !s.reused && !s.final && s.attempts < s.Attempts && (s.last == nil || s.last.verdict() == rules.Fail)
}

// Recall returns the reply that a request got before the stage was interrupted.
func (s *Stage) Recall(key string) (json.RawMessage, bool) {
	reply, ok := s.record.Replies[key]
	return reply, ok
}

// Called records a model call.
func (s *Stage) Called(call journal.Call) error { return s.log(journal.Event{Call: &call}) }

// Answer returns what [Stage.Answered] kept, in any run.
func (s *Stage) Answer(key string) (json.RawMessage, bool) {
	return s.session.state.Answer(key)
}

// Answered keeps a checker's verified answer from a model.
func (s *Stage) Answered(key string, value json.RawMessage) error {
	return s.log(journal.Event{Answer: &journal.Answer{Key: key, Value: value}})
}

// A Draft is a version of a stage's one output.
type Draft struct {
	Text string
	// Faults are what the driver knows to be wrong with it. They fail it too.
	Faults []api.Finding
	// Trace says where its lines came from, and Review what is known of each sentence.
	Trace  []journal.Origin
	Review *journal.Review
}

// Submit writes the stage's one output and runs the gate. A blank draft fails without being written.
func (s *Stage) Submit(ctx context.Context, d Draft) ([]rules.Result, error) {
	output, draft, faults := s.Outputs[0], d.Text, d.Faults
	if isBlank(draft) {
		s.attempts++
		a := &attempt{blank: true, gate: journal.Gate{Attempt: s.attempts, Gating: 1, Results: []rules.Result{rules.Judged(outputRule, output, append(faults, emptyOutput)...)}}}
		s.rank(a)
		return a.gate.Results, s.announce(a)
	}
	if _, err := s.write(output, []byte(draft)); err != nil {
		return nil, err
	}
	s.last = &attempt{draft: []byte(draft)} // so that a better draft is put back, should the gate not end
	a, err := s.judge(ctx, s.Attempt(), faults)
	if err != nil {
		return nil, err
	}
	a.draft, a.trace, a.review = []byte(draft), d.Trace, d.Review
	s.rank(a)
	return a.gate.Results, nil
}

// A refusal is the model's mistake, and not a fault of the machine.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// write is the only way in which a model's text reaches the disk. It returns the file's clean path.
func (s *Stage) write(given string, data []byte) (string, error) {
	name, err := s.writable(given)
	if err != nil {
		return "", err
	}
	if s.session.tree().FileDigest(name) == rules.Digest(data) && slices.Contains(s.record.Wrote, name) {
		return name, nil
	}
	if s.session.committed[name] {
		s.session.rewritten.Store(name, true)
	}
	return name, s.session.journal.WriteFile(s.Name, s.callKey, name, data)
}

func (s *Stage) rank(a *attempt) {
	if s.last = a; s.best == nil || a.verdict() != rules.Fail || slices.Compare(s.badness(a), s.badness(s.best)) < 0 {
		s.best = a
	}
}

func (s *Stage) badness(a *attempt) []int {
	if a.draft == nil && a.files == nil {
		return []int{1}
	}
	return append([]int{0}, s.Badness(string(a.draft), a.gate.Results)...)
}

// snapshot notes the files of an attempt in tools mode. One that a later write replaces is kept by the journal.
func (s *Stage) snapshot(a *attempt) *attempt {
	tree := s.tree()
	for _, name := range s.record.Wrote {
		if a.files == nil {
			a.files = map[string]string{}
		}
		a.files[name] = tree.FileDigest(name)
	}
	return a
}

// putBack restores a better attempt's files, and judges them: those that a later one added are still there.
func (s *Stage) putBack(ctx context.Context, best *attempt) (*attempt, error) {
	tree, changed := s.tree(), false
	for _, name := range slices.Sorted(maps.Keys(best.files)) {
		if data, err := s.session.journal.Kept(best.files[name]); err == nil && tree.FileDigest(name) != best.files[name] {
			if _, err := s.write(name, data); err != nil {
				return s.last, err
			}
			changed = true
		}
	}
	if !changed {
		return s.last, nil
	}
	return s.judge(ctx, 0, nil)
}

// Stalled reports that the last attempt was no better than an earlier one.
func (s *Stage) Stalled() bool { return s.best != s.last }

// End leaves the best draft on disk, runs the observe rules on it, and records
// the stage's status. A cause says why the driver could not go on.
func (s *Stage) End(ctx context.Context, cause error) journal.End {
	if s.reused {
		return *s.record.End
	}
	var end journal.End
	if s.best != nil && s.best.draft != nil && s.best != s.last && s.last != nil {
		_, err := s.write(s.Outputs[0], s.best.draft)
		cause = errors.Join(cause, err)
	}
	if s.best != nil && s.best.files != nil && s.best != s.last && cause == nil {
		s.best, cause = s.putBack(ctx, s.best)
	}
	if s.best != nil && s.best.gate.Basis == "" && !s.best.blank && cause == nil { // the draft that a resumed stage began from
		s.best, cause = s.judge(ctx, 0, nil)
	}
	if s.best != nil {
		end.Gate, end.Trace, end.Review = s.best.gate, s.best.trace, s.best.review
	}
	if before := s.record.End; end.Trace == nil && before != nil && maps.Equal(before.Gate.Files, end.Gate.Files) {
		end.Trace = before.Trace
	}
	if cause == nil && s.best != nil && !s.best.blank {
		cause = s.observe(ctx, &end.Gate)
	}
	if cause != nil && ctx.Err() != nil {
		cause = errors.New("interrupted")
	}
	end.Status, end.Reason = s.status(end.Gate, cause)
	if err := s.log(journal.Event{End: &end}); err != nil {
		end.Status, end.Reason = journal.Incomplete, err.Error()
		_ = s.log(journal.Event{End: &end}) // for the report, which is then only printed
	}
	return end
}

func (s *Stage) status(gate journal.Gate, cause error) (journal.Status, string) {
	decision := s.record.Decision
	switch verdict := rules.Verdict(gate.Results[:gate.Gating]); {
	case cause != nil:
		return journal.Incomplete, cause.Error()
	case verdict == rules.Incomplete:
		return journal.Incomplete, "a checker could not do its job"
	case verdict == rules.Fail && s.final:
		return journal.Failed, "checked again because " + s.why
	case verdict == rules.Fail || s.best == nil:
		return journal.Failed, ""
	case s.Human && (decision == nil || !decision.Approved || !maps.Equal(decision.Files, gate.Files)):
		return journal.Waiting, ""
	}
	return journal.Passed, ""
}
