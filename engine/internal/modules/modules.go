// Package modules finds a project's wasm modules and packs, and holds each to its pin in the lock file.
// A [Set] loads modules and scripts into the sandbox, and never uses the network. A [Manager] fetches, pins and publishes them.
package modules

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
	"sluice.example/sluice/wasmhost"
)

// Std is the name of the built-in module.
const Std = "std"

//go:embed bundled
var bundled embed.FS

// stdVersion stands for the built-in module in a rule's digest, so that an upgrade of Sluice leaves passed stages passed,
// as it does for expressions. It is the module's digest in the first release, whose journals hold it.
const stdVersion = "aa81dfd2dbf95e05722de0e56b5df429b161ccd580d086625c31890bf7a8db85"

// A Set is the modules of one configuration. It loads each once, when it is first named, and is not safe for concurrent use.
type Set struct {
	Settings *config.Config
	Host     *wasmhost.Host

	store store.Store
	// lock returns the lock file as it was when first asked for.
	lock   func() (store.Lock, error)
	std    []byte
	loaded map[string]Loaded
}

// Loaded is a module in the sandbox, or the fault of the module's own that kept it out.
type Loaded struct {
	*wasmhost.Module
	Err error
}

// New returns a set that keeps fetched and compiled modules in cacheDir, unless that is empty.
// Std, if it is not nil, replaces the bundled module.
func New(settings *config.Config, cacheDir string, std []byte) *Set {
	s := settings.Sandbox
	host := wasmhost.New(wasmhost.Options{CacheDir: cacheDir, Workers: s.Workers, Limits: wasmhost.Limits{
		CompileTime: s.CompileTime, TableEntries: s.TableEntries,
		Memory: int(s.Memory), Output: int(s.Output), ModuleSize: int(s.ModuleSize),
	}})
	m := &Set{Settings: settings, Host: host, std: std, loaded: map[string]Loaded{}}
	m.store = newStore(settings.Dir, cacheDir, settings.Workspace.Private)
	m.store.MaxSize = cmp.Or(int(s.ModuleSize), m.store.MaxSize)
	m.lock = sync.OnceValues(func() (store.Lock, error) { return readLock(settings.Dir) })
	return m
}

// newStore returns the store of a workspace, with the default size limit.
func newStore(dir, cacheDir string, private []string) store.Store {
	s := store.Store{Base: dir, MaxSize: wasmhost.DefaultLimits().ModuleSize}
	s.Complete = func(source string, data []byte, download func(string) ([]byte, error)) ([]byte, error) {
		if !store.IsRemote(source) {
			download = config.FolderReader(filepath.Dir(source), private)
		}
		return config.Bundle(source, data, download)
	}
	if cacheDir != "" {
		s.Dir = filepath.Join(cacheDir, "modules")
	}
	return s
}

// PackReader returns a function for [config.Sources], which reads a pinned pack from the cache and never fetches one.
func PackReader(cacheDir string) func(dir, source string) ([]byte, error) {
	return func(dir, source string) ([]byte, error) {
		lock, err := readLock(dir)
		if err != nil {
			return nil, err
		}
		pin, pinned := lock[source]
		if !pinned {
			return nil, fmt.Errorf("pack %s is not pinned in %s, and is never fetched unasked; run `sluice mod add`", source, store.LockName)
		}
		data, err := newStore(dir, cacheDir, nil).Read(pin)
		return data, withHint(source, err)
	}
}

// LockFile returns the path of the lock file, which need not exist.
func (m *Set) LockFile() string { return filepath.Join(m.Settings.Dir, store.LockName) }

func readLock(dir string) (store.Lock, error) {
	text, err := config.ReadText(filepath.Join(dir, store.LockName))
	if errors.Is(err, fs.ErrNotExist) {
		return store.Lock{}, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", store.LockName, err)
	}
	return store.ParseLock(text)
}

// Checker returns the checker of a wasm rule. It fails on what the user got wrong.
// A module that misbehaves makes only its own rule incomplete.
func (m *Set) Checker(ctx context.Context, spec rules.Spec) (api.Checker, error) {
	// This checker runs in the host. It needs the Markdown parser, which would make std 40% larger and its other checkers 30% slower.
	if spec.Wasm == grounding.Rule {
		checker, err := grounding.Checker(spec.Args)
		checker.Version = stdVersion
		return checker, err
	}
	module, name, err := m.Find(ctx, spec.Wasm, spec.Timeout)
	if err != nil {
		return api.Checker{}, err
	} else if module.Err != nil {
		return failing(module.Err), nil //nolint:nilerr // The checker returns it.
	}
	checker, err := module.Checker(name, spec.Args)
	if strings.HasPrefix(spec.Wasm, Std+"/") && m.Settings.Modules[Std] == "" {
		checker.Version = stdVersion
	}
	return checker, err
}

func failing(err error) api.Checker {
	return api.Checker{Check: func(context.Context, *api.Pass) ([]api.Finding, error) { return nil, err }}
}

// loadScript puts a script in the sandbox. Its errors call it by a name.
func (m *Set) loadScript(ctx context.Context, name string, data []byte, timeout time.Duration) (*wasmhost.Module, error) {
	interpreter, err := bundled.ReadFile("bundled/quickjs.wasm")
	if err != nil {
		return nil, errors.New("this program was built without the JavaScript interpreter; build it with `make build`")
	}
	source, err := facts.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m.Host.LoadScript(ctx, interpreter, name, source, timeout)
}

// ScriptChecker is like [Set.Checker], for a rule whose script has these bytes.
func (m *Set) ScriptChecker(ctx context.Context, spec rules.Spec, data []byte) (api.Checker, error) {
	script, err := m.loadScript(ctx, spec.Script, data, spec.Timeout)
	if err != nil {
		return failing(err), nil
	}
	return script.Checker(wasmhost.ScriptChecker, spec.Args)
}

// Find loads the module of a reference written as MODULE/NAME, and also returns NAME.
func (m *Set) Find(ctx context.Context, reference string, timeout time.Duration) (Loaded, string, error) {
	name, entry, ok := strings.Cut(reference, "/")
	if !ok || strings.HasSuffix(entry, ".wasm") {
		return Loaded{}, "", fmt.Errorf("%q is not MODULE/NAME, such as \"std/repetition\"; name a module's file under [modules]", reference)
	}
	module, ok := m.loaded[name]
	if ok {
		return module, entry, nil
	}
	wasm, err := m.read(name)
	if err == nil {
		module.Module, err = m.Host.Load(ctx, wasm, timeout)
	} else if !errors.Is(err, store.ErrTooLarge) {
		return module, "", err
	}
	if err != nil {
		module.Err = fmt.Errorf("module %s: %w", name, err)
	}
	m.loaded[name] = module
	return module, entry, nil
}

// read returns a module's bytes, once they match its pin.
func (m *Set) read(name string) ([]byte, error) {
	if _, redefined := m.Settings.Modules[name]; name == Std && !redefined {
		return m.readStd()
	}
	pin, err := m.pinOf(name)
	if err != nil {
		return nil, err
	}
	if pin.SHA256 == "" {
		wasm, err := m.store.Fetch(context.Background(), pin.Source)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("module %s: %s does not exist; build it with `sluice mod build`, or correct the path under [modules]",
				name, pin.Source)
		}
		return wasm, err
	}
	wasm, err := m.store.Read(pin)
	return wasm, withHint(name, err)
}

func (m *Set) readStd() ([]byte, error) {
	if m.std != nil {
		return m.std, nil
	}
	wasm, err := bundled.ReadFile("bundled/std.wasm")
	if err != nil {
		return nil, errors.New("this program was built without the std module; build it with `make build`, " +
			"or pin a copy with `sluice mod add std SOURCE`, or pass one in project.Options.Std")
	}
	return wasm, nil
}

// pinOf returns a module's pin. A local file that is not pinned has no digest, and is used as it stands.
func (m *Set) pinOf(name string) (store.Pin, error) {
	source, ok := m.Settings.Modules[name]
	if !ok {
		return store.Pin{}, fmt.Errorf("no module is named %q under [modules]; %s", name, wording.DidYouMean(name, append(m.Names(), Std)))
	}
	lock, err := m.lock()
	switch pin, pinned := lock[name]; {
	case err != nil:
		return pin, err
	case pinned && path.Clean(pin.Source) != path.Clean(source):
		return pin, fmt.Errorf("module %s is %s, but %s pins %s; run `sluice mod add %[1]s` to pin the new source",
			name, source, store.LockName, pin.Source)
	case pinned:
		return pin, nil
	case name == Std:
		return pin, errors.New("std is built in; give your module another name under [modules], " +
			"or pin it in place of that one with `sluice mod add std`")
	case store.IsRemote(source):
		return pin, fmt.Errorf("module %s is not pinned in %s, and is never fetched unasked; run `sluice mod add %[1]s`", name, store.LockName)
	}
	return store.Pin{Source: source}, nil
}

// Names lists the modules under [modules], sorted.
func (m *Set) Names() []string { return slices.Sorted(maps.Keys(m.Settings.Modules)) }

// withHint adds to an error of the store the module's name or the pack's address, and the command to run next.
func withHint(name string, err error) error {
	what := store.Describe(name)
	switch _, changed := errors.AsType[*store.MismatchError](err); {
	case changed:
		return fmt.Errorf("%s is refused: %w; if you trust the change, run `sluice mod add %s`", what, err, name)
	case errors.Is(err, store.ErrSignature):
		return fmt.Errorf("%s is refused: %w; ask its publisher to sign it, or trust another key with `sluice mod add %s --key FILE`",
			what, err, name)
	case errors.Is(err, store.ErrAbsent):
		return fmt.Errorf("%s: %w; run `sluice mod sync`, or `sluice mod load ARCHIVE` when offline", what, err)
	case err != nil:
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}
