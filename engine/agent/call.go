package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"sluice.example/sluice/engine/journal"
)

type describedModel struct {
	Model
	Abilities
	err error // kept, so that each of many questions does not wait on a server that is down
}

// A budget is what a run has used of its limits.
type budget struct {
	began  time.Time
	tokens atomic.Int64
}

// A haltError ends a batch, since each further item would meet it too.
type haltError struct{ error }

func (e haltError) Unwrap() error { return e.error }

func (a *Agent) used() *budget {
	if a.budget == nil {
		a.budget = &budget{began: time.Now()}
	}
	return a.budget
}

func (a *Agent) ladder() []string {
	if a.stage != nil && len(a.stage.Models) > 0 {
		return a.stage.Models
	} else if len(a.Names) > 0 {
		return a.Names
	}
	return []string{""}
}

// ModelName is that of the model which the next call goes to.
func (a *Agent) ModelName() string { return a.ladder()[a.rung] }

// climb hands the work to the next model, if there is one.
func (a *Agent) climb() bool {
	if a.rung+1 == len(a.ladder()) {
		return false
	}
	a.rung++
	a.Progress.Note(a.ladder()[a.rung-1] + " has stalled, so " + a.ModelName() + " takes over")
	return true
}

func (a *Agent) model(ctx context.Context) (*describedModel, error) {
	name := a.ModelName()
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
	key := digest(a.ModelName(), request.Messages, request.Tools, request.Variation)
	if recorded, ok := a.stage.Recall(key); ok {
		return reply, json.Unmarshal(recorded, &reply)
	}
	if limit := a.stage.Turns; limit > 0 && a.spent >= limit {
		return reply, fmt.Errorf("the limit of %d turns was reached; raise limits.turns, or run again to go on", limit)
	}
	a.spent++
	return a.send(ctx, a.stage.Attempt(), purpose, key, request)
}

// Ask makes a call for a checker. Calls must not overlap.
func (a *Agent) Ask(ctx context.Context, purpose string, request Request) (Reply, error) {
	return a.send(ctx, 0, purpose, "", request)
}

// Answer returns what [Agent.Answered] kept in the run's journal.
func (a *Agent) Answer(key string) (json.RawMessage, bool) {
	if a.stage == nil {
		return nil, false
	}
	return a.stage.Answer(key)
}

// Answered keeps a checker's verified answer, if there is a run.
func (a *Agent) Answered(key string, value json.RawMessage) error {
	if a.stage == nil {
		return nil
	}
	return a.stage.Answered(key, value)
}

func (a *Agent) send(ctx context.Context, attempt int, purpose, key string, request Request) (reply Reply, err error) {
	model, err := a.model(ctx)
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
		a.Progress.CallStarted(attempt, purpose)
		started := time.Now()
		var err error
		if reply, err = model.Chat(ctx, request); err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		a.used().tokens.Add(int64(reply.PromptTokens + reply.OutputTokens))
		a.Progress.CallEnded(reply, err)
		return cmp.Or(a.record(journal.Call{Purpose: purpose, Key: key, Took: time.Since(started)}, reply, err), err)
	})
	if _, down := errors.AsType[*PassingError](err); down && attempt == 0 {
		model.err = err
	}
	return reply, err
}

func (a *Agent) record(call journal.Call, reply Reply, fault error) (err error) {
	if a.stage == nil {
		return nil
	}
	call.Model, call.PromptTokens, call.OutputTokens = a.ModelName(), reply.PromptTokens, reply.OutputTokens
	if fault != nil {
		call.Error = fault.Error()
	} else if call.Reply, err = json.Marshal(reply); err != nil {
		return err
	}
	return a.stage.Called(call)
}
