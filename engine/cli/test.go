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

	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/wasmhost"
)

func (a *app) test(ctx context.Context, p *project.Project, names []string) error {
	if len(names) == 0 {
		specs := p.Config().RuleSpecs()
		if len(specs) == 0 {
			specs = rules.Pack()
		}
		for _, spec := range specs {
			names = append(names, spec.Name)
		}
	}
	return a.testRules(ctx, p, names)
}

func (a *app) testRules(ctx context.Context, p *project.Project, names []string) error {
	var all []rules.Trial
	for _, name := range names {
		trials, err := p.Try(ctx, name)
		if err != nil {
			return err
		}
		a.printTrials(name, trials)
		all = append(all, trials...)
	}
	if len(all) == 0 {
		return errors.New(`no rule has examples; add examples = { pass = ["..."], fail = ["..."] } to one`)
	}
	return a.sumUpTrials(all)
}

func failedOf(trials []rules.Trial) []rules.Trial {
	return slices.DeleteFunc(slices.Clone(trials), rules.Trial.Held)
}

func (a *app) sumUpTrials(trials []rules.Trial) error {
	failed := failedOf(trials)
	a.stdout.Linef("%d passed, %d failed", len(trials)-len(failed), len(failed))
	if slices.ContainsFunc(failed, func(t rules.Trial) bool { return t.Result.Status == rules.Incomplete }) {
		return exitIncomplete
	} else if len(failed) > 0 {
		return exitFailed
	}
	return nil
}

func (a *app) printTrials(name string, trials []rules.Trial) {
	failed := failedOf(trials)
	for _, trial := range failed {
		got := trial.Result
		why := cmp.Or(got.Reason, "it found nothing")
		if len(got.Findings) > 0 {
			why = got.Findings[0].Message
		}
		fault := cmp.Or(trial.Lacking, fmt.Sprintf("should %s, but its status is %s: %s", trial.Want, got.Status, why))
		fmt.Fprintf(a.stdout, "FAIL %s: example %d %s%s\n",
			terminal.Line(name), trial.Example, terminal.Line(fault), terminal.Lines("\n"+trial.Text))
	}
	if len(trials) == 0 {
		a.stdout.Linef("?    %s: no examples", name)
	} else if len(failed) == 0 {
		a.stdout.Linef("ok   %s: %s", name, terminal.Count(len(trials), "example"))
	}
}

func (a *app) modTest(ctx context.Context, m *modules.Manager, args []string) error {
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
		module, err = a.buildModule(ctx, m, dir)
	} else {
		dir = filepath.Dir(arg)
		module, err = m.Open(ctx, a.path(arg))
	}
	if err != nil {
		return err
	}
	return a.testModule(ctx, module, filepath.Join(dir, modules.ExamplesFile))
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
