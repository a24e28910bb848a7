package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice.example/sluice/cmd/sluice/internal/bundled"
	"sluice.example/sluice/engine/config"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/suggest"
	"sluice.example/sluice/wasmhost"
)

const stdName = "std"

// modules finds a project's wasm modules by name, and loads each once, when a rule first names it.
type modules struct {
	settings *config.Config
	host     *wasmhost.Host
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
	return &modules{settings: settings, host: host, loaded: map[string]loadedModule{}}
}

// checker fails on what the user got wrong. A module that misbehaves makes only its own rule incomplete.
func (m *modules) checker(ctx context.Context, spec rules.Spec) (api.Checker, error) {
	name, checker, ok := strings.Cut(spec.Wasm, "/")
	if !ok || strings.HasSuffix(checker, ".wasm") {
		return api.Checker{}, fmt.Errorf("%q is not MODULE/CHECKER, such as \"std/repetition\"; name a module's file under [modules]", spec.Wasm)
	}
	module, ok := m.loaded[name]
	if !ok {
		wasm, err := m.read(name)
		if err != nil {
			return api.Checker{}, err
		}
		module.Module, module.err = m.host.Load(ctx, wasm, spec.Timeout)
		m.loaded[name] = module
	}
	if module.err == nil {
		return module.Checker(checker, spec.Args)
	}
	return api.Checker{Check: func(context.Context, *api.Pass) ([]api.Finding, error) {
		return nil, fmt.Errorf("module %s: %w", name, module.err)
	}}, nil
}

func (m *modules) read(name string) ([]byte, error) {
	if name == stdName {
		return bundled.Std()
	}
	source, ok := m.settings.Modules[name]
	if !ok {
		return nil, fmt.Errorf("no module is named %q under [modules]; %s", name, suggest.Hint(name, append(slices.Collect(maps.Keys(m.settings.Modules)), stdName)))
	}
	return os.ReadFile(filepath.Join(m.settings.Dir, source))
}
