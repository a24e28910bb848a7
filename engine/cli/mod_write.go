package cli

import (
	"cmp"
	"context"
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

func (a *app) modNewCommand() *cobra.Command {
	var lang string
	cmd := &cobra.Command{
		Use:     "new NAME",
		Short:   "Start a script or a module: a checker, its examples and the SDK",
		Example: "  sluice mod new house --lang js\n  sluice mod new house --lang rust",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			guide, err := scaffold.New(lang, a.path(args[0]), args[0])
			if err == nil {
				fmt.Fprintf(a.stdout, "Wrote %s. %s\n", args[0], guide)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&lang, "lang", "go", "js, go, rust or assemblyscript")
	return cmd
}

func (a *app) modBuildCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "build [DIR|PACK]",
		Short: "Build a module's project to DIR/NAME.wasm, or a pack to NAME.pack",
		Long: "Build a module's project with its language's own tools, which run outside the sandbox, " +
			"and make sure that the result loads.\n" +
			"A pack needs no build. This writes it with its files as one file, to copy or to sign with another program.",
		Example: "  sluice mod build house",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withManager(func(ctx context.Context, m *modules.Manager, args []string) error {
			arg := append(args, ".")[0]
			if m.PackFile(arg) == "" {
				_, err := a.buildModule(ctx, m, arg, output)
				return err
			}
			path, data, pack, err := m.BuildPack(ctx, m.PackFile(arg), output)
			if err == nil {
				fmt.Fprintf(a.stdout, builtFormat, path, len(data),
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
func (a *app) buildModule(ctx context.Context, m *modules.Manager, dir, output string) (*wasmhost.Module, error) {
	output = cmp.Or(output, filepath.Join(dir, filepath.Base(a.path(dir))+".wasm"))
	if err := scaffold.Build(ctx, a.path(dir), a.path(output), os.Stderr); errors.Is(err, scaffold.ErrNoProject) {
		return nil, err
	} else if err != nil {
		return nil, incomplete{err}
	}
	module, err := m.Open(ctx, a.path(output))
	if err == nil {
		fmt.Fprintf(a.stdout, builtFormat, output, module.Size,
			terminal.Count(len(module.Checkers), "checker"), terminal.Count(len(module.Tools), "tool"), module.Digest)
	}
	return module, err
}

func (a *app) modTestCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test [DIR|FILE|PACK]",
		Short: "Run the examples of a module or a pack in the real sandbox",
		Long: "Run the " + modules.ExamplesFile + " of a module's project, which is built first, or the one beside a .wasm or .js file.\n" +
			"For a pack, run the examples of its rules.",
		Example: "  sluice mod test house",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withManager(func(ctx context.Context, m *modules.Manager, args []string) error {
			arg := append(args, ".")[0]
			info, err := os.Stat(a.path(arg))
			if file := m.PackFile(arg); file != "" {
				return a.testPack(ctx, m.Settings.Dir, a.path(file))
			} else if pack, ok := m.Pack(arg); ok && err != nil {
				return a.testPack(ctx, m.Settings.Dir, pack.Source)
			} else if err != nil {
				return fmt.Errorf("%s: %w; name a pack, a module's folder or its .wasm file", arg, errors.Unwrap(err))
			}
			var module *wasmhost.Module
			dir := arg
			if info.IsDir() {
				module, err = a.buildModule(ctx, m, dir, "")
			} else {
				dir = filepath.Dir(arg)
				module, err = m.Open(ctx, a.path(arg))
			}
			if err != nil {
				return err
			}
			return a.testModule(ctx, module, filepath.Join(dir, modules.ExamplesFile))
		}),
	}
}

func (a *app) testModule(ctx context.Context, module *wasmhost.Module, file string) error {
	examples, err := modules.ExampleRules(module, a.path(file))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	var all []rules.Trial
	for _, rule := range examples {
		trials, err := rule.Try(ctx, rules.TreeOptions{FS: embed.FS{}}, nil)
		if err != nil {
			return err
		}
		a.printTrials(rule.Name, trials)
		all = append(all, trials...)
	}
	for _, checker := range module.Checkers {
		if !slices.ContainsFunc(examples, func(r *rules.Rule) bool { return r.Name == checker.Name }) {
			a.printTrials(checker.Name, nil)
		}
	}
	return a.sumUpTrials(all)
}

// testPack runs the examples of a pack's own rules, with none of the project's changes to them.
// What the pack extends is as the project in dir has pinned it.
func (a *app) testPack(ctx context.Context, dir, source string) error {
	a.options.NoProject, a.options.Sets = true, append(a.options.Sets, modules.SetExtends(source))
	p, err := project.Open(ctx, dir, a.options)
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
	return a.testRules(ctx, p, names)
}
