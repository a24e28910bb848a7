// Package caller sends requests to models. It opens each model once, sends a request again after a
// transient failure, and stops when the run's time or tokens are spent.
//
// The writer and the judge each have their own [Models], and share only the [Budget].
package caller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/journal"
)

// A Budget is what a run has used of its limits. It is safe for concurrent use.
type Budget struct {
	began  time.Time
	tokens atomic.Int64
}

// NewBudget returns a budget whose time starts now.
func NewBudget() *Budget { return &Budget{began: time.Now()} }

// A HaltError reports a failure that every further call would meet too, such as a missing model or a spent budget.
type HaltError struct{ error }

func (e HaltError) Unwrap() error { return e.error }

// A Model is one that has been opened and described.
type Model struct {
	chat.Model
	chat.Abilities
	// err is kept so that each of many questions does not wait for a server that is down.
	err error
}

// Models holds the models that have been opened, by name. The zero value is ready. It is not safe for concurrent use.
type Models struct{ byName map[string]*Model }

// Progress is told of each try of a call.
type Progress interface {
	CallStarted(attempt int, purpose string)
	Token()
	CallEnded(reply chat.Reply, err error)
}

// A Caller makes calls, one at a time.
type Caller struct {
	// Open returns the model of a name, and makes no request.
	Open func(name string) (chat.Model, error)
	// Retries is how often a request is sent again after a [chat.TransientError].
	Retries  int
	Limits   journal.Limits
	Budget   *Budget
	Models   *Models
	Progress Progress
}

// A Call says where a request goes, what it is for, and where it is recorded.
type Call struct {
	Model, Purpose string
	// Key is what a resumed stage knows the reply by.
	Key string
	// Attempt is 0 for a checker's call.
	Attempt int
	// Record, if set, is given each try.
	Record func(journal.Call) error
}

// Model opens and describes a model the first time that it is named. Its error is a [HaltError].
func (c Caller) Model(ctx context.Context, name string) (*Model, error) {
	if m, ok := c.Models.byName[name]; ok {
		return m, m.err
	}
	m := &Model{}
	m.Model, m.err = c.Open(name)
	if m.err == nil {
		m.err = c.retry(ctx, func(int) (err error) {
			m.Abilities, err = m.Describe(ctx)
			return err
		})
	}
	if m.err != nil {
		m.err = HaltError{m.err}
	}
	if c.Models.byName == nil {
		c.Models.byName = map[string]*Model{}
	}
	if ctx.Err() == nil {
		c.Models.byName[name] = m
	}
	return m, m.err
}

// Send returns a model's reply to a request. Once a checker's call has used up its retries, further calls to that model fail at once.
func (c Caller) Send(ctx context.Context, call Call, request chat.Request) (reply chat.Reply, err error) {
	model, err := c.Model(ctx, call.Model)
	if err != nil {
		return reply, err
	}
	if limit := c.Limits.Time; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, c.Budget.began.Add(limit), HaltError{fmt.Errorf("the time limit of %v was reached; raise limits.time, or run again to go on", limit)})
		defer cancel()
	}
	request.OnToken = c.Progress.Token
	err = c.retry(ctx, func(retries int) (err error) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if limit := c.Limits.Tokens; limit > 0 && c.Budget.tokens.Load() >= int64(limit) {
			return HaltError{fmt.Errorf("the limit of %d tokens was reached; raise limits.tokens, or run again to go on", limit)}
		}
		if retries > 0 {
			request.Variation += 100 // The fault may lie in this very sample.
		}
		c.Progress.CallStarted(call.Attempt, call.Purpose)
		started := time.Now()
		reply, err = model.Chat(ctx, request)
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		c.Budget.tokens.Add(int64(reply.PromptTokens + reply.OutputTokens))
		c.Progress.CallEnded(reply, err)
		return cmp.Or(call.record(time.Since(started), reply, err), err)
	})
	if errors.Is(err, chat.ErrUnavailable) {
		err = HaltError{err}
		model.err = err
	} else if _, down := errors.AsType[*chat.TransientError](err); down && call.Attempt == 0 {
		model.err = err
	}
	return reply, err
}

// retry calls try again after a transient failure, waiting longer each time, and never after another kind.
func (c Caller) retry(ctx context.Context, try func(retries int) error) error {
	const firstWait, longestWait = 250 * time.Millisecond, 2 * time.Minute
	for retries := 0; ; retries++ {
		err := try(retries)
		fault, transient := errors.AsType[*chat.TransientError](err)
		if !transient {
			return err
		}
		if retries == c.Retries {
			return fmt.Errorf("%w (tried %d times)", err, retries+1)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(cmp.Or(fault.Wait, firstWait<<min(retries, 10)), longestWait)):
		}
	}
}

func (c Call) record(took time.Duration, reply chat.Reply, fault error) (err error) {
	if c.Record == nil {
		return nil
	}
	call := journal.Call{Model: c.Model, Purpose: c.Purpose, Key: c.Key, Took: took, PromptTokens: reply.PromptTokens, OutputTokens: reply.OutputTokens}
	if fault != nil {
		call.Error = fault.Error()
	} else {
		call.Reply, err = json.Marshal(reply)
	}
	if err != nil {
		return err
	}
	return c.Record(call)
}
