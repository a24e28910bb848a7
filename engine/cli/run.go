package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

type runFlags struct {
	project.RunOptions
	shard          string
	strict, dryRun bool
}

func (a *app) runCommand() *cobra.Command {
	var o runFlags
	cmd := &cobra.Command{
		Use:   "run [FILE]",
		Short: "Drive the model through the stages of sluice.toml",
		Long: "Drive the model through the stages of sluice.toml.\n" +
			"A run resumes the last: it does only what a change or an interruption has left to do.",
		Example: "  sluice run\n  sluice run --dry-run\n" +
			"  sluice -C examples/calculator run --fresh --set model.name=granite3.3:2b --set model.seed=3",
		Args:   cobra.MaximumNArgs(1),
		PreRun: a.useConfig,
		RunE:   a.withProject(func(ctx context.Context, p *project.Project, _ []string) error { return a.run(ctx, p, o) }),
	}
	cmd.Flags().BoolVar(&o.strict, "strict", false, "exit 1 also when an observe rule fails")
	cmd.Flags().BoolVar(&o.Fresh, "fresh", false, "set the last run aside, and do every stage again")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "print the plan and each first prompt; call no model and write nothing")
	cmd.Flags().StringArrayVar(&o.Skip, "skip", nil, "leave out this `STAGE` (repeatable)")
	cmd.Flags().IntVar(&o.Jobs, "jobs", 1, "work on `N` items of a for_each at once")
	cmd.Flags().StringVar(&o.shard, "shard", "", "do only share `K/N` of each for_each's items; K counts from 1")
	return a.withPermissions(withFormats(cmd))
}

func (a *app) run(ctx context.Context, p *project.Project, o runFlags) (err error) {
	if o.Jobs < 1 {
		return errors.New("--jobs must be 1 or more")
	}
	if o.shard != "" {
		if o.Shard, err = journal.ParseShard(o.shard); err != nil {
			return err
		}
	}
	if o.dryRun {
		return a.dryRun(ctx, p, o.RunOptions)
	}
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) {
		o.Ask = a.askPerson
	}
	if os.Getenv("GOGC") == "" { // A batch's report is made of a few large buffers, which would double the peak if they lingered.
		debug.SetGCPercent(50)
	}
	file := report.Files(p.ReportDir(o.Shard))[0]
	r, err := p.Run(ctx, o.RunOptions)
	if r.Outcome == "" {
		return err
	}
	return cmp.Or(a.conclude(p, r, file, err), exitForRun(r, o.strict))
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
		out, err = a.stderr, writeJSON(out, r)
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
