package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine/modules"
	"sluice.example/sluice/wasmhost"
	"sluice.example/sluice/wasmhost/store"
)

func newModCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mod",
		Short: "Write and distribute wasm modules",
		Example: "  sluice mod new house && sluice mod build house && sluice mod push house/house.wasm oci://registry.example/team/house:1.0\n" +
			"  sluice mod add house oci://registry.example/team/house:1.0",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newModNewCommand(g), newModBuildCommand(g), newModInspectCommand(g), newModPushCommand(g),
		newModAddCommand(g), newModSyncCommand(g), newModSaveCommand(g), newModLoadCommand(g))
	return cmd
}

// A moduleSet adds what only the mod commands do.
type moduleSet struct{ *modules.Set }

// withModules gives a command the modules of the project around the working folder.
func (g *globals) withModules(run func(*cobra.Command, moduleSet, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := g.settings()
		if err != nil {
			return err
		}
		m := moduleSet{modules.New(settings, cacheDir(), nil)}
		defer m.Host.Close()
		return run(cmd, m, args)
	}
}

// open loads what an argument names: a module of the project, a file or an address.
func (m moduleSet) open(ctx context.Context, g *globals, arg string) (wasm []byte, module *wasmhost.Module, err error) {
	if _, named := m.Settings.Modules[arg]; named || arg == modules.Std {
		wasm, err = m.Read(arg)
	} else if store.IsRemote(arg) {
		wasm, err = m.fetch(ctx, arg)
	} else {
		wasm, err = m.fetch(ctx, g.path(arg))
	}
	if err == nil {
		module, err = m.vet(ctx, arg, wasm)
	}
	return wasm, module, err
}

func (m moduleSet) fetch(ctx context.Context, source string) ([]byte, error) {
	wasm, err := m.Store.Fetch(ctx, source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; name a .wasm file, an https:// or oci:// address, or a module of the project", err)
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
		_, module, err := m.open(cmd.Context(), g, args[0])
		if err != nil {
			return err
		} else if *format == jsonFormat {
			return writeJSON(cmd.OutOrStdout(), module)
		}
		return unwritten(terminal.Module(cmd.OutOrStdout(), module))
	})
	return cmd
}

func newModPushCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "push FILE oci://REGISTRY/NAME:TAG",
		Short:   "Publish a module to an OCI registry",
		Long:    "Publish a module to an OCI registry, with the credentials of `docker login` if it needs any.",
		Example: "  sluice mod push house/house.wasm oci://registry.example/team/house:1.0",
		Args:    cobra.ExactArgs(2),
		RunE: g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
			wasm, module, err := m.open(cmd.Context(), g, args[0])
			if err != nil {
				return err
			}
			manifest, err := store.Push(cmd.Context(), args[1], aliasFor(module.Name), wasm)
			if err != nil {
				return incomplete{err}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Pushed %s\n  module   sha256:%s\n  manifest %s\nOthers get it with `sluice mod add %[1]s`\n", args[1], module.Digest, manifest)
			return nil
		}),
	}
}
