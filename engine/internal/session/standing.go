package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// Standings says where each stage stands, by comparing the journal with the
// workspace as it is now. It runs no rule and writes nothing.
func Standings(job Job, state *journal.State) (standings []journal.Standing) {
	newView(job, state).eachStanding(func(_ *workflow.Stage, s journal.Standing) { standings = append(standings, s) })
	return standings
}

// eachStanding visits each stage with its standing. The items of a batch come before the batch.
func (v view) eachStanding(visit func(*workflow.Stage, journal.Standing)) {
	tree := v.gateTree()
	for i, stage := range v.job.Plan.Stages {
		own := journal.Standing{Name: stage.Name, Parent: stage.Parent, Status: journal.Skipped}
		wasSkipped := func(p journal.Planned) bool { return p.Name == stage.Name && p.Skip }
		switch {
		case stage.Skip || v.state.Run != nil && slices.ContainsFunc(v.state.Run.Stages, wasSkipped):
		case v.isBeyondShard(i):
			own.Reason = "it waits for every shard, and then for a run with no --shard"
		case stage.Batch != nil:
			own.Status, own.Reason = v.batchStatus(stage, visit)
		default:
			own = v.standing(stage, tree)
		}
		visit(stage, own)
	}
}

// standing says where a stage, or an item of a batch, stands now.
func (v view) standing(stage *workflow.Stage, tree *rules.Tree) journal.Standing {
	s, record := journal.Standing{Name: stage.Name, Parent: stage.Parent, Item: stage.Item, Status: journal.Pending}, v.state.Stage(stage.Name)
	if stage.Fault != nil {
		s.Status, s.Reason = journal.Incomplete, stage.Fault.Error()
		return s
	} else if record.End == nil {
		if record.Start != nil {
			s.Status, s.Reason = journal.Incomplete, "it has started and not ended; unless a run is going on, `sluice run` resumes it"
		}
		return s
	}
	s.Status, s.Reason = record.End.Status, record.End.Reason
	if !record.End.PassedGate() {
		if changed := tree.ChangedSince(record.End.Gate.Seen); len(changed) > 0 {
			s.Outdated = true
			s.Reason = strings.TrimPrefix(s.Reason+"; "+changes(changed)+" since, so the results describe the older version", "; ")
		}
		return s
	}
	brief, err := v.readBrief(stage)
	if why := cmp.Or(v.briefChange(stage, brief, tree), v.gateChange(stage, tree)); why != "" {
		s.Status, s.Reason = journal.Stale, why
	} else if err != nil {
		s.Status, s.Reason = journal.Stale, err.Error()
	}
	return s
}

// batchStatus visits each item of a batch with its standing, and returns the status of them all.
func (v view) batchStatus(stage *workflow.Stage, visit func(*workflow.Stage, journal.Standing)) (_ journal.Status, reason string) {
	items, err := v.items(stage)
	if err != nil && v.state.Stage(stage.Name).End != nil {
		return journal.Failed, err.Error()
	} else if err != nil {
		return journal.Pending, err.Error()
	}
	var statuses []journal.Status
	for _, item := range items {
		planned := stage.Batch.Stage(item)
		standing := v.standing(planned, v.gateTree())
		visit(planned, standing)
		statuses = append(statuses, standing.Status)
	}
	return sumUp(statuses)
}

// sumUp returns the worst of the items' statuses. A batch with no items, as in an empty shard, passes.
func sumUp(statuses []journal.Status) (worst journal.Status, reason string) {
	counts := map[journal.Status]int{}
	for _, status := range statuses {
		counts[status]++
	}
	var parts []string
	worst = journal.Passed
	bestFirst := []journal.Status{journal.Passed, journal.Waiting, journal.Failed, journal.Stale, journal.Pending, journal.Incomplete}
	for _, status := range bestFirst {
		if counts[status] > 0 {
			worst, parts = status, append(parts, fmt.Sprint(counts[status], " ", status))
		}
	}
	if len(statuses) == 0 {
		return worst, "this shard has no items"
	} else if worst == journal.Pending && len(parts) > 1 {
		worst = journal.Incomplete
	}
	return worst, "items: " + strings.Join(parts, ", ")
}
