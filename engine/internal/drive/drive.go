// Package drive holds the one loop over a session's stages. It starts and ends each stage and each item of
// a batch, and at the end runs again the gates whose files have changed. A driver supplies only the work on an open stage.
package drive

import (
	"context"
	"errors"
	"sync"

	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
)

// mostOutages is how many items in a row may find no server before the rest are left for another run.
const mostOutages = 8

// ErrAbandoned is what Work returns to stop the run and leave its stage unended, so that a later run resumes it.
var ErrAbandoned = errors.New("the driver has left the stage")

// A Driver does the work of stages. Only Work is required.
type Driver struct {
	// Work makes attempts until the stage is no longer open, or returns the error that stopped it.
	Work func(ctx context.Context, stage *session.Stage) error
	// Starting is called before a stage, a batch or an item starts, and Ended after it has ended.
	Starting func(stage *session.Stage)
	Ended    func(stage *session.Stage, end journal.End)

	// Jobs is how many items of a batch are worked on at once. With more than one, the functions above must be safe for concurrent use.
	Jobs int
	// ItemEnded is told of each item, on one goroutine at a time. It is not told of one that is only being checked again.
	ItemEnded func(item workflow.Item, stage *session.Stage, end journal.End, total int)
}

// Run works the stages until all have passed or one has not.
func (d Driver) Run(ctx context.Context, run *session.Session) {
	for stage := run.Next(); stage != nil; stage = run.Next() {
		_, err := d.take(ctx, stage)
		if errors.Is(err, ErrAbandoned) {
			return
		}
	}
	for _, stage := range run.StagesToRecheck() {
		if ctx.Err() == nil {
			_, _ = d.take(ctx, stage) // The journal has the outcome.
		}
	}
}

// take starts a stage, has its work done, and ends it. It also returns the error that stopped the work.
func (d Driver) take(ctx context.Context, stage *session.Stage) (end journal.End, err error) {
	if d.Starting != nil {
		d.Starting(stage)
	}
	err = stage.Start(ctx)
	if err == nil && stage.Batch != nil {
		err = d.takeItems(ctx, stage)
	} else if err == nil && stage.Open() {
		err = d.Work(ctx, stage)
	}
	if errors.Is(err, ErrAbandoned) {
		return end, err
	}
	end = stage.End(ctx, err)
	if d.Ended != nil {
		d.Ended(stage, end)
	}
	return end, err
}

// A queue hands out the items of a batch, until one meets a failure that all the others would.
type queue struct {
	mu        sync.Mutex
	items     []workflow.Item
	outages   int
	abandoned error
}

func (q *queue) next() (item workflow.Item, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.items) == 0 {
		return item, false
	}
	item, q.items = q.items[0], q.items[1:]
	return item, true
}

// done takes the error that stopped an item's work, if any. It calls tell with the lock held.
func (q *queue) done(err error, tell func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.outages++
	if _, down := errors.AsType[*chat.TransientError](err); !down {
		q.outages = 0
	}
	if errors.Is(err, ErrAbandoned) {
		q.abandoned = err
	}
	if _, halts := errors.AsType[caller.HaltError](err); halts || q.outages >= mostOutages || q.abandoned != nil {
		q.items = nil
	}
	tell()
}

// takeItems works a batch's items. One that fails stops no other. The only error that it returns is [ErrAbandoned].
func (d Driver) takeItems(ctx context.Context, batch *session.Stage) error {
	q := &queue{items: batch.Items}
	work := func() {
		for item, ok := q.next(); ok && ctx.Err() == nil && batch.Err() == nil; item, ok = q.next() {
			var end journal.End
			var err error
			stage := batch.ItemStage(item)
			if stage != nil {
				end, err = d.take(ctx, stage)
			}
			q.done(err, func() {
				if d.ItemEnded != nil && !batch.IsRecheck() {
					d.ItemEnded(item, stage, end, len(batch.Items))
				}
			})
		}
	}
	var others sync.WaitGroup
	for range min(d.Jobs, len(batch.Items)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return q.abandoned
}
