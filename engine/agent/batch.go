package agent

import (
	"context"
	"sync"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/drive"
	"sluice.example/sluice/engine/journal"
)

type workerKey struct{}

// WorkerOf returns the agent whose item a checker is judging, or nil outside a batch.
//
// Deprecated: Use [Agent.Judge].
func WorkerOf(ctx context.Context) *Agent {
	worker, _ := ctx.Value(workerKey{}).(*Agent)
	return worker
}

// newWorker returns the driver of one of a batch's jobs. It is a silent copy of the agent, with its own models and its own judge.
func (a *Agent) newWorker(ctx context.Context) (context.Context, drive.Driver) {
	workers := &a.share().workers
	worker := *a
	worker.writers, worker.judges, worker.judging, worker.Progress = caller.Models{}, caller.Models{}, new(sync.Mutex), Silent{}
	return context.WithValue(ctx, workerKey{}, &worker), drive.Driver{
		Work: worker.work,
		Starting: func(stage *engine.Stage) {
			worker.enter(stage)
			workers.Store(stage, &worker)
		},
		Ended: func(stage *engine.Stage, _ journal.End) { workers.Delete(stage) },
	}
}
