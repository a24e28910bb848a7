package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/project"
)

func (a *app) statusCommand() *cobra.Command {
	return withFormats(&cobra.Command{
		Use: "status", Short: "Show where each stage stands, and why one is stale",
		Example: "  sluice status\n  sluice status --format json", Args: cobra.NoArgs,
		RunE: a.withProject(a.status),
	})
}

func (a *app) reportCommand() *cobra.Command {
	return withFormats(&cobra.Command{
		Use: "report", Short: "Print what was read, what was checked, and what could not be",
		Example: "  sluice report\n  sluice report --format html > report.html", Args: cobra.NoArgs,
		RunE: a.withProject(a.status),
	}, append(sharedFormats, "json")...)
}

// status serves both commands, which differ only in their formats.
func (a *app) status(ctx context.Context, p *project.Project, _ []string) error {
	r, err := p.Status(ctx)
	if err != nil {
		return err
	} else if a.format != "text" {
		return a.writeReport(p, r, p.Tree())
	}
	a.stdout.Stages(r)
	a.stdout.Next(r, languageOf(p))
	return nil
}
