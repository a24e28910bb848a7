package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

func newTestCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "test [RULE...]",
		Short:   "Run each rule's examples",
		Long:    "Run the examples of the named rules, else of the project's, else of the built-in ones.",
		Example: "  sluice test\n  sluice test title",
		RunE: g.withProject(func(cmd *cobra.Command, p *project.Project, names []string) error {
			if len(names) == 0 {
				specs := p.Config().RuleSpecs()
				if len(specs) == 0 {
					specs = rules.Pack()
				}
				for _, spec := range specs {
					names = append(names, spec.Name)
				}
			}
			return testRules(cmd, p, names)
		}),
	}
	g.addPermissionFlags(cmd)
	return cmd
}

func testRules(cmd *cobra.Command, p *project.Project, names []string) error {
	out, counts := cmd.OutOrStdout(), map[rules.Status]int{}
	for _, name := range names {
		trials, err := p.Try(cmd.Context(), name)
		if err != nil {
			return err
		}
		reportTrials(out, name, trials, counts)
	}
	if len(counts) == 0 {
		return errors.New(`no rule has examples; add examples = { pass = ["..."], fail = ["..."] } to one`)
	}
	return sumUpTrials(out, counts)
}

func sumUpTrials(out io.Writer, counts map[rules.Status]int) error {
	fmt.Fprintf(out, "%d passed, %d failed\n", counts[rules.Pass], counts[rules.Fail]+counts[rules.Incomplete])
	switch {
	case counts[rules.Incomplete] > 0:
		return exitIncomplete
	case counts[rules.Fail] > 0:
		return exitFailed
	}
	return nil
}

func reportTrials(out io.Writer, name string, trials []rules.Trial, counts map[rules.Status]int) {
	held := 0
	for _, trial := range trials {
		got, status := trial.Result, rules.Fail
		if trial.Held() {
			held++
			counts[rules.Pass]++
			continue
		}
		if got.Status == rules.Incomplete {
			status = rules.Incomplete
		}
		counts[status]++
		why := cmp.Or(got.Reason, "it found nothing")
		if len(got.Findings) > 0 {
			why = got.Findings[0].Message
		}
		fault := cmp.Or(trial.Lacking, fmt.Sprintf("should %s, but its status is %s: %s", trial.Want, got.Status, why))
		fmt.Fprintf(out, "FAIL %s: example %d %s%s\n", terminal.Line(name), trial.Example, terminal.Line(fault), terminal.Lines("\n"+trial.Text))
	}
	if len(trials) == 0 {
		fmt.Fprintf(out, "?    %s: no examples\n", terminal.Line(name))
	} else if held == len(trials) {
		fmt.Fprintf(out, "ok   %s: %s\n", terminal.Line(name), terminal.Count(held, "example"))
	}
}
