package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"sluice.example/sluice/cmd/sluice/internal/bundled"
	"sluice.example/sluice/engine/config"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/suggest"
	"sluice.example/sluice/wasmhost"
	"sluice.example/sluice/wasmhost/store"
)

const stdName = "std"

// stdVersion stands for the built-in module in a rule's digest, so that an upgrade of Sluice leaves passed stages passed,
// as it does for expressions. It is the module's digest in the first release, whose journals hold it.
const stdVersion = "aa81dfd2dbf95e05722de0e56b5df429b161ccd580d086625c31890bf7a8db85"

// modules finds a project's wasm modules by name, and loads each once, when a rule first names it.
type modules struct {
	settings *config.Config
	host     *wasmhost.Host
	store    store.Store
	lock     func() (store.Lock, error)
	loaded   map[string]loadedModule
}

type loadedModule struct {
	*wasmhost.Module
	err error
}

func cacheDir() string { return userDir("XDG_CACHE_HOME", os.UserCacheDir) }

func newModules(settings *config.Config) *modules {
	s := settings.Sandbox
	host := wasmhost.New(wasmhost.Options{CacheDir: cacheDir(), Workers: s.Workers, Limits: wasmhost.Limits{
		CompileTime: s.CompileTime, Memory: int(s.Memory), Output: int(s.Output), ModuleSize: int(s.ModuleSize), TableEntries: s.TableEntries,
	}})
	m := &modules{settings: settings, host: host, loaded: map[string]loadedModule{}}
	m.store = store.Store{Base: settings.Dir, MaxSize: cmp.Or(int(s.ModuleSize), wasmhost.DefaultLimits().ModuleSize)}
	if dir := cacheDir(); dir != "" {
		m.store.Dir = filepath.Join(dir, "modules")
	}
	m.lock = sync.OnceValues(m.readLock)
	return m
}

func (m *modules) lockFile() string { return filepath.Join(m.settings.Dir, store.LockName) }

func (m *modules) readLock() (store.Lock, error) {
	data, err := os.ReadFile(m.lockFile())
	if errors.Is(err, fs.ErrNotExist) {
		return store.Lock{}, nil
	} else if err != nil {
		return nil, err
	}
	text, err := facts.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", store.LockName, err)
	}
	return store.ParseLock(text)
}

// checker fails on what the user got wrong. A module that misbehaves makes only its own rule incomplete.
func (m *modules) checker(ctx context.Context, spec rules.Spec) (api.Checker, error) {
	module, name, err := m.find(ctx, spec.Wasm, spec.Timeout)
	if err != nil {
		return api.Checker{}, err
	} else if module.err == nil {
		checker, err := module.Checker(name, spec.Args)
		if strings.HasPrefix(spec.Wasm, stdName+"/") {
			checker.Version = stdVersion
		}
		return checker, err
	}
	return api.Checker{Check: func(context.Context, *api.Pass) ([]api.Finding, error) { return nil, module.err }}, nil
}

// find loads the module of MODULE/NAME, and returns NAME.
func (m *modules) find(ctx context.Context, reference string, timeout time.Duration) (loadedModule, string, error) {
	name, entry, ok := strings.Cut(reference, "/")
	if !ok || strings.HasSuffix(entry, ".wasm") {
		return loadedModule{}, "", fmt.Errorf("%q is not MODULE/NAME, such as \"std/repetition\"; name a module's file under [modules]", reference)
	}
	module, ok := m.loaded[name]
	if ok {
		return module, entry, nil
	}
	wasm, err := m.read(name)
	if err == nil {
		module.Module, err = m.host.Load(ctx, wasm, timeout)
	} else if !errors.Is(err, store.ErrTooLarge) {
		return module, "", err
	}
	if err != nil {
		module.err = fmt.Errorf("module %s: %w", name, err)
	}
	m.loaded[name] = module
	return module, entry, nil
}

// read never uses the network.
func (m *modules) read(name string) ([]byte, error) {
	if _, redefined := m.settings.Modules[name]; name == stdName && !redefined {
		return bundled.Std()
	}
	pin, err := m.pin(name)
	if err != nil {
		return nil, err
	}
	if pin.SHA256 == "" {
		wasm, err := m.store.Fetch(context.Background(), pin.Source)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("module %s: %s does not exist; build it with `sluice mod build`, or correct the path under [modules]", name, pin.Source)
		}
		return wasm, err
	}
	wasm, err := m.store.Read(pin)
	return wasm, withCure(name, err)
}

// pin has no digest for a file that is not pinned, which is used as it stands.
func (m *modules) pin(name string) (store.Pin, error) {
	source, ok := m.settings.Modules[name]
	if !ok {
		return store.Pin{}, fmt.Errorf("no module is named %q under [modules]; %s", name, suggest.Hint(name, append(m.names(), stdName)))
	}
	if name == stdName {
		return store.Pin{}, errors.New("std is built in; give your module another name under [modules]")
	}
	lock, err := m.lock()
	switch pin, pinned := lock[name]; {
	case err != nil:
		return pin, err
	case pinned && pin.Source != source:
		return pin, fmt.Errorf("module %s is %s, but %s pins %s; run `sluice mod add %[1]s` to pin the new source", name, source, store.LockName, pin.Source)
	case pinned:
		return pin, nil
	case store.IsRemote(source):
		return pin, fmt.Errorf("module %s is not pinned in %s, and is never fetched unasked; run `sluice mod add %[1]s`", name, store.LockName)
	}
	return store.Pin{Source: source}, nil
}

func (m *modules) names() []string { return slices.Sorted(maps.Keys(m.settings.Modules)) }

func withCure(name string, err error) error {
	if _, changed := errors.AsType[*store.MismatchError](err); changed {
		return fmt.Errorf("module %s is refused: %w; if you trust the change, run `sluice mod add %[1]s`", name, err)
	} else if errors.Is(err, store.ErrAbsent) {
		return fmt.Errorf("module %s: %w; run `sluice mod sync`, or `sluice mod load ARCHIVE` when offline", name, err)
	} else if err != nil {
		return fmt.Errorf("module %s: %w", name, err)
	}
	return nil
}
