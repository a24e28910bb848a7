package backend

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"sync"
	"time"

	"sluice.example/sluice/engine/internal/chat"
)

// rest is how long a host that failed is passed over.
const rest = 30 * time.Second

// A Fleet spreads calls over hosts, and steers them round one that is down.
// The zero value is ready, and safe for concurrent use.
type Fleet struct {
	// OnDown, if set, hears of a host that the others stand in for.
	OnDown func(err error)
	// OnProfile, if set, hears of each model's profile on each host, when it is settled. Its calls do not overlap with those of OnDown.
	OnProfile func(name string, p Profile)

	mu    sync.Mutex
	hosts map[string]*standing
	// profiles is keyed by a host and a model's name.
	profiles map[[2]string]*known
}

type standing struct {
	busy   int
	failed time.Time
}

// A spread is one model on each of several hosts. It serves one call at a time.
type spread struct {
	fleet  *Fleet
	models []*Model
	last   *Model // Last is the host whose cache has our prompt.
}

// Open returns the model on whichever host is free. It makes no request. The options of one model must be the same in each call.
func (f *Fleet) Open(hosts []*url.URL, options Options) (chat.Model, error) {
	s := &spread{fleet: f}
	for _, options.Host = range hosts {
		model, err := New(options)
		if err != nil {
			return nil, err
		}
		model.known = f.known(options)
		if len(hosts) == 1 {
			return model, nil
		}
		s.models = append(s.models, model)
	}
	return s, nil
}

func (f *Fleet) known(o Options) *known {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := [2]string{o.Host.String(), o.Name}
	if f.profiles == nil {
		f.profiles = map[[2]string]*known{}
	}
	if f.profiles[key] == nil {
		f.profiles[key] = &known{onSettled: func(p Profile) {
			f.mu.Lock()
			defer f.mu.Unlock()
			if f.OnProfile != nil {
				f.OnProfile(o.Name, p)
			}
		}}
	}
	return f.profiles[key]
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
// If all fail, the error is a transient one if there was any, so that the caller tries again.
func (s *spread) on(ctx context.Context, call func(*Model) error) (err error) {
	var transient error
	for left := slices.Clone(s.models); len(left) > 0; {
		s.last = s.fleet.take(left, s.last)
		left = slices.DeleteFunc(left, func(m *Model) bool { return m == s.last })
		_, err = s.last.Profile(ctx)
		isHosts := err != nil
		if err == nil {
			err = call(s.last)
		}
		if _, ok := errors.AsType[*chat.TransientError](err); ok {
			transient, isHosts = err, true
		}
		if !isHosts && !errors.Is(err, chat.ErrUnavailable) || ctx.Err() != nil {
			s.fleet.release(s.last, nil, false)
			return err
		}
		s.fleet.release(s.last, err, len(left) > 0)
	}
	return cmp.Or(transient, err)
}

func (s *spread) Describe(ctx context.Context) (abilities chat.Abilities, err error) {
	err = s.on(ctx, func(m *Model) (err error) {
		abilities, err = m.Describe(ctx)
		return err
	})
	return abilities, err
}

func (s *spread) Chat(ctx context.Context, request chat.Request) (reply chat.Reply, err error) {
	err = s.on(ctx, func(m *Model) (err error) {
		reply, err = m.Chat(ctx, request)
		return err
	})
	return reply, err
}
