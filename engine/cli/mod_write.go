package cli

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/scaffold"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/wasmhost"
)

func newModNewCommand(g *globals) *cobra.Command {
	var lang string
	cmd := &cobra.Command{
		Use:     "new NAME",
		Short:   "Start a script or a module: a checker, its examples and the SDK",
		Example: "  sluice mod new house --lang js\n  sluice mod new house --lang rust",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			language, err := scaffold.Find(lang)
			if err == nil {
				err = language.New(g.path(args[0]))
			}
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. %s\n", args[0], language.Guide(args[0]))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&lang, "lang", "go", "js, go, rust or assemblyscript")
	return cmd
}

func newModBuildCommand(g *globals) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "build [DIR|PACK]",
		Short: "Build a module's project to DIR/NAME.wasm, or a pack to NAME.pack",
		Long: "Build a module's project with its language's own tools, which run outside the sandbox, and make sure that the result loads.\n" +
			"A pack needs no build. This writes it with its files as one file, to copy or to sign with another program.",
		Example: "  sluice mod build house",
		Args:    cobra.MaximumNArgs(1),
		RunE: g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
			arg := append(args, ".")[0]
			if file := g.packFileOf(arg); file != "" {
				return m.buildPack(cmd, g, file, output)
			}
			_, err := m.build(cmd, g, arg, output)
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
