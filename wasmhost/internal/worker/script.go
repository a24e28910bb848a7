package worker

import (
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// Prelude is the JavaScript that stands between a script and the host.
//
//go:embed prelude.js
var Prelude string

// A Script is a JavaScript module, with the part of a request that is the same for many documents.
// Its snapshot is taken once it has read that part.
type Script struct{ digest, name, source, setup string }

// NewScript returns a script whose errors call it by a name. The set-up is JSON.
func NewScript(name, source, setup string) *Script {
	s := &Script{name: name, source: source, setup: setup}
	s.digest = Digest(s.encode(""))
	return s
}

// encode puts the source last, since only that can hold a zero byte.
func (s *Script) encode(interpreter string) []byte {
	return []byte(strings.Join([]string{interpreter, s.name, s.setup, s.source}, "\x00"))
}

func decodeScript(data []byte) (interpreter string, _ *Script) {
	parts := strings.SplitN(string(data), "\x00", 4)
	return parts[0], &Script{name: parts[1], setup: parts[2], source: parts[3]}
}

// A scriptError is an exception that a script did not catch. It leaves the interpreter sound.
type scriptError struct{ error }

// quickJS drives the interpreter. Its values are addresses in its memory, and none is freed, since a rewind does that.
// Its first error sticks, and makes every later step do nothing.
type quickJS struct {
	*instance
	functions map[string]api.Function
	err       error
}

// offerToInterpreter gives a runtime the functions that QuickJS imports. It calls only two, since it is given no loader and no handlers.
func (s *server) offerToInterpreter(ctx context.Context, runtime wazero.Runtime) error {
	b := runtime.NewHostModuleBuilder("env")
	export(b, "host_get_timezone_offset", "ii", "i", returning(0))
	export(b, "host_interrupt", "", "i", returning(0))
	export(b, "host_module_normalize", "ii", "i", returning(0))
	export(b, "host_module_load", "ii", "i", returning(0))
	export(b, "host_promise_rejection", "iii", "", func(context.Context, []uint64) {})
	export(b, "host_call", "iiiii", "i", func(ctx context.Context, stack []uint64) {
		stack[0] = s.active.interpreter.serve(ctx, uint32(stack[0]), uint32(stack[1]), uint32(stack[4]))
	})
	_, err := b.Instantiate(ctx)
	return err
}

func (i *instance) startScript(ctx context.Context, script *Script) error {
	const asModule, stackSize = 1, 512 << 10 // The interpreter was built with a stack of 1 MiB.
	q := &quickJS{instance: i, functions: map[string]api.Function{}}
	i.interpreter = q
	q.call(ctx, "_initialize")
	q.call(ctx, "qjs_init")
	q.call(ctx, "qjs_set_max_stack_size", stackSize)
	host := func(name string) uint64 {
		return q.call(ctx, "qjs_new_host_function", q.put(ctx, name), uint64(len(name)), 1)
	}
	eval := func(name, source string, flags uint64) uint64 {
		return q.call(ctx, "qjs_eval", q.put(ctx, source), uint64(len(source)), q.put(ctx, name), flags)
	}
	step := q.apply(ctx, eval("sluice", Prelude, 0), q.text(ctx, script.name), host("reply"), host("log"), host("fail"))
	module := eval(script.name, script.source, asModule)
	if q.call(ctx, "qjs_is_exception", module) != 0 {
		module = q.call(ctx, "qjs_get_exception")
	}
	if q.apply(ctx, step, q.text(ctx, script.setup), module); q.err == nil {
		i.save()
	}
	i.answer = func() error {
		q.err = nil
		if q.apply(ctx, step, q.text(ctx, i.input.String())); q.err == nil && len(i.stdout) == 0 {
			return scriptError{errors.New(script.name + ": it waits for a promise that nothing will settle")}
		}
		return q.err
	}
	return q.err
}

// call runs one of the interpreter's own functions.
func (q *quickJS) call(ctx context.Context, name string, args ...uint64) uint64 {
	if q.err != nil {
		return 0
	} else if q.functions[name] == nil {
		q.functions[name] = q.module.ExportedFunction(name)
	}
	results, err := q.functions[name].Call(ctx, args...)
	if err != nil {
		q.err = err
	} else if len(results) > 0 {
		return uint64(uint32(results[0]))
	}
	return 0
}

// put returns the address of a copy of some bytes, with a zero after them.
func (q *quickJS) put(ctx context.Context, data string) uint64 {
	at := q.call(ctx, "wasm_malloc", uint64(len(data)+1))
	if buffer, ok := q.module.Memory().Read(uint32(at), uint32(len(data)+1)); ok && at != 0 {
		buffer[copy(buffer, data)] = 0
	} else if q.err == nil {
		q.err = outOfMemory(q.memory.limit)
	}
	return at
}

func (q *quickJS) text(ctx context.Context, text string) uint64 {
	return q.call(ctx, "qjs_new_string", q.put(ctx, text), uint64(len(text)))
}

// apply calls a JavaScript function, and then all that its promises wait for.
func (q *quickJS) apply(ctx context.Context, function uint64, args ...uint64) uint64 {
	var list []byte
	for _, arg := range args {
		list = binary.LittleEndian.AppendUint32(list, uint32(arg))
	}
	result := q.call(ctx, "qjs_call", function, function, uint64(len(args)), q.put(ctx, string(list)))
	for q.call(ctx, "qjs_is_job_pending") != 0 {
		q.call(ctx, "qjs_execute_pending_job")
	}
	return result
}

// serve answers the prelude's call of one of the host's functions, each of which takes a string.
func (q *quickJS) serve(ctx context.Context, name, nameSize, args uint32) (undefined uint64) {
	memory := q.module.Memory()
	value, _ := memory.ReadUint32Le(args)
	sizeAt := q.put(ctx, "size")
	textAt := q.call(ctx, "qjs_get_string_len", uint64(value), sizeAt)
	size, _ := memory.ReadUint32Le(uint32(sizeAt))
	undefined = q.call(ctx, "qjs_get_undefined")
	function, _ := memory.Read(name, nameSize)
	switch text, _ := memory.Read(uint32(textAt), size); {
	case q.err != nil:
	case textAt == 0:
		q.err = outOfMemory(q.memory.limit)
	case string(function) == "reply":
		_ = q.writeStdout(text)
	case string(function) == "log":
		_ = q.writeStderr(text)
	default:
		q.err = scriptError{errors.New(string(text))}
	}
	return undefined
}
