package worker

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

const (
	wasiName = wasi_snapshot_preview1.ModuleName
	// maxSleep spares a language runtime's own short waits.
	maxSleep = time.Second
	// epoch is the first second of 2022, at which every guest's clock starts.
	epoch = 1640995200
)

// These are WASI's error numbers.
const (
	success     = 0
	errNotSup   = 58
	errSeekPipe = 70
)

// A world is all that a guest can see or change outside itself. It is a plain value, so that a snapshot can hold a copy.
type world struct {
	input            bytes.Buffer
	stdout           []byte
	written          int
	now, slept, date time.Duration
	random           rand.ChaCha8
}

// config returns the settings that show an instance its world.
func (i *instance) config() wazero.ModuleConfig {
	i.random.Seed([32]byte{})
	return wazero.NewModuleConfig().WithStartFunctions().
		WithStdin(&i.input).WithStdout(writerFunc(i.writeStdout)).WithStderr(writerFunc(i.writeStderr)).
		WithNanotime(i.nanotime, 1).WithWalltime(i.walltime, 1).WithNanosleep(i.sleep).WithRandSource(&i.random)
}

// abort unwinds the guest, which an error from a writer would not.
func (i *instance) abort(format string, args ...any) {
	i.breach = fmt.Errorf(format, args...)
	panic(i.breach)
}

func (i *instance) spend(data []byte) {
	i.written += len(data)
	if i.written > i.server.Output {
		i.abort("the guest wrote more than the limit of %s of output", Size(i.server.Output))
	}
}

type writerFunc func([]byte) error

func (f writerFunc) Write(data []byte) (int, error) { return len(data), f(data) }

func (i *instance) writeStdout(data []byte) error {
	i.spend(data)
	i.stdout = append(i.stdout, data...)
	return nil
}

func (i *instance) writeStderr(data []byte) error {
	i.spend(data)
	return writeFrame(i.server.out, stderrFrame, data)
}

func (w *world) nanotime() int64 {
	w.now += time.Microsecond
	return int64(w.now)
}

func (w *world) walltime() (seconds int64, nanoseconds int32) {
	date := w.date
	w.date += time.Millisecond
	return epoch + int64(date/time.Second), int32(date % time.Second)
}

func (i *instance) sleep(nanoseconds int64) {
	span := min(max(time.Duration(nanoseconds), 0), 2*maxSleep)
	i.now, i.slept = i.now+span, i.slept+span
	if i.slept >= maxSleep {
		i.abort("the guest tried to sleep, and a checker has nothing to wait for")
	}
}

// signature returns the types that some letters stand for: i for i32, and I for i64.
func signature(letters string) (types []api.ValueType) {
	for _, letter := range letters {
		types = append(types, map[rune]api.ValueType{'i': api.ValueTypeI32, 'I': api.ValueTypeI64}[letter])
	}
	return types
}

func export(b wazero.HostModuleBuilder, name, params, results string, run api.GoFunc) {
	b.NewFunctionBuilder().WithGoFunction(run, signature(params), signature(results)).Export(name)
}

func returning(value uint64) api.GoFunc {
	return func(_ context.Context, stack []uint64) { stack[0] = value }
}

// offerWASI gives a runtime wazero's WASI, less the functions that would change a descriptor, since no snapshot holds those.
func (s *server) offerWASI(ctx context.Context, runtime wazero.Runtime) error {
	b := runtime.NewHostModuleBuilder(wasiName)
	wasi_snapshot_preview1.NewFunctionExporter().ExportFunctions(b)
	stock, err := b.Compile(ctx)
	if err != nil {
		return err
	}
	read := stock.ExportedFunctions()["fd_read"].GoFunction().(api.GoModuleFunction)
	export(b, "fd_close", "i", "i", returning(success))
	export(b, "fd_fdstat_set_flags", "ii", "i", returning(success))
	export(b, "fd_renumber", "ii", "i", returning(errNotSup))
	// A pipe has no offsets. A guest that is told so turns to fd_read and fd_write.
	export(b, "fd_pread", "iiiIi", "i", returning(errSeekPipe))
	export(b, "fd_pwrite", "iiiIi", "i", returning(errSeekPipe))
	b.NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(func(ctx context.Context, caller api.Module, stack []uint64) {
		s.active.mark(ctx)
		read.Call(ctx, cmp.Or(s.active.module, caller), stack) // Once the guest has started, the caller may be its shim.
	}), signature("iiii"), signature("i")).Export("fd_read")
	export(b, "proc_exit", "i", "", func(_ context.Context, stack []uint64) { s.active.exit(uint32(stack[0])) })
	_, err = b.Instantiate(ctx)
	return err
}
