package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/wasmhost"
)

// A Manager is the package manager: it adds, updates, copies and publishes a project's modules and packs.
// Where a method takes an argument of a command, that is a name in the project, a path or an address.
type Manager struct {
	*Set
	// Say and Warn are each given one line for the user.
	Say, Warn func(line string)

	sources  config.Sources
	cacheDir string
}

// NewManager loads the project. It leaves out a pack that cannot be used, since the command may be there to repair it.
func NewManager(sources config.Sources, cacheDir string) (*Manager, error) {
	sources.SkipBadPacks = true
	settings, err := config.Load(sources)
	if err != nil {
		return nil, err
	}
	return &Manager{Set: New(settings, cacheDir, nil), sources: sources, cacheDir: cacheDir}, nil
}

// reload reads the settings again, with further overrides.
func (m *Manager) reload(sources config.Sources, sets ...string) error {
	sources.Sets = slices.Concat(sources.Sets, sets)
	settings, err := config.Load(sources)
	if err == nil {
		m.Settings = settings
	}
	return err
}

// SetExtends returns the override that sets extends to a list.
func SetExtends(list ...string) string { return "extends=" + config.Quote(append([]string{}, list...)) }

// SafeName returns a name that can stand in a rule and in a path.
func SafeName(name string) string {
	isUnsafe := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	return strings.Join(strings.FieldsFunc(name, isUnsafe), "-")
}

// path resolves an argument against the working folder.
func (m *Manager) path(arg string) string {
	if filepath.IsAbs(arg) {
		return filepath.Clean(arg)
	}
	return filepath.Join(m.sources.Dir, arg)
}

// PackFile returns the path of the pack that an argument names, or "".
// A folder stands for the pack in it that has the folder's name, unless it is a module's project.
func (m *Manager) PackFile(arg string) string {
	if extension := strings.ToLower(filepath.Ext(arg)); !store.IsRemote(arg) && (extension == ".toml" || extension == packSuffix) {
		return arg
	}
	exists := func(name string) bool {
		_, err := os.Stat(m.path(name))
		return err == nil
	}
	if name := filepath.Join(arg, filepath.Base(m.path(arg))+".toml"); exists(name) && !exists(filepath.Join(arg, ExamplesFile)) {
		return name
	}
	return ""
}

// Pack finds one of the project's packs by its name or its source.
func (m *Manager) Pack(name string) (config.Pack, bool) {
	lock, _ := m.lock() // Whatever needs a pin reports a lock file that cannot be read.
	for _, pack := range m.Settings.Packs {
		names := []string{pack.Name, pack.Source, lock[pack.Source].Name}
		if name != "" && slices.Contains(names, name) || pack.Source == path.Clean(filepath.ToSlash(name)) {
			return pack, true
		}
	}
	return config.Pack{}, false
}

// sourceOf returns the address or the full path that an argument stands for, or "" for the built-in std.
func (m *Manager) sourceOf(arg string) string {
	if source, named := m.Settings.Modules[arg]; named || arg == Std {
		return source
	} else if store.IsRemote(arg) {
		return arg
	}
	return m.path(cmp.Or(m.PackFile(arg), arg))
}

// Bytes returns the module, script or pack that an argument names.
func (m *Manager) Bytes(ctx context.Context, arg string) ([]byte, error) {
	if _, named := m.Settings.Modules[arg]; named || arg == Std {
		return m.read(arg)
	}
	if pack, ok := m.Pack(arg); ok && pack.File != "" {
		return m.fetch(ctx, pack.File)
	} else if ok && arg != pack.Source {
		return m.sources.ReadPack(m.Settings.Dir, pack.Source)
	} else if data, err := config.BuiltInPack(arg); err == nil {
		return data, nil
	}
	return m.fetch(ctx, m.sourceOf(arg))
}

func (m *Manager) fetch(ctx context.Context, source string) ([]byte, error) {
	data, err := m.store.Fetch(ctx, source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; name a .wasm or .toml file, an https:// or oci:// address, or a module of the project", err)
	} else if err != nil && store.IsRemote(source) {
		return nil, failure.Incomplete(err)
	}
	return data, err
}

func isScript(source string) bool { return rules.IsScript(filepath.Base(source)) }

// IsPack tells a pack from a module or a script. Data that is none of them is later refused as a module.
func IsPack(source string, data []byte) bool {
	if store.IsModule(data) || isScript(source) {
		return false
	}
	text, err := facts.Decode(data)
	looksLikeTOML := err == nil && strings.Contains(text, "name") && strings.Contains(text, "=")
	return looksLikeTOML || config.IsBundle(data) || strings.EqualFold(path.Ext(source), ".toml")
}

// Describe loads a module or a script into the sandbox, where it describes itself.
func (m *Manager) Describe(ctx context.Context, source string, data []byte) (module *wasmhost.Module, err error) {
	if isScript(source) {
		module, err = m.loadScript(ctx, filepath.Base(source), data, 0)
	} else {
		module, err = m.Host.Load(ctx, data, 0)
	}
	if err != nil {
		return nil, failure.Incomplete(fmt.Errorf("%s cannot be used: %w", source, err))
	}
	return module, nil
}

// Open is [Manager.Describe] for what an argument names.
func (m *Manager) Open(ctx context.Context, arg string) (*wasmhost.Module, error) {
	data, err := m.Bytes(ctx, arg)
	if err != nil {
		return nil, err
	}
	return m.Describe(ctx, arg, data)
}

func writeFile(name string, data []byte) error {
	return failure.Incomplete(store.WriteFile(name, data))
}
