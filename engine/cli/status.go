package cli

import (
	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/project"
)

func newStatusCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "status", Short: "Show where each stage stands, and why one is stale",
		Example: "  sluice status\n  sluice status --format json", Args: cobra.NoArgs,
	}
	format := addFormatFlag(cmd)
	cmd.RunE = g.withProject(func(cmd *cobra.Command, p *project.Project, _ []string) error {
		r, err := p.Status(cmd.Context())
		if err != nil {
			return err
		} else if *format == jsonFormat {
			return writeJSON(cmd.OutOrStdout(), r)
		}
		printer := newPrinter(cmd.OutOrStdout(), p.Tree())
		printer.Status(r, languageOf(p))
		return unwritten(printer.Flush())
	})
	return cmd
}

func newReportCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "report", Short: "Print what was read, what was checked, and what could not be", Args: cobra.NoArgs}
	format := addFormatFlag(cmd, append(sharedFormats, "json")...)
	cmd.Example = "  sluice report\n  sluice report --format html > report.html"
	cmd.RunE = g.withProject(func(cmd *cobra.Command, p *project.Project, _ []string) error {
		r, err := p.Status(cmd.Context())
		if err != nil {
			return err
		} else if *format == jsonFormat {
			return writeJSON(cmd.OutOrStdout(), r)
		}
		return writeAs(cmd.OutOrStdout(), p, *format, r, p.Tree())
	})
	return cmd
}
