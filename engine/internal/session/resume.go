package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice.example/sluice/engine/internal/gate"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// takeUp compares the stage with its record in the journal, and decides where its work starts.
func (s *Stage) takeUp(ctx context.Context) error {
	tree := s.gateTree()
	if err := s.refuseInShard(tree); err != nil {
		return err
	}
	s.why = s.briefChange(s.Stage, s.Brief, tree)
	// If a checker could not run, the model's work was still finished, and may pass now that the rule has changed.
	end := s.record.End
	ended := end != nil && (s.record.Concluded || !s.HasWriter() ||
		rules.Verdict(end.Gate.Results) == rules.Incomplete && s.gateChange(s.Stage, tree) != "")
	switch {
	case s.isRecheck && s.HasWriter():
		s.why = s.gateChange(s.Stage, tree)
		s.tell("checked again")
		return s.checkAsItIs(ctx)
	case s.why != "" && s.HasWriter() && !s.Delegated:
		s.tell("redone")
		return s.begin(nil)
	case s.why != "":
		s.tell("checked again")
		if err := s.begin(nil); err != nil {
			return err
		}
	case ended:
		if s.reuse(ctx, tree) {
			return nil
		} else if s.HasWriter() && s.gaveUp(tree) && !isEdited(end.Review) {
			s.tell("tried afresh")
			return s.begin(nil)
		}
		s.tell("checked again")
	case s.HasWriter() && !s.editedByHand(tree) && (!s.Delegated || s.record.Start.Failures != nil):
		s.tell("resumed from the journal")
		return s.resume()
	}
	if err := s.checkAsItIs(ctx); err != nil || !s.Open() {
		return err
	}
	return s.begin(s.last)
}

// tell notifies the listener of what is done with a stage that has run before, and why.
func (s *Stage) tell(note string) {
	if s.why != "" {
		note += ": " + s.why
	}
	if s.record.Start != nil {
		s.listener.Note(note)
	}
}

// reuse leaves an ended stage as it is, if it passed, every checker ran and nothing has changed. It reports whether it did so.
func (s *Stage) reuse(ctx context.Context, tree *rules.Tree) bool {
	end := s.record.End
	s.why = s.gateChange(s.Stage, tree)
	switch {
	case s.why != "" || !end.PassedGate() || rules.Verdict(end.Gate.Results) == rules.Incomplete:
		return false
	case !s.stillPasses(ctx):
		s.why = "its gate no longer passes"
		return false
	case s.record.Writer == "":
		s.tell("reused: nothing has changed")
	default:
		s.tell("reused: nothing has changed since " + s.record.Writer + " wrote it; --fresh writes it again")
	}
	s.reused = true
	return true
}

// stillPasses reruns the rules that need no model. The recorded verdict is not enough: a program may read files that the
// journal does not list, and the journal may have been shipped with the project.
func (s *Stage) stillPasses(ctx context.Context) bool {
	list := slices.DeleteFunc(slices.Clone(s.Checks), func(rule *rules.Rule) bool { return rules.Asks(rule) })
	results, err := s.gate().Check(ctx, s.gateTree(), list)
	return err == nil && rules.Verdict(results) == rules.Pass
}

// gaveUp reports whether the attempts ran out, and checking the same files again would not help.
func (s *Stage) gaveUp(tree *rules.Tree) bool {
	end := s.record.End
	// A draft that was cut off looks whole to the rules.
	unfinished := slices.ContainsFunc(end.Gate.Results, func(result rules.Result) bool {
		return result.Rule == gate.OutputRule && result.Blocks() && end.Gate.Files[result.Path] != "" &&
			tree.FileDigest(result.Path) == end.Gate.Files[result.Path]
	})
	wroteNothing := end.Gate.Basis == ""
	return unfinished || end.Status == journal.Failed && s.Brief.Rejection == "" && (s.why == "" || wroteNothing)
}

// editedByHand reports whether someone has changed a file since the interrupted stage wrote it.
func (s *Stage) editedByHand(tree *rules.Tree) bool {
	return slices.ContainsFunc(s.record.Wrote, func(name string) bool {
		write, _ := s.state.LastWrite(name)
		now := tree.FileDigest(name)
		return write.Time.After(s.record.Started) && now != write.After && now != write.Before
	})
}

// checkAsItIs runs the gate on the files on disk. That counts as an attempt only in a stage with no writer.
func (s *Stage) checkAsItIs(ctx context.Context) error {
	var draft []byte
	var review *journal.Review
	var err error
	if s.HasWriter() && s.Mode != workflow.Tools && s.tree().FileDigest(s.Outputs[0]) != "" {
		draft, err = s.tree().ReadFile(s.Outputs[0])
		text, _ := s.text(s.Outputs[0], draft) // The gate reports a file that cannot be read.
		review, s.Edits = s.carryReview(s.Outputs[0], text, rules.Digest(draft))
	}
	a, gateErr := s.checkFiles(ctx, !s.HasWriter())
	if gateErr != nil {
		return gateErr
	}
	if a.draft = draft; review != nil {
		a.reviews = map[string]journal.Review{review.Path: *review}
	}
	s.rank(a)
	if !errors.Is(err, rules.ErrPrivate) {
		return err
	} else if a.verdict() == rules.Fail {
		return fmt.Errorf("%s fails its gate, and no model may mend it: %w", s.Outputs[0], err)
	}
	return nil
}

// begin starts the model's work anew, from a draft that has failed if there is one.
func (s *Stage) begin(from *attempt) (err error) {
	start := &journal.Start{Task: s.Brief.digest(s.Stage), Grounding: groundingOf(s.Stage)}
	for _, role := range slices.Sorted(maps.Keys(s.Brief.digests)) {
		start.Inputs = append(start.Inputs, s.inputs(role, time.Now(), s.Brief.digests[role])...)
	}
	if from == nil && s.record.Start != nil {
		start.Stale = s.writtenBefore()
	} else if from != nil {
		start.Failures = slices.DeleteFunc(slices.Clone(from.gate.Results), func(result rules.Result) bool { return !result.Blocks() })
		start.Opened, start.Wrote, start.Shared = s.record.Opened, s.record.Wrote, s.record.Shared
		if from.draft != nil {
			start.Edits, start.Removed = s.Edits.Wrote, s.Edits.Removed
			start.Draft, err = s.journal.Keep(from.draft)
			if err != nil {
				return err
			}
		}
	}
	if err := s.log(journal.Event{Start: start}); err != nil {
		return err
	}
	return s.resume()
}

// writtenBefore returns the present digest of each output that the stage wrote in an earlier run.
func (s *Stage) writtenBefore() map[string]string {
	tree := s.gateTree()
	names, _ := tree.Glob(s.Outputs...) // The gate reports a folder that cannot be listed.
	return digestsOf(tree, slices.DeleteFunc(names, func(name string) bool {
		return !slices.ContainsFunc(s.journal.WritesTo(name), func(write journal.Written) bool { return write.Stage == s.Name })
	}))
}

// resume restarts the work from the stage's Start event.
// The driver repeats its steps, and the journal answers each call that it recorded, so no mode needs to save any other state.
func (s *Stage) resume() error {
	start := s.record.Start
	s.Failures = start.Failures
	if s.Mode == workflow.Tools {
		s.used = min(s.record.Attempts, s.Attempts-1) // Replayed tool calls do not rerun the gate.
	}
	if err := s.restoreReferences(); err != nil || start.Draft == "" {
		return err
	}
	data, err := s.journal.Kept(start.Draft)
	if err == nil {
		s.Draft, err = s.text(s.Outputs[0], data)
	}
	s.Edits, s.first = Edits{start.Edits, start.Removed}, start.Draft
	if s.best == nil {
		s.best = &attempt{draft: data, gate: journal.Gate{Results: start.Failures, Gating: len(start.Failures)}}
	}
	return err
}

// restoreReferences resets the references to those at the stage's start, since the stage may have overwritten some or added more.
func (s *Stage) restoreReferences() error {
	var references []workflow.File
	for _, file := range s.Brief.sources {
		i := slices.IndexFunc(s.record.Start.Inputs, func(in journal.Input) bool { return in.Path == file.Path })
		if i < 0 {
			continue
		}
		then := s.record.Start.Inputs[i].SHA256
		if then != s.Brief.digests[journal.Reference][file.Path] && slices.Contains(s.record.Wrote, file.Path) {
			data, err := s.journal.Kept(then)
			if err == nil {
				file.Text, err = s.text(file.Path, data)
			}
			file.Text = s.Vars.Fill(file.Text)
			if err != nil {
				return err
			}
		}
		references = append(references, file)
	}
	s.Brief.sources = references
	return nil
}

// refuseInShard returns an error for an unfinished writing stage outside a batch, which every shard would otherwise repeat.
func (s *Stage) refuseInShard(tree *rules.Tree) error {
	if s.job.Shard.Count == 0 || s.Item != "" || !s.HasWriter() || s.standing(s.Stage, tree).Status == journal.Passed {
		return nil
	}
	return fmt.Errorf("it has no for_each, so a shard does not run it; first run `sluice run` with --skip for each stage after %s", s.Name)
}
