package main

import (
	"github.com/spf13/cobra"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/report"
)

func (p *project) report() (report.Report, error) {
	job, err := p.job(nil, true)
	if err != nil {
		return report.Report{}, err
	}
	state, err := journal.Read(p.workspace)
	if err != nil {
		return report.Report{}, incomplete{err}
	}
	return report.New(state, engine.Standings(job, state)), nil
}

func newStatusCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show where each stage stands, and why one is stale", Example: "  sluice status\n  sluice status --format json", Args: cobra.NoArgs}
	format := addFormatFlag(cmd)
	cmd.RunE = g.withProject(func(cmd *cobra.Command, p *project, _ []string) error {
		r, err := p.report()
		if err != nil {
			return err
		} else if *format == jsonFormat {
			return writeJSON(cmd.OutOrStdout(), r)
		}
		printer := newPrinter(cmd.OutOrStdout(), p.tree())
		printer.Status(r, report.Language(p.Report.Language))
		return unwritten(printer.Flush())
	})
	return cmd
}

func newReportCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "report", Short: "Print what was read, what was checked, and what could not be", Args: cobra.NoArgs}
	format := addFormatFlag(cmd, append(sharedFormats, "json")...)
	cmd.Example = "  sluice report\n  sluice report --format html > report.html"
	cmd.RunE = g.withProject(func(cmd *cobra.Command, p *project, _ []string) error {
		r, err := p.report()
		if err != nil {
			return err
		} else if *format == jsonFormat {
			return writeJSON(cmd.OutOrStdout(), r)
		}
		return p.writeAs(cmd.OutOrStdout(), *format, r, p.tree())
	})
	return cmd
}
