package caller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/journal"
)

type server struct {
	replies       []error
	opened, calls atomic.Int64
	// busy, if it is set, holds each call until all of them have begun.
	busy *sync.WaitGroup
}

type connection struct {
	*server
	inUse atomic.Bool
}

func (s *server) open(string) (chat.Model, error) {
	s.opened.Add(1)
	return &connection{server: s}, nil
}

func (*connection) Describe(context.Context) (chat.Abilities, error) { return chat.Abilities{}, nil }

func (c *connection) Chat(context.Context, chat.Request) (chat.Reply, error) {
	if c.inUse.Swap(true) {
		return chat.Reply{}, errors.New("two calls share one model")
	}
	defer c.inUse.Store(false)
	if c.busy != nil {
		c.busy.Done()
		c.busy.Wait()
	}
	if n := int(c.calls.Add(1)); n <= len(c.replies) {
		return chat.Reply{}, c.replies[n-1]
	}
	return chat.Reply{OutputTokens: 10}, nil
}

type quiet struct{}

func (quiet) CallStarted(int, string)     {}
func (quiet) Token()                      {}
func (quiet) CallEnded(chat.Reply, error) {}

func TestWhichFailuresAreSentAgainAndWhichLast(t *testing.T) {
	busy := &chat.TransientError{Err: errors.New("busy"), Wait: time.Microsecond}
	for name, c := range map[string]struct {
		replies         []error
		attempt, tokens int
		// want has whether each of two sends works, and how many calls they made.
		want string
	}{
		"a busy server is tried again":          {replies: []error{busy}, attempt: 1, want: "true true 3"},
		"a fault of the request is not":         {replies: []error{chat.ErrTooLong}, attempt: 1, want: "false true 2"},
		"a writer tries a server that was down": {replies: []error{busy, busy}, attempt: 1, want: "false true 3"},
		"a judge does not wait for it twice":    {replies: []error{busy, busy}, want: "false false 2"},
		"a model that cannot load is left":      {replies: []error{chat.ErrUnavailable}, attempt: 1, want: "false false 1"},
		"spent tokens stop the next call":       {tokens: 10, attempt: 1, want: "true false 1"},
	} {
		s, recorded := &server{replies: c.replies}, int64(0)
		caller := &Caller{Open: s.open, Retries: 1, Budget: NewBudget(journal.Limits{Tokens: c.tokens})}
		call := Call{Attempt: c.attempt, Progress: quiet{}, Record: func(journal.Call) error {
			recorded++
			return nil
		}}
		_, first := caller.Send(t.Context(), call, chat.Request{})
		_, second := caller.Send(t.Context(), call, chat.Request{})
		if got := fmt.Sprint(first == nil, second == nil, s.calls.Load()); got != c.want || recorded != s.calls.Load() || s.opened.Load() != 1 {
			t.Errorf("%s: got %s, with %d recorded and %d opened", name, got, recorded, s.opened.Load())
		}
	}
}

func TestCallsAtOnceEachHaveAModel(t *testing.T) {
	const jobs = 4
	s := &server{busy: new(sync.WaitGroup)}
	caller := &Caller{Open: s.open, Budget: NewBudget(journal.Limits{})}
	for range 2 {
		var all sync.WaitGroup
		s.busy.Add(jobs)
		for range jobs {
			all.Go(func() {
				if _, err := caller.Send(t.Context(), Call{Progress: quiet{}}, chat.Request{}); err != nil {
					s.busy.Done()
					t.Error(err)
				}
			})
		}
		all.Wait()
	}
	if s.opened.Load() != jobs {
		t.Errorf("%d models were opened for %d jobs", s.opened.Load(), jobs)
	}
}
