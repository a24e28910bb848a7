package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/lsp"
	"sluice.example/sluice/engine/internal/mcp"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
)

func serveMCP(ctx context.Context, p *project.Project, _ []string) error {
	job, err := p.Plan(ctx)
	if err != nil {
		return err
	}
	server := &mcp.Server{Job: job, Version: version()}
	server.Plan = func(ctx context.Context) (session.Job, error) { return p.Plan(ctx) }
	server.Conclude = func(j *journal.Journal) string { return sumUp(p, server.Job, j.State) }
	return failure.Incomplete(server.Serve(ctx))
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

func (a *app) serveLSP(ctx context.Context, _ []string) error {
	err := lsp.Serve(ctx, standardStreams{os.Stdin, os.Stdout}, a.options, version())
	if errors.Is(err, lsp.ErrNoShutdown) {
		a.stderr.Notef("%v", err)
		return exitFailed
	}
	return err
}

type standardStreams struct {
	io.ReadCloser
	io.Writer
}
