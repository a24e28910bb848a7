package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/wasmhost"
)

func newModCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mod",
		Short: "Write, share and pin scripts, wasm modules and rule packs",
		Example: "  sluice mod new house && sluice mod build house && sluice mod push house/house.wasm oci://registry.example/team/house:1.0\n" +
			"  sluice mod add house oci://registry.example/team/house:1.0",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newModNewCommand(g), newModBuildCommand(g), newModTestCommand(g), newModInspectCommand(g), newModSignCommand(g), newModPushCommand(g),
		newModAddCommand(g), newModUpdateCommand(g), newModOutdatedCommand(g), newModListCommand(g), newModRemoveCommand(g), newModSyncCommand(g), newModSaveCommand(g), newModLoadCommand(g))
	return cmd
}

// A moduleSet adds what only the mod commands do.
type moduleSet struct{ *modules.Set }

// withModules gives a command the modules of the project around the working folder. It leaves out a pack that cannot be used, since the command may be there to mend that.
func (g *globals) withModules(run func(*cobra.Command, moduleSet, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		sources := g.sources()
		sources.SkipBadPacks = true
		settings, err := config.Load(sources)
		if err != nil {
			return err
		}
		m := moduleSet{modules.New(settings, cacheDir(), nil)}
		m.Host.Log = g.guestLog()
		defer m.Host.Close()
		return run(cmd, m, args)
	}
}

// sourceOf returns the source of what an argument names: a module of the project, a file or an address. That of the built-in std is "".
func (m moduleSet) sourceOf(g *globals, arg string) string {
	if source, named := m.Settings.Modules[arg]; named || arg == modules.Std {
		return source
	} else if store.IsRemote(arg) {
		return arg
	}
	return g.path(cmp.Or(g.packFileOf(arg), arg))
}

// packNamed finds one of the project's packs by its name or its source.
func (m moduleSet) packNamed(name string) (config.Pack, bool) {
	lock, _ := m.Lock() // Whoever needs a pin reports a lock file that cannot be read.
	for _, pack := range m.Settings.Packs {
		if name != "" && slices.Contains([]string{pack.Name, pack.Source, lock[pack.Source].Name}, name) || pack.Source == path.Clean(filepath.ToSlash(name)) {
			return pack, true
		}
	}
	return config.Pack{}, false
}

func (m moduleSet) bytesOf(ctx context.Context, g *globals, arg string) ([]byte, error) {
	if _, named := m.Settings.Modules[arg]; named || arg == modules.Std {
		return m.Read(arg)
	}
	if pack, ok := m.packNamed(arg); ok && pack.File != "" {
		return m.fetch(ctx, pack.File)
	} else if ok && arg != pack.Source {
		return g.sources().ReadPack(m.Settings.Dir, pack.Source)
	} else if data, err := config.BuiltInPack(arg); err == nil {
		return data, nil
	}
	return m.fetch(ctx, m.sourceOf(g, arg))
}

// open loads the module that an argument names.
func (m moduleSet) open(ctx context.Context, g *globals, arg string) (*wasmhost.Module, error) {
	wasm, err := m.bytesOf(ctx, g, arg)
	if err != nil {
		return nil, err
	}
	return m.vet(ctx, arg, wasm)
}

func (m moduleSet) fetch(ctx context.Context, source string) ([]byte, error) {
	wasm, err := m.Store.Fetch(ctx, source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; name a .wasm or .toml file, an https:// or oci:// address, or a module of the project", err)
	} else if err != nil && store.IsRemote(source) {
		return nil, incomplete{err}
	}
	return wasm, err
}

// vet has a module or a script describe itself, in the sandbox.
func (m moduleSet) vet(ctx context.Context, shown string, wasm []byte) (*wasmhost.Module, error) {
	load := func() (*wasmhost.Module, error) { return m.Host.Load(ctx, wasm, 0) }
	if rules.IsScript(filepath.Base(shown)) {
		load = func() (*wasmhost.Module, error) { return m.LoadScript(ctx, filepath.Base(shown), wasm, 0) }
	}
	module, err := load()
	if err != nil {
		return nil, incomplete{fmt.Errorf("%s cannot be used: %w", shown, err)}
	}
	return module, nil
}

func newModInspectCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "inspect NAME|FILE|ADDRESS",
		Short:   "Show the checkers and tools of a module or a script, or a pack's rules and files",
		Example: "  sluice mod inspect std\n  sluice mod inspect house/house.wasm\n  sluice mod inspect house.toml",
		Args:    cobra.ExactArgs(1),
	}
	format := addFormatFlag(cmd)
	cmd.RunE = g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
		data, err := m.bytesOf(cmd.Context(), g, args[0])
		if err != nil {
			return err
		} else if isPackFile(args[0], data) {
			return inspectPack(cmd.OutOrStdout(), *format, args[0], data)
		}
		module, err := m.vet(cmd.Context(), args[0], data)
		if err != nil {
			return err
		} else if *format == jsonFormat {
			return writeJSON(cmd.OutOrStdout(), module)
		}
		return unwritten(terminal.Module(cmd.OutOrStdout(), module))
	})
	return cmd
}
