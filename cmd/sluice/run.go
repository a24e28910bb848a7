package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/report"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

type runOptions struct {
	format                *format
	skip                  []string
	shard                 string
	jobs                  int
	strict, fresh, dryRun bool
}

func newRunCommand(g *globals) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:     "run [FILE]",
		Short:   "Drive the model through the stages of sluice.toml",
		Long:    "Drive the model through the stages of sluice.toml. A run resumes the last: it does only what a change or an interruption has left to do.",
		Example: "  sluice run\n  sluice run --dry-run\n  sluice -C examples/calculator run --fresh --set model.name=qwen3:4b-instruct --set model.seed=3",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				g.file = args[0]
			}
			return g.withProject(o.run)(cmd, nil)
		},
	}
	o.format = addFormatFlag(cmd)
	cmd.Flags().BoolVar(&o.strict, "strict", false, "exit 1 also when an observe rule fails")
	cmd.Flags().BoolVar(&o.fresh, "fresh", false, "set the last run aside, and do every stage again")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "print the plan and each first prompt; call no model and write nothing")
	cmd.Flags().StringArrayVar(&o.skip, "skip", nil, "leave out this `STAGE` (repeatable)")
	cmd.Flags().IntVar(&o.jobs, "jobs", 1, "work on `N` items of a for_each at once")
	cmd.Flags().StringVar(&o.shard, "shard", "", "do only share `K/N` of each for_each's items; K counts from 1")
	g.addPermissionFlags(cmd)
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command, p *project, _ []string) error {
	job, err := p.job(o.skip, false)
	if err != nil {
		return err
	} else if job.Shard, err = o.share(job); err != nil {
		return err
	} else if o.dryRun {
		return dryRun(cmd, p, job, o)
	} else if err := p.permitJob(cmd.Context(), job, true); err != nil {
		return err
	}
	if job.Shard.Count > 0 {
		p.Report.Dir = job.Shard.Dir()
	}
	j, err := openJournal(p, journal.Options{Shard: job.Shard, Fresh: o.fresh})
	if err != nil {
		return err
	}
	defer j.Close()

	p.agent.Progress, p.agent.Jobs = terminal.NewProgress(cmd.ErrOrStderr(), job.Plan.Stages), o.jobs
	p.fleet.OnDown = func(err error) { p.agent.Progress.Note("the other hosts take over from one: " + err.Error()) }
	session := engine.Begin(cmd.Context(), job, j, p.agent.Limits)
	for p.agent.Run(cmd.Context(), session); askPerson(cmd, job, j); p.agent.Run(cmd.Context(), session) {
		session.Rewind()
	}
	if os.Getenv("GOGC") == "" { // a batch's report is made of a few large buffers, which would double the peak if they lingered
		debug.SetGCPercent(25)
	}
	return o.conclude(cmd, p, report.New(j.State, engine.Standings(job, j.State)), j.RunUsage, j.Err())
}

func (o *runOptions) share(job engine.Project) (shard journal.Shard, err error) {
	switch {
	case o.jobs < 1:
		return shard, errors.New("--jobs must be 1 or more")
	case o.shard == "":
		return shard, nil
	case !slices.ContainsFunc(job.Plan.Stages, func(s *workflow.Stage) bool { return s.Batch != nil && !s.Skip }):
		return shard, errors.New("--shard splits the items of a for_each, and no stage has one")
	}
	return journal.ParseShard(o.shard)
}

func openJournal(p *project, options journal.Options) (*journal.Journal, error) {
	options.Alongside = report.Files(p.Report.Dir)
	j, err := journal.Open(p.workspace, options)
	if err != nil && !errors.Is(err, journal.ErrHeld) {
		err = incomplete{err}
	}
	return j, err
}

// conclude saves the report, and prints it if that fails.
func (o *runOptions) conclude(cmd *cobra.Command, p *project, r report.Report, spent journal.Usage, unsaved error) error {
	language, out := report.Language(p.Report.Language), cmd.OutOrStdout()
	if unsaved == nil {
		unsaved = r.Save(p.workspace, p.Report.Dir, language)
	} else {
		r.Outcome, r.Verdict = report.Incomplete, rules.Incomplete
	}
	var err error
	notes := out
	switch {
	case *o.format == jsonFormat:
		r.Usage, notes = spent, cmd.ErrOrStderr()
		err = writeJSON(out, r)
	case unsaved != nil:
		_, err = fmt.Fprint(out, r.Markdown(language))
	default:
		r.Usage = spent
		printer := newPrinter(out, p.tree())
		printer.Report(r)
		err = unwritten(printer.Flush())
	}
	if unsaved == nil {
		fmt.Fprintf(notes, "Report: %s\n%s\n", terminal.Line(report.Files(p.Report.Dir)[0]), strings.Join(r.Next(language, terminal.Line), "\n"))
	}
	switch {
	case unsaved != nil:
		return incomplete{fmt.Errorf("the report is unsaved, and has only been printed: %w", unsaved)}
	case err != nil:
		return err
	case r.Outcome == report.Incomplete:
		return exitIncomplete
	case r.Outcome == report.Waiting:
		return exitWaiting
	case r.Outcome == report.Failed, o.strict && r.Verdict == rules.Fail:
		return exitFailed
	}
	return nil
}
