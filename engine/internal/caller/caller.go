// Package caller sends requests to models. It opens each model once, sends a request again after a
// transient failure, and stops when the run's time or tokens are spent.
//
// The writer and the judge each have their own [Caller], and share only the [Budget].
package caller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/journal"
)

// A Budget is a run's limits, and what it has used of them. Its time starts at the first call. It is safe for concurrent use.
type Budget struct {
	journal.Limits
	began  func() time.Time
	tokens atomic.Int64
}

// NewBudget returns a budget of which nothing is spent.
func NewBudget(limits journal.Limits) *Budget {
	return &Budget{Limits: limits, began: sync.OnceValue(time.Now)}
}

// A HaltError reports a failure that every further call would meet too, such as a missing model or a spent budget.
type HaltError struct{ Err error }

func (e HaltError) Error() string { return e.Err.Error() }

func (e HaltError) Unwrap() error { return e.Err }

// Progress is told of each try of a call.
type Progress interface {
	// CallStarted says what a model call is for, as in "write Usage". A checker's call has the attempt 0.
	CallStarted(attempt int, purpose string)
	// Token is called as each piece of a reply arrives.
	Token()
	CallEnded(reply chat.Reply, err error)
}

// A Caller makes calls. It is safe for concurrent use: a model serves one call at a time, so it opens as many as are busy at once.
type Caller struct {
	// Open returns the model of a name, and makes no request.
	Open func(name string) (chat.Model, error)
	// Retries is how often a request is sent again after a [chat.TransientError].
	Retries int
	Budget  *Budget

	mu    sync.Mutex
	pools map[string]*pool
}

// A pool has the idle models of one name.
type pool struct {
	idle []model
	// err is kept so that each of many questions does not wait for a server that is down.
	err error
}

type model struct {
	chat.Model
	chat.Abilities
}

// A Call says where a request goes, what it is for, and where it is recorded.
type Call struct {
	Model string
	// Purpose is a verb and its object, such as "write Usage".
	Purpose string
	// Key is what a resumed stage knows the reply by.
	Key string
	// Attempt is 0 for a checker's call.
	Attempt int
	// Record, if set, is given each try.
	Record   func(journal.Call) error
	Progress Progress
}

// Describe returns what a model can do. Its error is a [HaltError].
func (c *Caller) Describe(ctx context.Context, name string) (chat.Abilities, error) {
	m, err := c.take(ctx, name)
	if err == nil {
		c.release(name, m, nil)
	}
	return m.Abilities, err
}

// take returns an idle model, or else opens and describes one.
func (c *Caller) take(ctx context.Context, name string) (m model, err error) {
	c.withPool(name, func(p *pool) {
		if err = p.err; err == nil && len(p.idle) > 0 {
			m, p.idle = p.idle[len(p.idle)-1], p.idle[:len(p.idle)-1]
		}
	})
	if err != nil || m.Model != nil {
		return m, err
	}
	if m.Model, err = c.Open(name); err == nil {
		err = c.retry(ctx, func(int) (err error) {
			m.Abilities, err = m.Describe(ctx)
			return err
		})
	}
	if err == nil {
		return m, nil
	} else if ctx.Err() == nil {
		c.release(name, m, HaltError{err})
	}
	return m, HaltError{err}
}

// release puts a model back. After a fault, every later call to a model of its name fails with that.
func (c *Caller) release(name string, m model, fault error) {
	c.withPool(name, func(p *pool) { p.idle, p.err = append(p.idle, m), cmp.Or(p.err, fault) })
}

func (c *Caller) withPool(name string, use func(*pool)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pools == nil {
		c.pools = map[string]*pool{}
	}
	c.pools[name] = cmp.Or(c.pools[name], new(pool))
	use(c.pools[name])
}

// Send returns a model's reply to a request. Once a checker's call has used up its retries, further calls to that model fail at once.
func (c *Caller) Send(ctx context.Context, call Call, request chat.Request) (reply chat.Reply, err error) {
	m, err := c.take(ctx, call.Model)
	if err != nil {
		return reply, err
	}
	if limit := c.Budget.Time; limit > 0 {
		var cancel context.CancelFunc
		late := fmt.Errorf("the time limit of %v was reached; raise limits.time, or run again to go on", limit)
		ctx, cancel = context.WithDeadlineCause(ctx, c.Budget.began().Add(limit), HaltError{late})
		defer cancel()
	}
	request.OnToken = call.Progress.Token
	request.Purpose, _, _ = strings.Cut(call.Purpose, " ")
	err = c.retry(ctx, func(retries int) (err error) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if limit := c.Budget.Tokens; limit > 0 && c.Budget.tokens.Load() >= int64(limit) {
			return HaltError{fmt.Errorf("the limit of %d tokens was reached; raise limits.tokens, or run again to go on", limit)}
		}
		if retries > 0 {
			request.Variation += 100 // The fault may lie in this very sample.
		}
		call.Progress.CallStarted(call.Attempt, call.Purpose)
		started := time.Now()
		reply, err = m.Chat(ctx, request)
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		c.Budget.tokens.Add(int64(reply.PromptTokens + reply.OutputTokens))
		call.Progress.CallEnded(reply, err)
		return cmp.Or(call.record(time.Since(started), reply, err), err)
	})
	var lasting error
	if errors.Is(err, chat.ErrUnavailable) {
		err = HaltError{err}
		lasting = err
	} else if _, down := errors.AsType[*chat.TransientError](err); down && call.Attempt == 0 {
		lasting = err
	}
	c.release(call.Model, m, lasting)
	return reply, err
}

// retry calls try again after a transient failure, waiting longer each time, and never after another kind.
func (c *Caller) retry(ctx context.Context, try func(retries int) error) error {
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
	call := journal.Call{
		Model: c.Model, Purpose: c.Purpose, Key: c.Key, Took: took, PromptTokens: reply.PromptTokens, OutputTokens: reply.OutputTokens,
	}
	if fault != nil {
		call.Error = fault.Error()
	} else if call.Reply, err = json.Marshal(reply); err != nil {
		return err
	}
	return c.Record(call)
}
