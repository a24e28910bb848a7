package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/scaffold"
	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/wasmhost"
)

func newModNewCommand(g *globals) *cobra.Command {
	var lang string
	cmd := &cobra.Command{
		Use:     "new NAME",
		Short:   "Start a module: a checker, its test and the SDK",
		Example: "  sluice mod new house\n  sluice mod new house --lang rust",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			language, err := scaffold.Find(lang)
			if err == nil {
				err = language.New(g.path(args[0]))
			}
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. The checker is in %s. Next:\n  cd %[1]s\n  %[3]s\n  sluice mod build .\n  sluice mod test .\n", args[0], language.Source, language.Test)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&lang, "lang", "go", "go, rust or assemblyscript")
	return cmd
}

func newModBuildCommand(g *globals) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:     "build [DIR]",
		Short:   "Build a module's project to DIR/NAME.wasm",
		Long:    "Build a module's project with its language's own tools, which run outside the sandbox, and make sure that the result loads.",
		Example: "  sluice mod build house",
		Args:    cobra.MaximumNArgs(1),
		RunE: g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
			_, err := m.build(cmd, g, append(args, ".")[0], output)
			return err
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the module to `FILE`")
	return cmd
}

// build builds the project in dir to output, or else to DIR/NAME.wasm.
func (m moduleSet) build(cmd *cobra.Command, g *globals, dir, output string) (*wasmhost.Module, error) {
	output = cmp.Or(output, filepath.Join(dir, filepath.Base(g.path(dir))+".wasm"))
	language, err := scaffold.Detect(g.path(dir))
	if err != nil {
		return nil, err
	}
	if err := language.Build(cmd.Context(), g.path(dir), g.path(output), cmd.ErrOrStderr()); err != nil {
		return nil, incomplete{err}
	}
	module, err := m.open(cmd.Context(), g, g.path(output))
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Built %s: %d bytes, %s, %s\n  sha256:%s\n", output, module.Size,
		terminal.Count(len(module.Checkers), "checker"), terminal.Count(len(module.Tools), "tool"), module.Digest)
	return module, nil
}
