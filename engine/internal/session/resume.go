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

// An opening is the state in which a stage starts, given its earlier runs.
type opening struct {
	// why says what has changed since the stage last ran.
	why string
	// reused says that there is nothing to do.
	reused bool
	// These are the fields of the same names in [Stage].
	draft    string
	failures []rules.Result
}

// A resumer compares a stage with its record in the journal, and decides where its work starts.
type resumer struct {
	*attempts
	opening
	// isRecheck says that the stage has ended in this run, and may only be checked again.
	isRecheck bool
}

func (r *resumer) start(ctx context.Context) error {
	tree := r.gateTree()
	if err := r.refuseInShard(tree); err != nil {
		return err
	}
	r.why = r.briefChange(r.Stage, *r.brief, tree)
	// If a checker could not run, the model's work was still finished, and may pass now that the rule has changed.
	end := r.record.End
	ended := end != nil && (r.record.Concluded || !r.HasWriter() ||
		rules.Verdict(end.Gate.Results) == rules.Incomplete && r.gateChange(r.Stage, tree) != "")
	switch {
	case r.isRecheck && r.HasWriter():
		r.why = r.gateChange(r.Stage, tree)
		r.tell("checked again")
		return r.checkAsItIs(ctx)
	case r.why != "" && r.HasWriter() && !r.Delegated:
		r.tell("redone")
		return r.begin(nil)
	case r.why != "":
		r.tell("checked again")
		if err := r.begin(nil); err != nil {
			return err
		}
	case ended:
		if r.why, r.reused = r.reuse(ctx, tree); r.reused {
			r.tell(r.reuseNote())
			return nil
		} else if r.HasWriter() && r.gaveUp(tree) && !isEdited(end.Review) {
			r.tell("tried afresh")
			return r.begin(nil)
		}
		r.tell("checked again")
	case r.HasWriter() && !r.editedByHand(tree) && (!r.Delegated || r.record.Start.Failures != nil):
		r.tell("resumed from the journal")
		return r.resume()
	}
	if err := r.checkAsItIs(ctx); err != nil || !r.remain() {
		return err
	}
	return r.begin(r.last)
}

// tell notifies the listener of what is done with a stage that has run before, and why.
func (r *resumer) tell(note string) {
	if r.why != "" {
		note += ": " + r.why
	}
	if r.record.Start != nil {
		r.listener.Note(note)
	}
}

func (r *resumer) reuseNote() string {
	if r.record.Writer == "" {
		return "reused: nothing has changed"
	}
	return "reused: nothing has changed since " + r.record.Writer + " wrote it; --fresh writes it again"
}

// settled reports whether the stage passed its gate and every checker ran.
func (r *resumer) settled() bool {
	end := r.record.End
	return end.PassedGate() && rules.Verdict(end.Gate.Results) != rules.Incomplete
}

// reuse reports whether an ended stage can be left as it is. If something has changed, why says what.
func (r *resumer) reuse(ctx context.Context, tree *rules.Tree) (why string, ok bool) {
	if why = r.gateChange(r.Stage, tree); why != "" || !r.settled() {
		return why, false
	} else if !r.stillPasses(ctx) {
		return "its gate no longer passes", false
	}
	return "", true
}

// stillPasses reruns the rules that need no model. The recorded verdict is not enough: a program may read files that the
// journal does not list, and the journal may have been shipped with the project.
func (r *resumer) stillPasses(ctx context.Context) bool {
	list := slices.DeleteFunc(slices.Clone(r.Checks), func(rule *rules.Rule) bool { return rules.Asks(rule) })
	results, err := r.gate().Check(ctx, r.gateTree(), list)
	return err == nil && rules.Verdict(results) == rules.Pass
}

// gaveUp reports whether the attempts ran out, and checking the same files again would not help.
func (r *resumer) gaveUp(tree *rules.Tree) bool {
	end := r.record.End
	// A draft that was cut off looks whole to the rules.
	unfinished := slices.ContainsFunc(end.Gate.Results, func(result rules.Result) bool {
		return result.Rule == gate.OutputRule && result.Blocks() && end.Gate.Files[result.Path] != "" &&
			tree.FileDigest(result.Path) == end.Gate.Files[result.Path]
	})
	wroteNothing := end.Gate.Basis == ""
	return unfinished || end.Status == journal.Failed && r.brief.Rejection == "" && (r.why == "" || wroteNothing)
}

// editedByHand reports whether someone has changed a file since the interrupted stage wrote it.
func (r *resumer) editedByHand(tree *rules.Tree) bool {
	return slices.ContainsFunc(r.record.Wrote, func(name string) bool {
		write, _ := r.state.LastWrite(name)
		now := tree.FileDigest(name)
		return write.Time.After(r.record.Started) && now != write.After && now != write.Before
	})
}

// checkAsItIs runs the gate on the files on disk. That counts as an attempt only in a stage with no writer.
func (r *resumer) checkAsItIs(ctx context.Context) error {
	number := 0
	if !r.HasWriter() {
		number = 1
	}
	var draft []byte
	var review *journal.Review
	var err error
	if r.HasWriter() && r.Mode != workflow.Tools && r.tree().FileDigest(r.Outputs[0]) != "" {
		draft, err = r.tree().ReadFile(r.Outputs[0])
		text, _ := r.text(r.Outputs[0], draft) // The gate reports a file that cannot be read.
		review, *r.edits = r.carryReview(r.Outputs[0], text, rules.Digest(draft))
	}
	a, gateErr := r.checkFiles(ctx, number, nil)
	if gateErr != nil {
		return gateErr
	}
	if a.draft = draft; review != nil {
		a.reviews = map[string]journal.Review{review.Path: *review}
	}
	r.rank(a)
	if errors.Is(err, rules.ErrPrivate) {
		if a.verdict() != rules.Fail {
			return nil
		}
		return fmt.Errorf("%s fails its gate, and no model may mend it: %w", r.Outputs[0], err)
	}
	return err
}

// begin starts the model's work anew, from a draft that has failed if there is one.
func (r *resumer) begin(from *attempt) (err error) {
	start := &journal.Start{Task: r.brief.digest(r.Stage), Grounding: groundingOf(r.Stage)}
	for _, role := range slices.Sorted(maps.Keys(r.brief.digests)) {
		start.Inputs = append(start.Inputs, r.inputs(role, time.Now(), r.brief.digests[role])...)
	}
	if from == nil && r.record.Start != nil {
		start.Stale = r.writtenBefore()
	} else if from != nil {
		start.Failures = slices.DeleteFunc(slices.Clone(from.gate.Results), func(result rules.Result) bool { return !result.Blocks() })
		start.Opened, start.Wrote, start.Shared = r.record.Opened, r.record.Wrote, r.record.Shared
		if from.draft != nil {
			start.Edits, start.Removed = r.edits.Wrote, r.edits.Removed
			start.Draft, err = r.journal.Keep(from.draft)
			if err != nil {
				return err
			}
		}
	}
	if err := r.log(journal.Event{Start: start}); err != nil {
		return err
	}
	return r.resume()
}

// writtenBefore returns the present digest of each output that the stage wrote in an earlier run.
func (r *resumer) writtenBefore() map[string]string {
	tree, digests := r.gateTree(), map[string]string{}
	names, _ := tree.Glob(r.Outputs...) // The gate reports a folder that cannot be listed.
	for _, name := range names {
		if slices.ContainsFunc(r.journal.WritesTo(name), func(write journal.Written) bool { return write.Stage == r.Name }) {
			digests[name] = tree.FileDigest(name)
		}
	}
	return digests
}

// resume restarts the work from the stage's Start event.
// The driver repeats its steps, and the journal answers each call that it recorded, so no mode needs to save any other state.
func (r *resumer) resume() error {
	start := r.record.Start
	r.failures = start.Failures
	if r.Mode == workflow.Tools {
		r.used = min(r.record.Attempts, r.Attempts-1) // Replayed tool calls do not rerun the gate.
	}
	if err := r.restoreReferences(); err != nil || start.Draft == "" {
		return err
	}
	data, err := r.journal.Kept(start.Draft)
	if err == nil {
		r.draft, err = r.text(r.Outputs[0], data)
	}
	*r.edits, r.first = Edits{start.Edits, start.Removed}, start.Draft
	if r.best == nil {
		r.best = &attempt{draft: data, gate: journal.Gate{Results: start.Failures, Gating: len(start.Failures)}}
	}
	return err
}

// restoreReferences resets the references to those at the stage's start, since the stage may have overwritten some or added more.
func (r *resumer) restoreReferences() error {
	var references []workflow.File
	for _, file := range r.brief.sources {
		i := slices.IndexFunc(r.record.Start.Inputs, func(in journal.Input) bool { return in.Path == file.Path })
		if i < 0 {
			continue
		}
		then := r.record.Start.Inputs[i].SHA256
		if then != r.brief.digests[journal.Reference][file.Path] && slices.Contains(r.record.Wrote, file.Path) {
			data, err := r.journal.Kept(then)
			if err == nil {
				file.Text, err = r.text(file.Path, data)
			}
			file.Text = r.Vars.Fill(file.Text)
			if err != nil {
				return err
			}
		}
		references = append(references, file)
	}
	r.brief.sources = references
	return nil
}

// refuseInShard returns an error for an unfinished writing stage outside a batch, which every shard would otherwise repeat.
func (r *resumer) refuseInShard(tree *rules.Tree) error {
	if r.Shard.Count == 0 || r.Item != "" || !r.HasWriter() {
		return nil
	}
	if r.standing(r.Stage, tree).Status == journal.Passed {
		return nil
	}
	return fmt.Errorf("it has no for_each, so a shard does not run it; first run `sluice run` with --skip for each stage after %s", r.Name)
}
