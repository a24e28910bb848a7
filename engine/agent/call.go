package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/journal"
)

type describedModel struct {
	Model
	Abilities
	err error // kept, so that each of many questions does not wait on a server that is down
}

// A run is what an agent shares with the workers of its batches.
type run struct {
	// began and tokens are what has been used of the limits.
	began  time.Time
	tokens atomic.Int64
	// workers maps the stage of each item in hand to the agent that has it.
	workers sync.Map
	// judging is held by the checker that has the judge, outside a batch.
	judging sync.Mutex
}

// starting guards the making of each agent's run, which any of several checkers may be the first to need.
var starting sync.Mutex

// A haltError ends a batch, since each further item would meet it too.
type haltError struct{ error }

func (e haltError) Unwrap() error { return e.error }

func (a *Agent) used() *run {
	starting.Lock()
	defer starting.Unlock()
	if a.run == nil {
		a.run = &run{began: time.Now()}
	}
	return a.run
}

func (a *Agent) ladder() []string {
	if a.stage != nil && len(a.stage.Models) > 0 {
		return a.stage.Models
	} else if len(a.Names) > 0 {
		return a.Names
	}
	return []string{""}
}

// writerName is that of the model which has the stage's work.
func (a *Agent) writerName() string { return a.ladder()[a.rung] }

// climb hands the work to the next model, if there is one.
func (a *Agent) climb() bool {
	if a.rung+1 == len(a.ladder()) {
		return false
	}
	a.rung++
	a.Progress.Note(a.ladder()[a.rung-1] + " has stalled, so " + a.writerName() + " takes over")
	return true
}

func (a *Agent) model(ctx context.Context, name string) (*describedModel, error) {
	if m, ok := a.models[name]; ok {
		return m, m.err
	}
	if a.models == nil {
		a.models = map[string]*describedModel{}
	}
	m := &describedModel{}
	if m.Model, m.err = a.Open(name); m.err == nil {
		m.err = a.retry(ctx, func(int) (err error) {
			m.Abilities, err = m.Describe(ctx)
			return err
		})
	}
	if m.err != nil {
		m.err = haltError{m.err}
	}
	if ctx.Err() == nil {
		a.models[name] = m
	}
	return m, m.err
}

// retry tries again after a passing fault, and never after another.
func (a *Agent) retry(ctx context.Context, try func(retries int) error) error {
	const firstWait, longestWait = 250 * time.Millisecond, 2 * time.Minute
	for retries := 0; ; retries++ {
		err := try(retries)
		fault, passing := errors.AsType[*PassingError](err)
		if !passing {
			return err
		} else if retries == a.Retries {
			return fmt.Errorf("%w (tried %d times)", err, retries+1)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(cmp.Or(fault.Wait, firstWait<<min(retries, 10)), longestWait)):
		}
	}
}

// write makes one of the stage's own calls, unless the journal has its reply from before an interruption.
func (a *Agent) write(ctx context.Context, purpose string, request Request) (reply Reply, err error) {
	request.Variation += 10 * a.stage.Defeats()
	// The format is left out: it lists the files on disk, which a resumed stage finds further on.
	key := digest(a.writerName(), request.Messages, request.Tools, request.Variation)
	if recorded, ok := a.stage.Recall(key); ok {
		return reply, json.Unmarshal(recorded, &reply)
	}
	if limit := a.stage.Turns; limit > 0 && a.spent >= limit {
		return reply, fmt.Errorf("the limit of %d turns was reached; raise limits.turns, or run again to go on", limit)
	}
	a.spent++
	return a.send(ctx, errand{a.writerName(), purpose, key, a.stage.Attempt(), a.stage}, request)
}

// An errand says where a call goes, what it is for, and where it is recorded.
type errand struct {
	model, purpose string
	// key is what a resumed stage knows the reply by, and attempt is 0 for a checker's call.
	key     string
	attempt int
	// stage is nil outside a run.
	stage *engine.Stage
}

func (a *Agent) send(ctx context.Context, e errand, request Request) (reply Reply, err error) {
	model, err := a.model(ctx, e.model)
	if err != nil {
		return reply, err
	}
	if limit := a.Limits.Time; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, a.used().began.Add(limit), haltError{fmt.Errorf("the time limit of %v was reached; raise limits.time, or run again to go on", limit)})
		defer cancel()
	}
	request.OnToken = a.Progress.Token
	err = a.retry(ctx, func(retries int) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if limit := a.Limits.Tokens; limit > 0 && a.used().tokens.Load() >= int64(limit) {
			return haltError{fmt.Errorf("the limit of %d tokens was reached; raise limits.tokens, or run again to go on", limit)}
		}
		if retries > 0 {
			request.Variation += 100 // the fault may lie in this very sample
		}
		a.Progress.CallStarted(e.attempt, e.purpose)
		started := time.Now()
		var err error
		if reply, err = model.Chat(ctx, request); err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		a.used().tokens.Add(int64(reply.PromptTokens + reply.OutputTokens))
		a.Progress.CallEnded(reply, err)
		return cmp.Or(e.record(time.Since(started), reply, err), err)
	})
	if _, down := errors.AsType[*PassingError](err); down && e.attempt == 0 {
		model.err = err
	}
	return reply, err
}

func (e errand) record(took time.Duration, reply Reply, fault error) (err error) {
	if e.stage == nil {
		return nil
	}
	call := journal.Call{Model: e.model, Purpose: e.purpose, Key: e.key, Took: took, PromptTokens: reply.PromptTokens, OutputTokens: reply.OutputTokens}
	if fault != nil {
		call.Error = fault.Error()
	} else if call.Reply, err = json.Marshal(reply); err != nil {
		return err
	}
	return e.stage.Called(call)
}
