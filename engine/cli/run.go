package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"golang.org/x/term"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

func (a *app) run(ctx context.Context, p *project.Project, _ []string) (err error) {
	o := a.running
	if o.Jobs < 1 {
		return errors.New("--jobs must be 1 or more")
	}
	if a.shard != "" {
		if o.Shard, err = journal.ParseShard(a.shard); err != nil {
			return err
		}
	}
	if a.dryRun {
		return a.preview(ctx, p, o)
	}
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) {
		o.Ask = a.askPerson
	}
	if os.Getenv("GOGC") == "" { // A batch's report is made of a few large buffers, which would double the peak if they lingered.
		debug.SetGCPercent(50)
	}
	file := report.Files(p.ReportDir(o.Shard))[0]
	r, err := p.Run(ctx, o)
	if r.Outcome == "" {
		return err
	}
	return cmp.Or(a.conclude(p, r, file, err), exitForRun(r, a.strict))
}

// conclude prints the summary of a report, or all of it if it is unsaved.
func (a *app) conclude(p *project.Project, r report.Report, file string, unsaved error) (err error) {
	out := a.stdout
	if document, _ := p.Stdout(r); workflow.WritesStdout(p.Config().Stages) {
		a.stdout.Document(document)
		out = a.stderr
	}
	switch {
	case a.format == "json":
		err = writeJSON(out, r)
		out = a.stderr
	case unsaved != nil:
		fmt.Fprint(out, r.Markdown(languageOf(p)))
	default:
		out.Report(r, textIn(p.Tree()))
	}
	if unsaved != nil {
		return fmt.Errorf("the report is unsaved, and has only been printed: %w", unsaved)
	}
	out.Linef("Report: %s", file)
	out.Next(r, languageOf(p))
	return err
}

func exitForRun(r report.Report, strict bool) error {
	switch {
	case r.Outcome == report.Incomplete:
		return exitIncomplete
	case r.Outcome == report.Waiting:
		return exitWaiting
	case r.Outcome == report.Failed, strict && r.Verdict == rules.Fail:
		return exitFailed
	}
	return nil
}

// status also serves `sluice report`, which differs only in its formats.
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
