package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/mcp"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
)

func (a *app) mcpCommand() *cobra.Command {
	return a.withPermissions(&cobra.Command{
		Use:   "mcp",
		Short: "Let a coding agent work the stages, over MCP on standard input and output",
		Long: "Serve the stages of sluice.toml to an MCP client, under the same gates, permissions and journal as `sluice run`.\n" +
			"A client's own file tools are outside the write policy; the gates still judge what they write.",
		Example: `  {"mcpServers": {"sluice": {"command": "sluice", "args": ["-C", "path/to/project", "mcp"]}}}`,
		Args:    cobra.NoArgs,
		RunE: a.withProject(func(ctx context.Context, p *project.Project, _ []string) error {
			job, err := p.Plan(ctx)
			if err != nil {
				return err
			}
			server := &mcp.Server{Job: job, Version: version()}
			server.Plan = func(ctx context.Context) (session.Job, error) { return p.Plan(ctx) }
			server.Conclude = func(j *journal.Journal) string { return sumUp(p, server.Job, j.State) }
			if err := server.Serve(ctx); err != nil {
				return incomplete{err}
			}
			return nil
		}),
	})
}

// sumUp saves the report of a run, and returns what `sluice run` would print of it.
func sumUp(p *project.Project, job session.Job, state *journal.State) string {
	var out strings.Builder
	r := report.New(state, session.Standings(job, state))
	terminal.NewPrinter(&out).Report(r, textIn(p.Tree()))
	if err := r.Save(job.Workspace, p.Config().Report.Dir, languageOf(p)); err != nil {
		fmt.Fprintln(&out, "The report is unsaved:", err)
	}
	return out.String() + strings.Join(r.Next(languageOf(p), terminal.Line), "\n")
}
