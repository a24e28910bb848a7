// Package wasmhost runs checker modules and scripts in a sandbox. A guest has no files, network,
// environment or real clock, keeps nothing from one call to the next, and runs in a worker
// process that is killed when its time is up.
//
// A worker is the running program started again: importing this package is
// all that a program needs to do for that.
package wasmhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"sluice.example/sluice/wasmhost/internal/worker"
)

// Limits bound what a module may use. Sizes are in bytes. A zero takes its
// value from [DefaultLimits].
type Limits struct {
	CompileTime time.Duration
	// Output counts standard output and standard error together.
	Memory, Output, ModuleSize int
	TableEntries               int
}

// DefaultLimits leave a Go guest room to check a very large document.
func DefaultLimits() Limits {
	return Limits{CompileTime: time.Minute, Memory: 256 << 20, Output: 4 << 20, ModuleSize: 32 << 20, TableEntries: 1_000_000}
}

// defaultTimeout applies to a call that brings no timeout of its own.
const defaultTimeout = 10 * time.Second

// Options configure a [Host].
type Options struct {
	Limits Limits
	// CacheDir keeps compiled code and descriptions between runs. It holds
	// native code, so it must be the user's own, never a project's. If it is
	// empty, nothing is kept.
	CacheDir string
	// Workers is the most worker processes; the default is one a core, up to 4.
	Workers int
}

// A Host owns a pool of workers, which it starts as they are needed. It is
// safe for concurrent use.
type Host struct {
	// Log, if it is set before the first call, is given all that a guest writes to its standard error in each.
	Log func(module, text string)

	limits   Limits
	cacheDir string
	slots    chan struct{}

	mu     sync.Mutex
	idle   []*worker.Process
	closed bool
}

// New returns a host. It starts nothing yet.
func New(options Options) *Host {
	l, d := options.Limits, DefaultLimits()
	return &Host{
		cacheDir: options.CacheDir,
		slots:    make(chan struct{}, cmp.Or(options.Workers, min(runtime.GOMAXPROCS(0), 4))),
		limits: Limits{
			CompileTime: cmp.Or(l.CompileTime, d.CompileTime),
			Memory:      min(cmp.Or(l.Memory, d.Memory), 4<<30), Output: cmp.Or(l.Output, d.Output),
			ModuleSize: cmp.Or(l.ModuleSize, d.ModuleSize), TableEntries: cmp.Or(l.TableEntries, d.TableEntries),
		},
	}
}

// Close ends the workers; a busy one ends with its call.
func (h *Host) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.idle {
		p.Stop()
	}
	h.idle, h.closed = nil, true
}

// call runs one request, and returns the guest's output. The timeout starts once a worker has the module.
func (h *Host) call(ctx context.Context, guest worker.Guest, request []byte, timeout time.Duration, stderr io.Writer) ([]byte, error) {
	select {
	case h.slots <- struct{}{}:
		defer func() { <-h.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p, err := h.take()
	if err != nil {
		return nil, err
	}
	defer h.put(p)

	loading, cancel := withTimeout(ctx, h.limits.CompileTime, "compiling the module")
	defer cancel()
	if err := p.Load(loading, guest); err != nil {
		return nil, err
	}
	running, cancel := withTimeout(ctx, cmp.Or(timeout, defaultTimeout), "the guest")
	defer cancel()
	return p.Call(running, guest, request, stderr)
}

func withTimeout(ctx context.Context, timeout time.Duration, what string) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%s timed out after %v", what, timeout))
}

func (h *Host) take() (*worker.Process, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errors.New("the host is closed")
	}
	if last := len(h.idle) - 1; last >= 0 {
		p := h.idle[last]
		h.idle = h.idle[:last]
		return p, nil
	}
	return worker.Start(worker.Config{
		Memory: h.limits.Memory, Output: h.limits.Output, TableEntries: h.limits.TableEntries, CacheDir: h.cachePath("compiled"),
	})
}

func (h *Host) put(p *worker.Process) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed || p.Dead() {
		p.Stop()
	} else {
		h.idle = append(h.idle, p)
	}
}

func (h *Host) cachePath(name string) string {
	if h.cacheDir == "" {
		return ""
	}
	return filepath.Join(h.cacheDir, name)
}

// Compiles reports whether modules run as native code here. If not, they are interpreted, which is many times slower,
// and nothing is cached. That is so on processors other than amd64 and arm64, and where the system denies executable memory.
func Compiles() bool { return worker.Compiles() }
