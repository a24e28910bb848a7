package session

import (
	"context"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
)

// ItemStage returns the stage for one of a batch's items, or nil if the item needs no work.
func (s *Stage) ItemStage(item workflow.Item) *Stage {
	planned := s.Batch.Stage(item)
	if s.isRecheck && planned.Fault == nil && !s.needsRecheck(planned, s.gateTree()) {
		return nil
	}
	return newStage(s.ledger, planned, s.isRecheck)
}

// endBatch records the batch's status, which is the worst of its items', and gathers their results.
func (s *Stage) endBatch(ctx context.Context, cause error) (end journal.End) {
	var statuses []journal.Status
	for _, item := range s.Items {
		statuses = append(statuses, s.state.Stage(s.Batch.StageName(item)).Status())
	}
	if cause == nil && s.Gather != "" && s.job.Shard.Count == 0 {
		cause = s.gather()
	}
	end.Status, end.Reason = sumUp(statuses)
	if cause != nil {
		end.Status, end.Reason = journal.Failed, cause.Error()
	} else if ctx.Err() != nil {
		end.Status, end.Reason = journal.Incomplete, "interrupted"
	}
	_ = s.log(journal.Event{End: &end}) // The journal keeps its error.
	return end
}
