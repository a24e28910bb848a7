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

// cooldown is how long a host that failed is passed over.
const cooldown = 30 * time.Second

// A Fleet spreads calls over hosts, and steers them round one that is down.
// The zero value is ready, and safe for concurrent use.
type Fleet struct {
	// OnDown, if set, hears of a host that the others stand in for.
	OnDown func(err error)
	// OnProfile, if set, hears of each model's profile on each host, once. It never runs at the same time as OnDown.
	OnProfile func(name string, p Profile)

	// mu guards each host's load.
	mu sync.Mutex
	// loads has a *load by host, and profiles a *cachedProfile by host and model.
	loads, profiles sync.Map
}

// A load counts the calls that a host has in hand, and says when it last failed.
type load struct {
	busy   int
	failed time.Time
}

// A replica is a model on one host of a fleet.
type replica struct {
	*Model
	*load
}

// A balancer is one model on each of several hosts. It serves one call at a time.
type balancer struct {
	*Fleet
	replicas []replica
	last     replica // Its cache has our prompt.
}

// Open returns the model on whichever host is free. It makes no request.
// The options of one model must be the same in each call.
func (f *Fleet) Open(hosts []*url.URL, options Options) (chat.Model, error) {
	b := &balancer{Fleet: f}
	onSettled := func(p Profile) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.OnProfile != nil {
			f.OnProfile(options.Name, p)
		}
	}
	for _, options.Host = range hosts {
		model, err := New(options)
		if err != nil {
			return nil, err
		}
		cached, _ := f.profiles.LoadOrStore([2]string{options.Host.String(), options.Name}, &cachedProfile{onSettled: onSettled})
		if model.cached = cached.(*cachedProfile); len(hosts) == 1 {
			return model, nil
		}
		shared, _ := f.loads.LoadOrStore(options.Host.String(), &load{})
		b.replicas = append(b.replicas, replica{model, shared.(*load)})
	}
	return b, nil
}

// take chooses the least busy host that has not just failed.
func (b *balancer) take(replicas []replica) {
	b.mu.Lock()
	defer b.mu.Unlock()
	cost := func(r replica) int {
		if time.Since(r.failed) < cooldown {
			return 2*r.busy + 1<<20
		} else if r == b.last {
			return 2*r.busy - 1
		}
		return 2 * r.busy
	}
	b.last = slices.MinFunc(replicas, func(x, y replica) int { return cost(x) - cost(y) })
	b.last.busy++
}

func (b *balancer) release(fault error, othersLeft bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.last.busy--; fault == nil {
		b.last.failed = time.Time{}
		return
	}
	if b.last.failed.IsZero() && othersLeft && b.OnDown != nil {
		b.OnDown(fault)
	}
	b.last.failed = time.Now()
}

// onAny tries each host at most once. A fault of the request itself is not taken to the next.
// If all fail, the error is a transient one if there was any, so that the caller tries again.
func onAny[T any](ctx context.Context, b *balancer, call func(*Model) (T, error)) (result T, err error) {
	var transient error
	for left := slices.Clone(b.replicas); len(left) > 0; {
		b.take(left)
		left = slices.DeleteFunc(left, func(r replica) bool { return r == b.last })
		_, err = b.last.Profile(ctx)
		isHostFault := err != nil
		if err == nil {
			result, err = call(b.last.Model)
		}
		if _, ok := errors.AsType[*chat.TransientError](err); ok {
			transient, isHostFault = err, true
		}
		if !isHostFault && !errors.Is(err, chat.ErrUnavailable) || ctx.Err() != nil {
			b.release(nil, false)
			return result, err
		}
		b.release(err, len(left) > 0)
	}
	return result, cmp.Or(transient, err)
}

func (b *balancer) Describe(ctx context.Context) (chat.Abilities, error) {
	return onAny(ctx, b, func(m *Model) (chat.Abilities, error) { return m.Describe(ctx) })
}

func (b *balancer) Chat(ctx context.Context, request chat.Request) (chat.Reply, error) {
	return onAny(ctx, b, func(m *Model) (chat.Reply, error) { return m.Chat(ctx, request) })
}
