package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/doctor"
	"sluice.example/sluice/engine/internal/terminal"
)

func newDoctorCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Check the configuration, the modules, Ollama and the model, and say how to cure each fault",
		Example: "  sluice doctor\n  sluice doctor --try --set model.name=granite3.3:2b",
		Args:    cobra.NoArgs,
	}
	format := addFormatFlag(cmd)
	try := cmd.Flags().Bool("try", false, "also have each model write, call a tool and judge two claims, and time it")
	g.addPermissionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		var findings []terminal.Diagnosis
		doctor.Examine(cmd.Context(), g.dir, g.options(), *try, func(f terminal.Diagnosis) {
			if findings = append(findings, f); *format != jsonFormat { // A trial can take minutes, so each line is printed when it is known.
				err = cmp.Or(err, unwritten(f.Print(cmd.OutOrStdout())))
			}
		})
		if *format == jsonFormat {
			err = writeJSON(cmd.OutOrStdout(), map[string]any{"checks": findings})
		}
		if err == nil && slices.ContainsFunc(findings, func(f terminal.Diagnosis) bool { return f.Status == terminal.Problem }) {
			return exitFailed
		}
		return err
	}
	return cmd
}
