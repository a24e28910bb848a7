package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/mcp"
	"sluice.example/sluice/engine/report"
)

func newMCPCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Let a coding agent work the stages, over MCP on standard input and output",
		Long: "Serve the stages of sluice.toml to an MCP client, under the same gates, permissions and journal as `sluice run`.\n" +
			"A client's own file tools are outside the write policy; the gates still judge what they write.",
		Example: `  {"mcpServers": {"sluice": {"command": "sluice", "args": ["-C", "path/to/project", "mcp"]}}}`,
		Args:    cobra.NoArgs,
		RunE: g.withProject(func(cmd *cobra.Command, p *project, _ []string) error {
			job, err := p.job(nil, false)
			if err == nil {
				err = p.permitJob(cmd.Context(), job, false)
			}
			if err != nil {
				return err
			}
			server := &mcp.Server{
				Project: job, Version: version(),
				Open:     func() (*journal.Journal, error) { return openJournal(p, journal.Options{}) },
				Conclude: func(j *journal.Journal) string { return p.sumUp(report.New(j.State, engine.Standings(job, j.State))) },
			}
			if err := server.Serve(cmd.Context()); err != nil {
				return incomplete{err}
			}
			return nil
		}),
	}
	g.addPermissionFlags(cmd)
	return cmd
}

// sumUp saves a report, and returns what `sluice run` would print of it.
func (p *project) sumUp(r report.Report) string {
	var out strings.Builder
	language, printer := report.Language(p.Report.Language), newPrinter(&out, p.tree())
	printer.Report(r)
	_ = printer.Flush() // it is written to memory
	if err := r.Save(p.workspace, p.Report.Dir, language); err != nil {
		fmt.Fprintln(&out, "The report is unsaved:", err)
	}
	return out.String() + strings.Join(r.Next(language, terminal.Line), "\n")
}
