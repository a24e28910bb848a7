package agent

import (
	"sync"

	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/drive"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/session"
)

// newWorker returns the driver of one of a batch's jobs. It is a silent copy of the agent, with its own models and its own judge.
func (a *Agent) newWorker() drive.Driver {
	workers := &a.share().workers
	worker := *a
	worker.writers, worker.judges, worker.judging, worker.Progress = caller.Models{}, caller.Models{}, new(sync.Mutex), Silent{}
	return drive.Driver{
		Work: worker.work,
		Starting: func(stage *session.Stage) {
			worker.enter(stage)
			workers.Store(stage, &worker)
		},
		Ended: func(stage *session.Stage, _ journal.End) { workers.Delete(stage) },
	}
}
