package session

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
)

// A ledger is a view that can also write to the journal. The stages of a session share one.
type ledger struct {
	view
	journal *journal.Journal
	// committed holds the files that matched git's revision when the session began. It is nil outside a repository.
	committed map[string]bool
	// soundSchemas holds each schema that has been found usable, so that a batch vets its schema once.
	soundSchemas sync.Map
}

// inputs describes files for the journal. At is when the reading of them began.
func (l *ledger) inputs(role journal.Role, at time.Time, digests map[string]string) (inputs []journal.Input) {
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		isCommitted := l.committed[name] && !l.state.IsWrittenInRun(name)
		inputs = append(inputs, journal.Input{
			Path: name, Role: role, SHA256: digests[name], Read: at.UTC(), Uncommitted: l.committed != nil && !isCommitted,
		})
	}
	return inputs
}

// A Session is one run of a plan. Only the items of a batch may be worked on at once.
type Session struct {
	*ledger
	// next is the position of the stage after the one that was last handed out.
	next int
}

// Begin records that a run has begun. If the journal cannot be written, the session has no stages to give.
func Begin(ctx context.Context, job Job, j *journal.Journal, limits journal.Limits) *Session {
	s := &Session{ledger: &ledger{view: newView(job, j.State), journal: j}}
	run := &journal.Run{Limits: limits, Shard: j.Shard, Fresh: j.Fresh && j.Shard.Count > 0}
	run.Revision, s.committed = job.Workspace.Revision(ctx)
	for _, stage := range job.Plan.Stages {
		run.Stages = append(run.Stages, plannedOf(stage))
	}
	_ = j.Append(journal.Event{Run: run}) // The journal keeps its error.
	return s
}

// plannedOf describes a stage for the journal.
func plannedOf(stage *workflow.Stage) journal.Planned {
	goal := slices.DeleteFunc([]string{stage.Within, stage.Description, stage.Task}, func(part string) bool { return part == "" })
	planned := journal.Planned{
		Name: stage.Name, Goal: strings.Join(goal, "\n"), Mode: string(stage.Mode), Reads: slices.Concat(stage.References, stage.Skills),
		Writes: stage.Writable(), Tools: stage.Tools, Human: stage.Human, Skip: stage.Skip,
	}
	if stage.Template != "" {
		planned.Reads = append(planned.Reads, stage.Template)
	}
	if stage.HasWriter() {
		planned.Attempts, planned.Turns = stage.Attempts, stage.Turns
	} else {
		planned.Reads = append(planned.Reads, stage.Outputs...)
	}
	for _, rule := range stage.Rules() {
		if stage.Batch == nil { // A batch records its results under its items.
			planned.Reads, planned.Rules = slices.Concat(planned.Reads, rule.Files, rule.Context), append(planned.Rules, rule.Name)
		}
		if len(rule.Command) > 0 {
			planned.Commands = append(planned.Commands, rule.Test())
		}
	}
	planned.Reads = slices.Compact(slices.Sorted(slices.Values(planned.Reads)))
	return planned
}

// Rewind goes back to the first stage, as after a person's decision.
func (s *Session) Rewind() { s.next = 0 }

// Next returns the stage to work on, or nil when all have passed or one has not.
func (s *Session) Next() *Stage {
	for ; s.next < len(s.job.Plan.Stages) && s.journal.Err() == nil; s.next++ {
		if s.next > 0 && s.blocks(s.job.Plan.Stages[s.next-1]) || s.isBeyondShard(s.next) {
			return nil
		}
		if stage := s.job.Plan.Stages[s.next]; !stage.Skip {
			s.next++
			return newStage(s.ledger, stage, false)
		}
	}
	return nil
}

// blocks reports whether the run must stop at a stage.
func (s *Session) blocks(stage *workflow.Stage) bool {
	return !stage.Skip && s.state.Stage(stage.Name).Status() != journal.Passed
}

// StagesToRecheck returns the stages of this run whose gates read a file that has since changed.
// They need no model: start and end each, and its gate is run again.
func (s *Session) StagesToRecheck() (stages []*Stage) {
	tree := s.gateTree()
	for _, stage := range s.job.Plan.Stages[:s.next] {
		if !stage.Skip && (stage.Batch != nil && s.state.Stage(stage.Name).Touched || s.needsRecheck(stage, tree)) {
			stages = append(stages, newStage(s.ledger, stage, true))
		}
	}
	return stages
}
