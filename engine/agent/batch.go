package agent

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

// mostOutages is how many items in a row may find no server before the rest are left for another run.
const mostOutages = 8

type workerKey struct{}

// WorkerOf returns the agent whose item a checker is judging, or nil outside a batch.
//
// Deprecated: Use [Agent.Judge].
func WorkerOf(ctx context.Context) *Agent {
	worker, _ := ctx.Value(workerKey{}).(*Agent)
	return worker
}

// takeBatch works a stage's items, Jobs at a time. One that fails stops no other.
func (a *Agent) takeBatch(ctx context.Context, batch *engine.Stage) {
	items, err := batch.Items()
	var mu sync.Mutex // for Progress
	var next, outages atomic.Int64
	var halted atomic.Bool
	var workers sync.WaitGroup
	a.used()
	for range min(max(a.Jobs, 1), len(items)) {
		worker := *a
		worker.models, worker.Progress, worker.judging = nil, silence{}, new(sync.Mutex)
		ctx := context.WithValue(ctx, workerKey{}, &worker)
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(items) && ctx.Err() == nil && !halted.Load(); i = int(next.Add(1)) - 1 {
				news, cause := worker.takeItem(ctx, batch, items[i])
				_, halts := errors.AsType[haltError](cause)
				if _, down := errors.AsType[*PassingError](cause); !down {
					outages.Store(0)
				} else if outages.Add(1) >= mostOutages {
					halts = true
				}
				if halts || batch.Err() != nil {
					halted.Store(true)
				}
				if news.Total = len(items); news.Name != "" && !batch.Final() {
					mu.Lock()
					a.Progress.ItemEnded(news)
					mu.Unlock()
				}
			}
		})
	}
	workers.Wait()
	if end := batch.EndBatch(ctx, items, err); !batch.Final() {
		a.Progress.StageEnded(end)
	}
}

// ItemNews is how one item of a batch has ended.
type ItemNews struct {
	Name string
	End  journal.End
	// Reused says that there was nothing to do for it.
	Reused bool
	Total  int
}

func (a *Agent) takeItem(ctx context.Context, batch *engine.Stage, item workflow.Item) (ItemNews, error) {
	stage, err := batch.ItemStage(item)
	if err != nil {
		return ItemNews{Name: item.Value, End: journal.End{Status: journal.Incomplete, Reason: err.Error()}}, err
	} else if stage == nil {
		return ItemNews{}, nil
	}
	a.used().workers.Store(stage, a)
	defer a.used().workers.Delete(stage)
	cause := a.begin(ctx, stage)
	return ItemNews{Name: item.Value, End: stage.End(ctx, cause), Reused: stage.Reused()}, cause
}

// silence is the progress of one item among many.
type silence struct{}

func (silence) StageStarted(*workflow.Stage) {}
func (silence) Note(string)                  {}
func (silence) CallStarted(int, string)      {}
func (silence) Token()                       {}
func (silence) CallEnded(Reply, error)       {}
func (silence) ToolRan(journal.Tool)         {}
func (silence) GateRan(int, []rules.Result)  {}
func (silence) Observed([]rules.Result)      {}
func (silence) ItemEnded(ItemNews)           {}
func (silence) StageEnded(journal.End)       {}
