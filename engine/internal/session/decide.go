package session

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/wording"
)

// Decide records a person's decision on a waiting stage, or on a document that a model has finished.
// An approval accepts the flagged sentences.
// On a batch, the decision applies to each waiting item, or to each finished item if none is waiting. No tool lets a model call Decide.
func Decide(job Job, j *journal.Journal, name string, approved bool, message string) error {
	if !approved && strings.TrimSpace(message) == "" {
		return errors.New("a rejection needs a message that says what to change; pass it with -m")
	}
	v := newView(job, j.State)
	var names []string
	var own journal.Standing
	var waiting, finished []string
	v.eachStanding(func(stage *workflow.Stage, s journal.Standing) {
		names = append(names, s.Name)
		if s.Name == name {
			own = s
		}
		switch isNamed := s.Name == name || s.Item != "" && s.Parent == name; {
		case !isNamed, stage.Batch != nil:
		case s.Status == journal.Waiting:
			waiting = append(waiting, s.Name)
		case !approved && v.canRevise(stage, s.Status), approved && s.Status == journal.Passed && j.Stage(s.Name).Flagged() != nil:
			finished = append(finished, s.Name)
		}
	})
	if waiting == nil {
		waiting = finished
	}
	switch {
	case waiting != nil:
	case own.Name == "":
		return fmt.Errorf("no stage is named %q; %s", name, wording.DidYouMean(name, names))
	case own.Status == journal.Stale:
		return fmt.Errorf("stage %s is stale: %s; `sluice run` checks it again, and then you can decide", name, own.Reason)
	case approved:
		return fmt.Errorf("stage %s is %s, and has nothing to approve: it is not waiting for a person, and has no flag to accept; "+
			"see `sluice status`", name, own.Status)
	default:
		return fmt.Errorf("stage %s is %s, and has no finished document of a model's to revise; see `sluice status`", name, own.Status)
	}
	tree := v.tree()
	for _, stage := range waiting {
		record, decision := j.Stage(stage), &journal.Decision{Approved: approved, Message: message}
		if files := record.End.Gate.Files; approved { // An approval holds only for the files as the gate saw them.
			decision.Files, decision.Accepted = files, record.Flagged()
		} else {
			decision.Files = digestsOf(tree, slices.Collect(maps.Keys(files)))
		}
		_ = j.Append(journal.Event{Stage: stage, Decision: decision})
	}
	return j.Err()
}

// canRevise reports whether a stage's model has finished a document that the next run would not simply write again.
// A person may have edited it since.
func (v view) canRevise(stage *workflow.Stage, status journal.Status) bool {
	record := v.state.Stage(stage.Name)
	if !stage.HasWriter() || record.End == nil || !record.Concluded || len(record.End.Gate.Files) == 0 {
		return false
	}
	if status != journal.Stale {
		return status == journal.Passed || status == journal.Failed
	}
	brief, err := v.readBrief(stage)
	return err == nil && v.briefChange(stage, brief, v.gateTree()) == ""
}
