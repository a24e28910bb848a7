package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine/config"
	"sluice.example/sluice/engine/modules"
	"sluice.example/sluice/wasmhost"
	"sluice.example/sluice/wasmhost/store"
)

func newModCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mod",
		Short: "Write, share and pin wasm modules and rule packs",
		Example: "  sluice mod new house && sluice mod build house && sluice mod push house/house.wasm oci://registry.example/team/house:1.0\n" +
			"  sluice mod add house oci://registry.example/team/house:1.0",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newModNewCommand(g), newModBuildCommand(g), newModTestCommand(g), newModInspectCommand(g), newModSignCommand(g), newModPushCommand(g),
		newModAddCommand(g), newModListCommand(g), newModRemoveCommand(g), newModSyncCommand(g), newModSaveCommand(g), newModLoadCommand(g))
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
	return g.path(arg)
}

func (m moduleSet) bytesOf(ctx context.Context, g *globals, arg string) ([]byte, error) {
	if _, named := m.Settings.Modules[arg]; named || arg == modules.Std {
		return m.Read(arg)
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

// vet has a module describe itself, in the sandbox.
func (m moduleSet) vet(ctx context.Context, shown string, wasm []byte) (*wasmhost.Module, error) {
	module, err := m.Host.Load(ctx, wasm, 0)
	if err != nil {
		return nil, incomplete{fmt.Errorf("%s cannot be used: %w", shown, err)}
	}
	return module, nil
}

func newModInspectCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "inspect NAME|FILE|ADDRESS",
		Short:   "Show a module's digest, size, checkers, tools and parameters",
		Example: "  sluice mod inspect std\n  sluice mod inspect house/house.wasm",
		Args:    cobra.ExactArgs(1),
	}
	format := addFormatFlag(cmd)
	cmd.RunE = g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
		module, err := m.open(cmd.Context(), g, args[0])
		if err != nil {
			return err
		} else if *format == jsonFormat {
			return writeJSON(cmd.OutOrStdout(), module)
		}
		return unwritten(terminal.Module(cmd.OutOrStdout(), module))
	})
	return cmd
}
