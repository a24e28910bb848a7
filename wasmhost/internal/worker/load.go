package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

const (
	pageSize      = 64 << 10
	compileMemory = 1 << 30
)

// A guest is a compiled module with a runtime of its own.
type guest struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

// errUncached asks the parent for a module's bytes.
var errUncached = errors.New("the module is not in the cache")

// load takes a module from the cache if it is given no bytes.
func (s *server) load(ctx context.Context, digest string, wasm []byte) (*guest, error) {
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(int64(s.Memory + compileMemory/2))
	defer limitHeap(s.Memory + compileMemory)()
	entry := cacheEntry{s.CacheDir, fmt.Sprintf("%s-%d", digest, s.TableEntries)}
	if len(wasm) == 0 {
		return entry.load(ctx, s)
	}
	wasm, err := prepare(wasm, s.TableEntries)
	if err != nil {
		return nil, err
	}
	dir := entry.draft()
	defer os.RemoveAll(dir)
	g, err := s.compile(ctx, wasm, dir)
	if err != nil && dir != "" && isFileError(err) { // A full disk must not stop a check.
		return s.compile(ctx, wasm, "")
	}
	if err == nil && dir != "" {
		_ = entry.commit(ctx, s, dir, wasm) // It may lose to another worker; the module is loaded either way.
	}
	return g, err
}

func isFileError(err error) bool {
	_, ok := errors.AsType[*os.PathError](err)
	return ok
}

func (s *server) compile(ctx context.Context, wasm []byte, cacheDir string) (*guest, error) {
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(uint32(s.Memory / pageSize)).WithDebugInfoEnabled(false)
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
	for _, imported := range module.ImportedFunctions() {
		if from, name, _ := imported.Import(); from != wasi_snapshot_preview1.ModuleName {
			return nil, fmt.Errorf("the module imports %.80s.%.80s, and a guest may import only WASI preview 1", from, name)
		}
	}
	if module.ExportedFunctions()["_start"] == nil {
		return nil, errors.New("the module exports no _start; build it as a WASI command")
	}
	_, err = wasi_snapshot_preview1.Instantiate(ctx, runtime)
	return &guest{runtime, module}, err
}

// limitHeap ends the worker if it outgrows limit before stop is called: a
// small module can be costly to compile.
func limitHeap(limit int) (stop func()) {
	ticker, done := time.NewTicker(20*time.Millisecond), make(chan struct{})
	go func() {
		defer ticker.Stop()
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			metrics.Read(heap)
			if heap[0].Value.Uint64() > uint64(limit) {
				fmt.Fprintln(os.Stderr, "compiling the module takes more than", Size(compileMemory))
				os.Exit(1)
			}
		}
	}()
	return func() { close(done) }
}
