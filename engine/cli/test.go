package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

func (a *app) testCommand() *cobra.Command {
	return a.withPermissions(&cobra.Command{
		Use:     "test [RULE...]",
		Short:   "Run each rule's examples",
		Long:    "Run the examples of the named rules, else of the project's, else of the built-in ones.",
		Example: "  sluice test\n  sluice test title",
		RunE: a.withProject(func(ctx context.Context, p *project.Project, names []string) error {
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
		}),
	})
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
