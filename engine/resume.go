package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

// Start reads the brief, and does no more than what has changed calls for. It
// reuses a stage, or checks it again; only if that is not enough is it left Open.
func (s *Stage) Start(ctx context.Context) (err error) {
	if s.Brief, err = s.session.brief(s.Stage); err != nil {
		return err
	}
	tree := s.session.tree()
	if err := s.refuseInShard(tree); err != nil {
		return err
	}
	s.why = s.session.briefChange(s.Stage, s.Brief, tree)
	// A gate that ended in a checker's fault has judged the model's finished work, which a mended rule may pass.
	end := s.record.End
	ended := end != nil && (s.record.Concluded || s.Mode == "" || rules.Verdict(end.Gate.Results) == rules.Incomplete && s.session.gateChange(s.Stage, tree) != "")
	switch {
	case s.final && s.Mode != "":
		s.why = s.session.gateChange(s.Stage, tree)
		s.tell("checked again")
		return s.checkAsItIs(ctx)
	case s.why != "" && s.Mode != "" && !s.Delegated:
		s.tell("redone")
		return s.begin(nil)
	case s.why != "":
		s.tell("checked again")
		if err := s.begin(nil); err != nil {
			return err
		}
	case ended:
		s.why = s.session.gateChange(s.Stage, tree)
		if s.reused = s.why == "" && s.settled(); s.reused {
			s.tell("reused: nothing has changed")
			return nil
		} else if s.Mode != "" && s.gaveUp(tree) && edits(end.Review) == nil {
			s.tell("tried afresh")
			return s.begin(nil)
		}
		s.tell("checked again")
	case s.Mode != "" && !s.editedByHand(tree) && (!s.Delegated || s.record.Start.Failures != nil):
		s.tell("resumed from the journal")
		return s.resume()
	}
	if err := s.checkAsItIs(ctx); err != nil || !s.Open() {
		return err
	}
	return s.begin(s.last)
}

func (s *Stage) tell(note string) {
	if s.why != "" {
		note += ": " + s.why
	}
	if s.OnStart != nil && s.record.Start != nil {
		s.OnStart(note)
	}
}

// settled reports that nothing is left to do for a stage, if nothing has changed.
func (s *Stage) settled() bool {
	end := s.record.End
	return (end.Status == journal.Passed || end.Status == journal.Waiting) && rules.Verdict(end.Gate.Results) != rules.Incomplete
}

// gaveUp reports that the attempts ran out, and that a check of the same files could not tell more.
func (s *Stage) gaveUp(tree *rules.Tree) bool {
	end := s.record.End
	// A draft that was cut off looks whole to the rules.
	unfinished := slices.ContainsFunc(end.Gate.Results, func(r rules.Result) bool {
		return r.Rule == outputRule && r.Blocks() && end.Gate.Files[r.Path] != "" && tree.FileDigest(r.Path) == end.Gate.Files[r.Path]
	})
	wroteNothing := end.Gate.Basis == ""
	return unfinished || end.Status == journal.Failed && s.Brief.Rejection == "" && (s.why == "" || wroteNothing)
}

// editedByHand reports that a file of an interrupted stage is not as the stage left it.
func (s *Stage) editedByHand(tree *rules.Tree) bool {
	return slices.ContainsFunc(s.record.Wrote, func(name string) bool {
		write, _ := s.session.state.LastWrite(name)
		now := tree.FileDigest(name)
		return write.Time.After(s.record.Started) && now != write.After && now != write.Before
	})
}

// checkAsItIs judges the files on disk. That costs a model no attempt, and is the one attempt of a stage that has no model.
func (s *Stage) checkAsItIs(ctx context.Context) error {
	number := 0
	if s.Mode == "" {
		number = 1
	}
	a, err := s.judge(ctx, number, nil)
	if err != nil {
		return err
	}
	if s.Mode != "" && s.Mode != workflow.Tools && a.gate.Files[s.Outputs[0]] != "" {
		a.draft, err = s.session.tree().ReadFile(s.Outputs[0])
		a.review = s.carryReview(a.draft)
	}
	s.rank(a)
	return err
}

// begin starts the model's work anew, from a draft that has failed if there is one.
func (s *Stage) begin(from *attempt) (err error) {
	start := &journal.Start{Task: s.Brief.digest(s.Stage), Grounding: groundingOf(s.Stage)}
	for _, role := range slices.Sorted(maps.Keys(s.Brief.digests)) {
		start.Inputs = append(start.Inputs, s.session.inputs(role, time.Now(), s.Brief.digests[role])...)
	}
	if from != nil {
		start.Failures = slices.DeleteFunc(slices.Clone(from.gate.Results), func(r rules.Result) bool { return !r.Blocks() })
		start.Opened, start.Wrote, start.Shared = s.record.Opened, s.record.Wrote, s.record.Shared
		if from.draft != nil {
			start.Edits = edits(from.review)
			if start.Draft, err = s.session.journal.Keep(from.draft); err != nil {
				return err
			}
		}
	}
	if err := s.log(journal.Event{Start: start}); err != nil {
		return err
	}
	return s.resume()
}

// resume takes up the work from the stage's start. A driver then retraces its
// steps, and the journal answers each call that it has seen.
func (s *Stage) resume() error {
	start := s.record.Start
	if s.Failures = start.Failures; s.Mode == workflow.Tools {
		s.attempts = min(s.record.Attempts, s.Attempts-1) // its gates are not run again
	}
	if err := s.unwriteReferences(); err != nil || start.Draft == "" {
		return err
	}
	data, err := s.session.journal.Kept(start.Draft)
	if err == nil {
		s.Draft, err = workflow.Text(data)
	}
	s.Edits = start.Edits
	if s.best == nil {
		s.best = &attempt{draft: data, gate: journal.Gate{Results: start.Failures, Gating: len(start.Failures)}}
	}
	return err
}

// unwriteReferences gives a stage its references as they were at its start, though it has since written over them or added to them.
func (s *Stage) unwriteReferences() error {
	var references []workflow.File
	for _, file := range s.Brief.References {
		i := slices.IndexFunc(s.record.Start.Inputs, func(in journal.Input) bool { return in.Path == file.Path })
		if i < 0 {
			continue
		}
		if then := s.record.Start.Inputs[i].SHA256; then != s.Brief.digests[journal.Reference][file.Path] && slices.Contains(s.record.Wrote, file.Path) {
			data, err := s.session.journal.Kept(then)
			if err == nil {
				file.Text, err = workflow.Text(data)
			}
			if file.Text = s.Vars.Fill(file.Text); err != nil {
				return err
			}
		}
		references = append(references, file)
	}
	s.Brief.References = references
	return nil
}
