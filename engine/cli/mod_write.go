package cli

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/scaffold"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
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
			guide, err := scaffold.New(lang, g.path(args[0]), args[0])
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. %s\n", args[0], guide)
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
		Long: "Build a module's project with its language's own tools, which run outside the sandbox, " +
			"and make sure that the result loads.\n" +
			"A pack needs no build. This writes it with its files as one file, to copy or to sign with another program.",
		Example: "  sluice mod build house",
		Args:    cobra.MaximumNArgs(1),
		RunE: g.withManager(func(cmd *cobra.Command, m *modules.Manager, args []string) error {
			arg := append(args, ".")[0]
			if m.PackFile(arg) == "" {
				_, err := g.buildModule(cmd, m, arg, output)
				return err
			}
			path, data, pack, err := m.BuildPack(cmd.Context(), m.PackFile(arg), output)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), builtFormat, path, len(data),
					terminal.Count(len(pack.Rules), "rule"), terminal.Count(len(pack.Files), "file"), rules.Digest(data))
			}
			return err
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the module to `FILE`")
	return cmd
}

const builtFormat = "Built %s: %d bytes, %s, %s\n  sha256:%s\n"

// buildModule builds the project in dir to output, or else to DIR/NAME.wasm.
func (g *globals) buildModule(cmd *cobra.Command, m *modules.Manager, dir, output string) (*wasmhost.Module, error) {
	output = cmp.Or(output, filepath.Join(dir, filepath.Base(g.path(dir))+".wasm"))
	if err := scaffold.Build(cmd.Context(), g.path(dir), g.path(output), cmd.ErrOrStderr()); errors.Is(err, scaffold.ErrNoProject) {
		return nil, err
	} else if err != nil {
		return nil, incomplete{err}
	}
	module, err := m.Open(cmd.Context(), g.path(output))
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), builtFormat, output, module.Size,
			terminal.Count(len(module.Checkers), "checker"), terminal.Count(len(module.Tools), "tool"), module.Digest)
	}
	return module, err
}

func newModTestCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "test [DIR|FILE|PACK]",
		Short: "Run the examples of a module or a pack in the real sandbox",
		Long: "Run the " + modules.ExamplesFile + " of a module's project, which is built first, or the one beside a .wasm or .js file.\n" +
			"For a pack, run the examples of its rules.",
		Example: "  sluice mod test house",
		Args:    cobra.MaximumNArgs(1),
		RunE: g.withManager(func(cmd *cobra.Command, m *modules.Manager, args []string) error {
			arg := append(args, ".")[0]
			info, err := os.Stat(g.path(arg))
			if file := m.PackFile(arg); file != "" {
				return g.testPack(cmd, m.Settings.Dir, g.path(file))
			} else if pack, ok := m.Pack(arg); ok && err != nil {
				return g.testPack(cmd, m.Settings.Dir, pack.Source)
			} else if err != nil {
				return fmt.Errorf("%s: %w; name a pack, a module's folder or its .wasm file", arg, errors.Unwrap(err))
			}
			var module *wasmhost.Module
			dir := arg
			if info.IsDir() {
				module, err = g.buildModule(cmd, m, dir, "")
			} else {
				dir = filepath.Dir(arg)
				module, err = m.Open(cmd.Context(), g.path(arg))
			}
			if err != nil {
				return err
			}
			return g.testModule(cmd, module, filepath.Join(dir, modules.ExamplesFile))
		}),
	}
}

func (g *globals) testModule(cmd *cobra.Command, module *wasmhost.Module, file string) error {
	examples, err := modules.ExampleRules(module, g.path(file))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	out, counts, tested := cmd.OutOrStdout(), map[rules.Status]int{}, map[string]bool{}
	for _, rule := range examples {
		trials, err := rule.Try(cmd.Context(), rules.TreeOptions{FS: embed.FS{}}, nil)
		if err != nil {
			return err
		}
		tested[rule.Name] = true
		reportTrials(out, rule.Name, trials, counts)
	}
	for _, checker := range module.Checkers {
		if !tested[checker.Name] {
			reportTrials(out, checker.Name, nil, counts)
		}
	}
	return sumUpTrials(out, counts)
}

// testPack runs the examples of a pack's own rules, with none of the project's changes to them.
// What the pack extends is as the project in dir has pinned it.
func (g *globals) testPack(cmd *cobra.Command, dir, source string) error {
	options := g.options()
	options.NoProject, options.Sets = true, append(slices.Clone(options.Sets), modules.SetExtends(source))
	p, err := project.Open(cmd.Context(), dir, options)
	if err != nil {
		return err
	}
	defer p.Close()
	var names []string
	packs := p.Config().Packs
	for _, spec := range p.Config().RuleSpecs() {
		if strings.HasPrefix(spec.Name, packs[len(packs)-1].Name+"/") {
			names = append(names, spec.Name)
		}
	}
	return testRules(cmd, p, names)
}
