package cli

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/BurntSushi/toml"
	"github.com/spf13/cobra"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/wasmhost"
)

const examplesFile = "examples.toml"

// moduleExamples are documents that one checker must pass or fail, with the keys of a rule that bear on how it runs.
type moduleExamples struct {
	Checker string         `toml:"checker"`
	Args    map[string]any `toml:"args"`
	Files   []string       `toml:"files"`
	Context []string       `toml:"context"`
	Scope   string         `toml:"scope"`
	rules.Examples
}

func newModTestCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "test [DIR|FILE|PACK]",
		Short:   "Run the examples of a module or a pack in the real sandbox",
		Long:    "Run the " + examplesFile + " of a module's project, which is built first, or the one beside a .wasm or .js file.\nFor a pack, run the examples of its rules.",
		Example: "  sluice mod test house",
		Args:    cobra.MaximumNArgs(1),
		RunE: g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
			arg := append(args, ".")[0]
			info, err := os.Stat(g.path(arg))
			if file := g.packFileOf(arg); file != "" {
				return g.testPack(cmd, m, g.path(file))
			} else if pack, ok := m.packNamed(arg); ok && err != nil {
				return g.testPack(cmd, m, pack.Source)
			} else if err != nil {
				return fmt.Errorf("%s: %w; name a pack, a module's folder or its .wasm file", arg, errors.Unwrap(err))
			}
			var module *wasmhost.Module
			dir := arg
			if info.IsDir() {
				module, err = m.build(cmd, g, dir, "")
			} else {
				dir = filepath.Dir(arg)
				module, err = m.open(cmd.Context(), g, g.path(arg))
			}
			if err != nil {
				return err
			}
			name := filepath.Join(dir, examplesFile)
			all, err := readExamples(g.path(name))
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return tryModule(cmd, module, name, all)
		}),
	}
}

func readExamples(name string) ([]moduleExamples, error) {
	const form = `write [[examples]] with checker = "NAME", pass = ["..."] and fail = ["..."]`
	var file struct {
		Examples []moduleExamples `toml:"examples"`
	}
	text, err := readText(name)
	if err != nil {
		return nil, fmt.Errorf("%w; %s in it", err, form)
	}
	meta, err := toml.Decode(text, &file)
	if err != nil {
		return nil, err
	}
	for _, key := range meta.Undecoded() {
		if !slices.Contains(key, "args") {
			return nil, fmt.Errorf("unknown key %s; %s", key, form)
		}
	}
	if !slices.ContainsFunc(file.Examples, func(e moduleExamples) bool { return len(e.Pass)+len(e.Fail) > 0 }) {
		return nil, errors.New("it has no examples; " + form)
	}
	return file.Examples, nil
}

func tryModule(cmd *cobra.Command, module *wasmhost.Module, file string, all []moduleExamples) error {
	compiler := rules.Compiler{Other: func(spec rules.Spec) (api.Checker, error) { return module.Checker(spec.Name, spec.Args) }}
	out, counts := cmd.OutOrStdout(), map[rules.Status]int{}
	for _, e := range all {
		rule, err := compiler.Compile(rules.Spec{Name: e.Checker, Wasm: module.Name + "/" + e.Checker, Args: e.Args, Files: e.Files, Context: e.Context, Scope: e.Scope, Examples: e.Examples})
		if err != nil {
			return fmt.Errorf("%s: %w", file, errors.Unwrap(err))
		}
		trials, err := rule.Try(cmd.Context(), embed.FS{}, rules.Links{})
		if err != nil {
			return err
		}
		reportTrials(out, e.Checker, trials, counts)
	}
	for _, checker := range module.Checkers {
		if !slices.ContainsFunc(all, func(e moduleExamples) bool { return e.Checker == checker.Name }) {
			reportTrials(out, checker.Name, nil, counts)
		}
	}
	return sumUpTrials(out, counts)
}
