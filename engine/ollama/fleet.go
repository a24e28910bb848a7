package ollama

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"sync"
	"time"

	"sluice.example/sluice/engine/chat"
)

// rest is how long a host that failed is passed over.
const rest = 30 * time.Second

// A Fleet spreads calls over hosts, and steers them round one that is down.
// The zero value is ready, and safe for concurrent use.
type Fleet struct {
	// OnDown, if set, hears of a host that the others stand in for.
	OnDown func(err error)

	mu    sync.Mutex
	hosts map[string]*standing
}

type standing struct {
	busy   int
	failed time.Time
}

// A spread is one model on each of several hosts. It serves one call at a time.
type spread struct {
	fleet     *Fleet
	models    []*Model
	abilities map[*Model]chat.Abilities
	last      *Model // Last is the host whose cache has our prompt.
}

// Open returns the model on whichever host is free. It makes no request.
func (f *Fleet) Open(hosts []*url.URL, options Options) (chat.Model, error) {
	s := &spread{fleet: f, abilities: map[*Model]chat.Abilities{}}
	for _, options.Host = range hosts {
		model, err := New(options)
		if err != nil {
			return nil, err
		} else if len(hosts) == 1 {
			return model, nil
		}
		s.models = append(s.models, model)
	}
	return s, nil
}

// of is called with f.mu held.
func (f *Fleet) of(m *Model) *standing {
	host := m.options.Host.String()
	if f.hosts == nil {
		f.hosts = map[string]*standing{}
	}
	if f.hosts[host] == nil {
		f.hosts[host] = &standing{}
	}
	return f.hosts[host]
}

func (f *Fleet) take(models []*Model, last *Model) *Model {
	f.mu.Lock()
	defer f.mu.Unlock()
	load := func(m *Model) int {
		load := 2 * f.of(m).busy
		if time.Since(f.of(m).failed) < rest {
			load += 1 << 20
		} else if m == last {
			load--
		}
		return load
	}
	model := slices.MinFunc(models, func(a, b *Model) int { return load(a) - load(b) })
	f.of(model).busy++
	return model
}

func (f *Fleet) release(m *Model, fault error, othersLeft bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	host := f.of(m)
	host.busy--
	if fault == nil {
		host.failed = time.Time{}
		return
	}
	if host.failed.IsZero() && othersLeft && f.OnDown != nil {
		f.OnDown(fault)
	}
	host.failed = time.Now()
}

// on tries each host at most once. A fault of the request itself is not taken to the next.
func (s *spread) on(ctx context.Context, call func(*Model) error) (err error) {
	for left := slices.Clone(s.models); len(left) > 0; {
		s.last = s.fleet.take(left, s.last)
		left = slices.DeleteFunc(left, func(m *Model) bool { return m == s.last })
		abilities, described := s.abilities[s.last]
		if !described {
			abilities, err = s.last.Describe(ctx)
		}
		described = described || err == nil
		if described {
			s.abilities[s.last], err = abilities, call(s.last)
		}
		if _, passing := errors.AsType[*chat.TransientError](err); described && !passing || ctx.Err() != nil {
			s.fleet.release(s.last, nil, false)
			return err
		}
		s.fleet.release(s.last, err, len(left) > 0)
	}
	return err
}

func (s *spread) Describe(ctx context.Context) (chat.Abilities, error) {
	err := s.on(ctx, func(*Model) error { return nil })
	return s.abilities[s.last], err
}

func (s *spread) Chat(ctx context.Context, request chat.Request) (reply chat.Reply, err error) {
	err = s.on(ctx, func(m *Model) (err error) {
		reply, err = m.Chat(ctx, request)
		return err
	})
	return reply, err
}
