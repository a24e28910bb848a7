package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/doctor"
	"sluice.example/sluice/engine/internal/terminal"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Check the configuration, the modules, Ollama and the model, and say how to cure each fault",
		Example: "  sluice doctor\n  sluice doctor --try --set model.name=granite3.3:2b",
		Args:    cobra.NoArgs,
	}
	try := cmd.Flags().Bool("try", false, "also have each model write, call a tool and judge two claims, and time it")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		var findings []terminal.Diagnosis
		doctor.Examine(cmd.Context(), a.dir, a.options, *try, func(f terminal.Diagnosis) {
			if findings = append(findings, f); a.format == "text" { // A trial can take minutes, so each line is printed when it is known.
				a.stdout.Diagnosis(f)
			}
			if f.Status == terminal.Problem {
				err = exitFailed
			}
		})
		return cmp.Or(a.show(map[string]any{"checks": findings}, func() {}), err)
	}
	return a.withPermissions(withFormats(cmd))
}
