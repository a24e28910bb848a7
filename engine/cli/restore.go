package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/terminal"
)

func newRestoreCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "restore [PATH [DIGEST]]",
		Short: "Put back a file that a model replaced",
		Long: "With no arguments, list every kept version. With a path, put back the last version that no model wrote,\n" +
			"or else the one before the present. The start of a digest chooses another. What is replaced is kept too.",
		Example: "  sluice restore\n  sluice restore docs/guide.md\n  sluice restore docs/guide.md 3fa9c1",
		Args:    cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := g.openPaths(cmd.Context(), args[:min(len(args), 1)], strings.NewReader(""), "-") // It finds the workspace as fix does.
			if err != nil {
				return err
			}
			defer p.Close()
			if len(args) > 0 {
				v, err := p.Restore(p.paths[0], append(args, "")[1])
				if err == nil {
					fmt.Fprintf(cmd.OutOrStdout(), "Restored %s to %.12s\n", terminal.Line(v.Path), v.SHA256)
				}
				return err
			}
			versions, err := p.Versions()
			for _, v := range versions {
				whose := "yours"
				if v.Drafted {
					whose = "a model's draft"
				}
				fmt.Fprintf(cmd.OutOrStdout(), "%s  %.12s  replaced %s  (%s)\n",
					terminal.Line(v.Path), terminal.Line(v.SHA256), v.Replaced.Local().Format(time.DateTime), whose)
			}
			return err
		},
	}
}
