// Package engine is the session: it hands out each stage's brief, answers tool
// calls, and runs the gate. It calls no model. Only the gate passes a stage; a
// driver's word counts for nothing. All that it knows of a run is in the journal.
package engine

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/engine/workspace"
	"sluice.example/sluice/rules"
)

// A Project is a plan, and the workspace that it runs in.
type Project struct {
	Plan      *workflow.Plan
	Workspace *workspace.Workspace
	Links     rules.Links
	// Hidden are files that no stage or rule sees, such as the report.
	Hidden []string
	// Untrusted are globs of the files whose comments may not switch a rule off.
	Untrusted []string
	// Shard confines each batch to some of its items.
	Shard journal.Shard
}

// listing is the workspace as it is now.
func (p Project) listing() *rules.Tree {
	return rules.NewTree(p.Workspace.Without(func(name string) bool {
		return slices.Contains(p.Hidden, name) || strings.HasPrefix(path.Base(name), workspace.TemporaryPrefix)
	}), p.Links)
}

// A view is a project as a journal tells of it. It changes nothing.
type view struct {
	Project
	state *journal.State
	older *rules.Tree // set if there are batches, whose items cannot each list a folder of thousands
}

func newView(p Project, state *journal.State) view {
	v := view{Project: p, state: state}
	if slices.ContainsFunc(p.Plan.Stages, func(s *workflow.Stage) bool { return s.Batch != nil }) {
		v.older = p.listing()
	}
	return v
}

// tree is the workspace as it is now, and remembers what it is asked.
func (v view) tree() *rules.Tree { return v.listing().Probe(v.older).Watch() }

// sharedBefore merges what the stages before one have set, the later winning.
func (v view) sharedBefore(stage *workflow.Stage) map[string]any {
	shared := map[string]any{}
	for _, earlier := range v.Plan.Stages[:v.position(stage.Name)] {
		if record := v.state.Stage(earlier.Name); record.End != nil && !earlier.Skip {
			maps.Copy(shared, record.Shared)
			for _, result := range record.End.Gate.Results {
				maps.Copy(shared, result.Shared)
			}
		}
	}
	return shared
}

// sharedAt adds what the stage's own model has set.
func (v view) sharedAt(stage *workflow.Stage) map[string]any {
	shared := v.sharedBefore(stage)
	maps.Copy(shared, v.state.Stage(stage.Name).Shared)
	return shared
}

// A Session is one run of a plan. Only the items of a batch may be worked on at once.
type Session struct {
	view
	journal   *journal.Journal
	committed map[string]bool // nil outside git
	rewritten sync.Map        // the files of those that a stage has since written
	next      int
}

// Begin records that a run has begun. If the journal cannot be written, the session has no stages to give.
func Begin(ctx context.Context, p Project, j *journal.Journal, limits journal.Limits) *Session {
	s := &Session{view: newView(p, j.State), journal: j}
	run := &journal.Run{Limits: limits, Shard: j.Shard, Fresh: j.Fresh && j.Shard.Count > 0}
	run.Revision, s.committed = p.Workspace.Revision(ctx)
	for _, stage := range p.Plan.Stages {
		planned := journal.Planned{
			Name: stage.Name, Goal: goalOf(stage), Mode: string(stage.Mode), Reads: slices.Concat(stage.References, stage.Skills),
			Writes: stage.Writable(), Tools: stage.Tools, Human: stage.Human, Skip: stage.Skip,
		}
		if stage.Template != "" {
			planned.Reads = append(planned.Reads, stage.Template)
		}
		if stage.Mode != "" {
			planned.Attempts, planned.Turns = stage.Attempts, stage.Turns
		} else {
			planned.Reads = append(planned.Reads, stage.Outputs...)
		}
		for _, rule := range stage.Rules() {
			if stage.Batch == nil { // its items have the results
				planned.Reads, planned.Rules = slices.Concat(planned.Reads, rule.Files, rule.Context), append(planned.Rules, rule.Name)
			}
			if len(rule.Command) > 0 {
				planned.Commands = append(planned.Commands, rule.Test())
			}
		}
		planned.Reads = slices.Compact(slices.Sorted(slices.Values(planned.Reads)))
		run.Stages = append(run.Stages, planned)
	}
	_ = j.Append(journal.Event{Run: run}) // the journal keeps its error
	return s
}

// Rewind goes back to the first stage, as after a person's decision.
func (s *Session) Rewind() { s.next = 0 }

func goalOf(stage *workflow.Stage) string {
	return strings.Join(slices.DeleteFunc([]string{stage.Within, stage.Description, stage.Task}, func(part string) bool { return part == "" }), "\n")
}

// Next returns the stage to work on, or nil when all have passed or one has not.
func (s *Session) Next() *Stage {
	for ; s.next < len(s.Plan.Stages) && s.journal.Err() == nil; s.next++ {
		if s.next > 0 && !s.through(s.Plan.Stages[s.next-1]) || s.isBeyondShard(s.next) {
			return nil
		}
		if stage := s.Plan.Stages[s.next]; !stage.Skip {
			s.next++
			return s.open(stage)
		}
	}
	return nil
}

func (s *Session) through(stage *workflow.Stage) bool {
	end := s.state.Stage(stage.Name).End
	return stage.Skip || end != nil && end.Status == journal.Passed
}

func (s *Session) open(stage *workflow.Stage) *Stage {
	return &Stage{Stage: stage, session: s, record: s.state.Stage(stage.Name)}
}

// Moved returns the stages of this run whose gates rest on files that have
// changed since. They need no model: start and end each, and it is checked again.
func (s *Session) Moved() (stages []*Stage) {
	tree := s.tree()
	for _, stage := range s.Plan.Stages[:s.next] {
		if !stage.Skip && (stage.Batch != nil && s.state.Stage(stage.Name).Touched || s.hasMoved(stage, tree)) {
			again := s.open(stage)
			again.final = true
			stages = append(stages, again)
		}
	}
	return stages
}

func (v view) hasMoved(stage *workflow.Stage, tree *rules.Tree) bool {
	end := v.state.Stage(stage.Name).End
	return stage.Batch == nil && end != nil && (end.Status == journal.Passed || end.Status == journal.Waiting) && v.gateChange(stage, tree) != ""
}

// inputs notes files whose reading began at a time.
func (s *Session) inputs(role journal.Role, at time.Time, digests map[string]string) (inputs []journal.Input) {
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		_, rewritten := s.rewritten.Load(name)
		inputs = append(inputs, journal.Input{
			Path: name, Role: role, SHA256: digests[name], Read: at.UTC(), Uncommitted: s.committed != nil && (rewritten || !s.committed[name]),
		})
	}
	return inputs
}
