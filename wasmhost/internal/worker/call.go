package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/sys"
)

// maxSleep spares a language runtime's own short waits.
const maxSleep = time.Second

// A run is one instance's view of the world: a request, two outputs and a false clock.
type run struct {
	*server
	stdout  []byte
	written int
	now     time.Duration
	slept   time.Duration
	breach  error
}

// abort unwinds the guest, which an error from a writer would not.
func (r *run) abort(format string, args ...any) {
	r.breach = fmt.Errorf(format, args...)
	panic(r.breach)
}

func (r *run) spend(data []byte) {
	r.written += len(data)
	if r.written > r.Output {
		r.abort("the guest wrote more than the limit of %s of output", Size(r.Output))
	}
}

type writerFunc func([]byte) error

func (f writerFunc) Write(data []byte) (int, error) { return len(data), f(data) }

func (r *run) writeStdout(data []byte) error {
	r.spend(data)
	r.stdout = append(r.stdout, data...)
	return nil
}

func (r *run) writeStderr(data []byte) error {
	r.spend(data)
	return writeFrame(r.out, stderrFrame, data)
}

func (r *run) nanotime() int64 {
	r.now += time.Microsecond
	return int64(r.now)
}

func (r *run) sleep(nanoseconds int64) {
	span := min(max(time.Duration(nanoseconds), 0), 2*maxSleep)
	r.now, r.slept = r.now+span, r.slept+span
	if r.slept >= maxSleep {
		r.abort("the guest tried to sleep, and a checker has nothing to wait for")
	}
}

func (s *server) call(ctx context.Context, g *guest, request []byte) ([]byte, error) {
	// A collection would wait for ever on a guest that never yields, and stop
	// the goroutine that watches the parent. Let one start only when it must.
	debug.SetMemoryLimit(int64(s.Memory + compileMemory/4))
	defer debug.SetGCPercent(20) // The heap is mostly the untouched arena, so a small share is enough.
	debug.SetGCPercent(-1)

	r := &run{server: s}
	config := wazero.NewModuleConfig().WithName("").
		WithStdin(bytes.NewReader(request)).WithStdout(writerFunc(r.writeStdout)).WithStderr(writerFunc(r.writeStderr)).
		WithNanotime(r.nanotime, 1).WithNanosleep(r.sleep)
	instance, err := g.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, &s.memory), g.module, config)
	if err == nil {
		return r.stdout, instance.Close(ctx)
	}
	exit, exited := errors.AsType[*sys.ExitError](err)
	switch {
	case r.breach != nil:
		return nil, r.breach
	case s.memory.nearlyFull():
		return nil, fmt.Errorf("the guest ran out of memory at the limit of %s", Size(s.Memory))
	case exited:
		return nil, fmt.Errorf("the guest exited with status %d", exit.ExitCode())
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return nil, fmt.Errorf("the guest crashed: %.300s", strings.TrimPrefix(cause, "module[] function[_start] failed: "))
}

// An arena is the one linear memory that every instance uses in turn. The
// system commits only the pages that are touched.
type arena struct {
	limit  int
	buffer []byte
	used   int
}

// Allocate implements [experimental.MemoryAllocator].
func (a *arena) Allocate(_, _ uint64) experimental.LinearMemory {
	if a.buffer == nil {
		a.buffer = make([]byte, a.limit)
	}
	return a
}

// Reallocate implements [experimental.LinearMemory].
func (a *arena) Reallocate(size uint64) []byte {
	if size > uint64(a.limit) {
		return nil
	}
	a.used = max(a.used, int(size))
	return a.buffer[:size:size]
}

// Free implements [experimental.LinearMemory]; wipe does the work, after the reply is sent.
func (a *arena) Free() {}

// wipe leaves nothing of one call for the next.
func (a *arena) wipe() {
	clear(a.buffer[:a.used])
	a.used = 0
}

func (a *arena) nearlyFull() bool { return a.used > a.limit/2 }
