package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

// items lists those of a batch that are this shard's.
func (v view) items(stage *workflow.Stage) ([]workflow.Item, error) {
	items, err := stage.Batch.Items(v.listing(), v.isPrivate)
	return slices.DeleteFunc(items, func(item workflow.Item) bool { return !v.Shard.Has(item.Value) }), err
}

// Items lists those of a stage with for_each. A driver works on each through
// [Stage.ItemStage], several at once if it likes, and then calls [Stage.EndBatch].
func (s *Stage) Items() ([]workflow.Item, error) { return s.session.items(s.Stage) }

// ItemStage returns an item's own stage, or nil if there is nothing to do for it. An error has ended the item as incomplete.
func (s *Stage) ItemStage(item workflow.Item) (*Stage, error) {
	name := s.Batch.StageName(item)
	planned, err := s.Batch.Stage(item)
	switch {
	case err != nil:
		_ = s.session.journal.Append(journal.Event{Stage: name, Item: item.Value, End: &journal.End{Status: journal.Incomplete, Reason: err.Error()}}) // the journal keeps its error
		return nil, err
	case s.final && !s.session.hasMoved(planned, s.tree()):
		return nil, nil
	}
	stage := s.session.open(planned)
	stage.final = s.final
	return stage, nil
}

// EndBatch records what the items come to. A cause is the error of [Stage.Items].
func (s *Stage) EndBatch(ctx context.Context, items []workflow.Item, cause error) journal.End {
	var statuses []journal.Status
	for _, item := range items {
		status := journal.Pending
		if end := s.session.state.Stage(s.Batch.StageName(item)).End; end != nil {
			status = end.Status
		}
		statuses = append(statuses, status)
	}
	var end journal.End
	if end.Status, end.Reason = sumUp(statuses); cause != nil {
		end.Status, end.Reason = journal.Failed, cause.Error()
	} else if ctx.Err() != nil {
		end.Status, end.Reason = journal.Incomplete, "interrupted"
	}
	_ = s.log(journal.Event{End: &end}) // the journal keeps its error
	return end
}

// sumUp gives a batch the worst of its items' statuses. One with no items, as a shard may be, passes.
func sumUp(statuses []journal.Status) (worst journal.Status, reason string) {
	counts := map[journal.Status]int{}
	for _, status := range statuses {
		counts[status]++
	}
	var parts []string
	worst = journal.Passed
	for _, status := range []journal.Status{journal.Passed, journal.Waiting, journal.Failed, journal.Stale, journal.Pending, journal.Incomplete} {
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

// batchStandings lists the items', and then the batch's own.
func (v view) batchStandings(stage *workflow.Stage) (standings []journal.Standing) {
	own := journal.Standing{Name: stage.Name, Parent: stage.Parent, Status: journal.Pending}
	items, err := v.items(stage)
	if err != nil {
		if own.Reason = err.Error(); v.state.Stage(stage.Name).End != nil {
			own.Status = journal.Failed
		}
		return []journal.Standing{own}
	}
	var statuses []journal.Status
	for _, item := range items {
		standing := journal.Standing{Name: stage.Batch.StageName(item), Parent: stage.Name, Item: item.Value}
		if planned, err := stage.Batch.Stage(item); err != nil {
			standing.Status, standing.Reason = journal.Incomplete, err.Error()
		} else {
			standing.Status, standing.Reason = v.standing(planned, v.tree())
		}
		standings, statuses = append(standings, standing), append(statuses, standing.Status)
	}
	own.Status, own.Reason = sumUp(statuses)
	return append(standings, own)
}

// isBeyondShard reports a stage after the last batch, which needs the work of every shard.
func (v view) isBeyondShard(position int) bool {
	return v.Shard.Count > 0 && !slices.ContainsFunc(v.Plan.Stages[position:], func(s *workflow.Stage) bool { return s.Batch != nil && !s.Skip })
}

// refuseInShard keeps every shard from doing the same model's work on the same files.
func (s *Stage) refuseInShard(tree *rules.Tree) error {
	if s.session.Shard.Count == 0 || s.Item != "" || s.Mode == "" {
		return nil
	} else if status, _ := s.session.standing(s.Stage, tree); status == journal.Passed {
		return nil
	}
	return fmt.Errorf("it has no for_each, so a shard does not run it; first run `sluice run` with --skip for each stage after %s", s.Name)
}
