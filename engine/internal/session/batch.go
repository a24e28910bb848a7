package session

import (
	"context"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
)

// Items lists the items of a stage with for_each. A driver works on each through
// [Stage.ItemStage], several at once if it likes, and then calls [Stage.EndBatch].
func (s *Stage) Items() ([]workflow.Item, error) { return s.scope.items(s.Stage) }

// ItemStage returns the stage for one item, or nil if the item needs no work.
// If the item cannot be planned, ItemStage records it as incomplete and returns the error.
func (s *Stage) ItemStage(item workflow.Item) (*Stage, error) {
	name := s.Batch.StageName(item)
	planned, err := s.Batch.Stage(item)
	switch {
	case err != nil:
		// The journal keeps its error.
		_ = s.scope.journal.Append(journal.Event{
			Stage: name, Item: item.Value, End: &journal.End{Status: journal.Incomplete, Reason: err.Error()},
		})
		return nil, err
	case s.isRecheck && !s.scope.needsRecheck(planned, s.scope.gateTree()):
		return nil, nil
	}
	return newStage(s.scope.ledger, planned, s.isRecheck), nil
}

// EndBatch records the batch's status, which is the worst of its items', and gathers their results.
// Cause is the error that [Stage.Items] returned, if any.
func (s *Stage) EndBatch(ctx context.Context, items []workflow.Item, cause error) journal.End {
	var statuses []journal.Status
	for _, item := range items {
		status := journal.Pending
		if end := s.scope.state.Stage(s.Batch.StageName(item)).End; end != nil {
			status = end.Status
		}
		statuses = append(statuses, status)
	}
	var end journal.End
	if cause == nil && s.Gather != "" && s.scope.Shard.Count == 0 {
		cause = s.gather(items)
	}
	end.Status, end.Reason = sumUp(statuses)
	if cause != nil {
		end.Status, end.Reason = journal.Failed, cause.Error()
	} else if ctx.Err() != nil {
		end.Status, end.Reason = journal.Incomplete, "interrupted"
	}
	_ = s.scope.log(journal.Event{End: &end}) // The journal keeps its error.
	return end
}
