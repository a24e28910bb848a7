package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/sys"
)

// An instance is a guest that has been started. After each call it goes back to a snapshot, which was taken before it saw any request.
type instance struct {
	world
	// A module uses command, and a script uses interpreter.
	command
	interpreter *quickJS

	server *server
	module api.Module
	memory memory
	// answer runs the guest until it has replied to its input.
	answer func() error
	// snapshot is nil until one is taken, and once the instance is not fit to go back to it.
	snapshot *snapshot
	rewinds  int
	// breach is the limit that it has broken.
	breach error
}

// A snapshot has all of an instance's state but its memory, which keeps its own.
type snapshot struct {
	world   world
	globals map[api.MutableGlobal]uint64
}

func (s *server) call(ctx context.Context, g *guest, request []byte) (_ []byte, err error) {
	i := g.waiting
	g.waiting, s.active = nil, i
	switch {
	case g.failure != nil:
		return nil, g.failure
	case i == nil:
		i = &instance{server: s, memory: memory{limit: s.Memory}}
		s.active, i.input = i, *bytes.NewBuffer(request)
		err = i.start(ctx, g)
	}
	if err == nil {
		i.input = *bytes.NewBuffer(request)
		err = i.answer()
	}
	if err == nil {
		return i.stdout, nil
	}
	if _, isThrown := errors.AsType[scriptError](err); !isThrown {
		i.snapshot = nil
	} else if i.snapshot == nil {
		g.failure = i.explain(err)
	}
	return nil, i.explain(err)
}

func (i *instance) start(ctx context.Context, g *guest) (err error) {
	name := commandName
	if g.script != nil {
		name = "" // Many scripts share one runtime.
	}
	i.module, err = g.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, &i.memory), g.module, i.config().WithName(name))
	if err != nil {
		return err
	} else if g.script != nil {
		return i.startScript(ctx, g.script)
	}
	return i.startCommand(ctx, g.program)
}

func (i *instance) explain(err error) error {
	exit, exited := errors.AsType[*sys.ExitError](err)
	_, isThrown := errors.AsType[scriptError](err)
	switch {
	case i.breach != nil:
		return i.breach
	case i.memory.size > i.memory.limit/2:
		return outOfMemory(i.memory.limit)
	case isThrown:
		return err
	case exited:
		return fmt.Errorf("the guest exited with status %d", exit.ExitCode())
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Errorf("the guest crashed: %.300s", cause)
}

func outOfMemory(limit int) error {
	return fmt.Errorf("the guest ran out of memory at the limit of %s", Size(limit))
}

// save takes the snapshot.
func (i *instance) save() {
	s := &snapshot{i.world, map[api.MutableGlobal]uint64{}}
	s.world.input, s.world.stdout = bytes.Buffer{}, slices.Clip(slices.Clone(i.stdout))
	for n := 0; ; n++ {
		global, ok := i.module.ExportedGlobal(globalName(n)).(api.MutableGlobal)
		if !ok {
			break
		}
		s.globals[global] = global.Get()
	}
	i.snapshot = s
	i.memory.keep(i.memory.size)
}

// rewind goes back to the snapshot, and reports whether it could.
func (i *instance) rewind() bool {
	const most = 2000 // wazero makes a stack a little longer each time that it is saved.
	if i.rewinds++; i.snapshot == nil || i.stack != nil && i.rewinds > most || !i.memory.restore(i.module.Memory()) {
		return false
	}
	i.world = i.snapshot.world
	for global, value := range i.snapshot.globals {
		global.Set(value)
	}
	return true
}

func (i *instance) close(ctx context.Context) {
	i.endCommand(ctx)
	if i.module != nil {
		_ = i.module.Close(ctx)
	}
	i.memory.release()
}
