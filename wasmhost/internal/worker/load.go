package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	pageSize      = 64 << 10
	compileMemory = 1 << 30
	// preparation is the version of what [prepare] does to a module, which the cache holds the result of.
	preparation = 2
)

// A program is a compiled module with a runtime of its own.
type program struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
	// exitShim is nil unless the module is a command that can be rewound.
	exitShim wazero.CompiledModule
}

// errUncached asks the parent for the bytes of a module or a script.
var errUncached = errors.New("the module is not in the cache")

// load takes a module from the cache if it is given no bytes.
func (s *server) load(ctx context.Context, digest string, wasm []byte, isInterpreter bool) (*program, error) {
	debug.SetGCPercent(400)
	defer debug.SetGCPercent(-1) // See [server.collect].
	loading, done := context.WithCancel(ctx)
	defer done()
	go limitHeap(loading, s.Memory+compileMemory)
	entry := cacheEntry{s.CacheDir, fmt.Sprintf("%s-%d-%d", digest, s.TableEntries, preparation), isInterpreter}
	if len(wasm) == 0 {
		return entry.load(ctx, s)
	}
	wasm, err := prepare(wasm, s.TableEntries, isInterpreter)
	if err != nil {
		return nil, err
	}
	dir := entry.scratchDir()
	defer os.RemoveAll(dir)
	g, err := s.compile(ctx, wasm, dir, isInterpreter)
	if _, isFileError := errors.AsType[*os.PathError](err); isFileError && dir != "" { // A full disk must not stop a check.
		return s.compile(ctx, wasm, "", isInterpreter)
	}
	if err == nil && dir != "" {
		_ = entry.commit(ctx, s, dir, wasm) // It may lose to another worker; the module is loaded either way.
	}
	return g, err
}

func (s *server) compile(ctx context.Context, wasm []byte, cacheDir string, isInterpreter bool) (*program, error) {
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(uint32(s.Memory / pageSize)).WithDebugInfoEnabled(false).
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesTailCall)
	if cacheDir != "" {
		if cache, err := wazero.NewCompilationCacheWithDir(cacheDir); err == nil {
			config = config.WithCompilationCache(cache)
		}
	}
	runtime := wazero.NewRuntimeWithConfig(ctx, config)
	module, err := runtime.CompileModule(experimental.WithCompilationWorkers(ctx, 2), wasm)
	if err != nil {
		return nil, fmt.Errorf("the module does not compile: %w", err)
	}
	p := &program{runtime: runtime, module: module}
	if err := s.offerWASI(ctx, runtime); err != nil {
		return nil, err
	} else if isInterpreter {
		return p, s.offerToInterpreter(ctx, runtime)
	}
	return p, p.linkCommand(ctx)
}

// heapSize returns the size of the Go objects, live or not.
func heapSize() int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// limitHeap ends the worker if it outgrows a limit before ctx ends: a small module can be costly to compile.
func limitHeap(ctx context.Context, limit int) {
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if heapSize() > limit {
			fmt.Fprintln(os.Stderr, "compiling the module takes more than", Size(compileMemory))
			os.Exit(1)
		}
	}
}

// Compiles reports whether wazero makes native code here.
// It falls back to its interpreter without a word, so this asks the value that it has compiled.
var Compiles = sync.OnceValue(func() bool {
	ctx := context.Background()
	runtime := wazero.NewRuntime(ctx)
	defer runtime.Close(ctx)
	module, err := runtime.CompileModule(ctx, []byte(wasmHeader))
	if err != nil {
		return false
	}
	engine := reflect.Indirect(reflect.ValueOf(module)).FieldByName("compiledEngine")
	return engine.IsValid() && !strings.Contains(fmt.Sprint(engine.Elem().Type()), "interpreter")
})
