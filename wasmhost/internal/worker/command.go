package worker

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/sys"
)

// A command is a guest that reads its request and exits. To be rewound, it runs as a coroutine:
// its stack is saved at its first read, and at its exit it waits for the next request and goes back there.
// Starting a guest takes most of a call, and an entry point for each request would not help modules that are already built.
type command struct {
	// yield is nil unless it is to be rewound.
	yield func(error) bool
	stop  func()
	stack experimental.Snapshot
	shim  api.Module
}

const (
	commandName = "guest"
	shimName    = "sluice"

	// readShim stands between a guest and fd_read. Going back to a saved stack uses that up,
	// so the shim then calls fd_read again, which saves another.
	//
	//	(func (export "fd_read") (param i32 i32 i32 i32) (result i32) (local $errno i32)
	//	  (loop (br_if 0 (i32.eq (local.tee $errno (call $fd_read ...)) (i32.const -1))))
	//	  (local.get $errno))
	readShim = wasmHeader + "\x01\x09\x01\x60\x04\x7f\x7f\x7f\x7f\x01\x7f" + "\x02\x22\x01\x16" + wasiName + "\x07fd_read\x00\x00" +
		"\x03\x02\x01\x00" + "\x07\x0b\x01\x07fd_read\x00\x01" +
		"\x0a\x1c\x01\x1a\x01\x01\x7f\x03\x40\x20\x00\x20\x01\x20\x02\x20\x03\x10\x00\x22\x04\x41\x7f\x46\x0d\x00\x0b\x20\x04\x0b"
	readAgain = math.MaxUint32

	// exitShim makes a guest that returns exit, since a stack can be gone back to only from within its own call.
	//
	//	(func (export "_start") (call $guest._start) (call $proc_exit (i32.const 0)))
	exitShim = wasmHeader + "\x01\x08\x02\x60\x00\x00\x60\x01\x7f\x00" +
		"\x02\x33\x02\x05" + commandName + "\x06_start\x00\x00\x16" + wasiName + "\x09proc_exit\x00\x01" +
		"\x03\x02\x01\x00" + "\x07\x0a\x01\x06_start\x00\x02" + "\x0a\x0a\x01\x08\x00\x10\x00\x41\x00\x10\x01\x0b"
)

// linkCommand adds the shims, if [prepare] has found that the module can be rewound.
func (p *program) linkCommand(ctx context.Context) error {
	start := p.module.ExportedFunctions()["_start"]
	if start == nil {
		return errors.New("the module exports no _start; build it as a WASI command")
	}
	usesShim := slices.ContainsFunc(p.module.ImportedFunctions(), func(f api.FunctionDefinition) bool {
		from, _, _ := f.Import()
		return from == shimName
	})
	if !usesShim {
		return nil
	}
	_, err := p.runtime.InstantiateWithConfig(ctx, []byte(readShim), wazero.NewModuleConfig().WithName(shimName))
	if err == nil && len(start.ResultTypes()) == 0 {
		p.exitShim, err = p.runtime.CompileModule(ctx, []byte(exitShim))
	}
	return err
}

func (i *instance) startCommand(ctx context.Context, p *program) (err error) {
	run := func(ctx context.Context, module api.Module) error {
		_, err := module.ExportedFunction("_start").Call(ctx)
		if exit, ok := errors.AsType[*sys.ExitError](err); ok && exit.ExitCode() == 0 {
			return nil
		}
		return err
	}
	if p.exitShim == nil {
		i.answer = func() error { return run(ctx, i.module) }
		return nil
	}
	i.shim, err = p.runtime.InstantiateModule(ctx, p.exitShim, wazero.NewModuleConfig().WithName("").WithStartFunctions())
	next, stop := iter.Pull(func(yield func(error) bool) {
		i.yield = yield
		yield(run(experimental.WithSnapshotter(ctx), i.shim))
	})
	i.stop, i.answer = stop, func() error {
		err, _ := next()
		return err
	}
	return err
}

// mark comes before each read. At the first, the guest has done all that it can without a request.
func (i *instance) mark(ctx context.Context) {
	if i.yield == nil || i.stack != nil {
		return
	}
	if i.stack = experimental.GetSnapshotter(ctx).Snapshot(); i.snapshot == nil {
		i.save()
	}
}

// exit is proc_exit. It does not return.
func (i *instance) exit(status uint32) {
	if stack := i.stack; status == 0 && stack != nil && i.yield(nil) {
		i.stack = nil
		stack.Restore([]uint64{readAgain})
	}
	panic(sys.NewExitError(status))
}

func (i *instance) endCommand(ctx context.Context) {
	if i.stop != nil {
		i.stop()
	}
	if i.shim != nil {
		_ = i.shim.Close(ctx)
	}
}
