package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/term"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/project"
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
		Use:   "run [FILE]",
		Short: "Drive the model through the stages of sluice.toml",
		Long: "Drive the model through the stages of sluice.toml.\n" +
			"A run resumes the last: it does only what a change or an interruption has left to do.",
		Example: "  sluice run\n  sluice run --dry-run\n" +
			"  sluice -C examples/calculator run --fresh --set model.name=granite3.3:2b --set model.seed=3",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				g.file = args[0]
			}
			g.stdin = pipedInput()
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

func (o *runOptions) run(cmd *cobra.Command, p *project.Project, _ []string) (err error) {
	options := project.RunOptions{Skip: o.skip, Jobs: o.jobs, Fresh: o.fresh}
	if o.jobs < 1 {
		return errors.New("--jobs must be 1 or more")
	}
	if o.shard != "" {
		options.Shard, err = journal.ParseShard(o.shard)
		if err != nil {
			return err
		}
	}
	if o.dryRun {
		return dryRun(cmd, p, options, *o.format)
	}
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) {
		options.Ask = askPerson
	}
	if os.Getenv("GOGC") == "" { // A batch's report is made of a few large buffers, which would double the peak if they lingered.
		debug.SetGCPercent(50)
	}
	dir := p.Config().Report.Dir
	if options.Shard.Count > 0 {
		dir = options.Shard.Dir()
	}
	r, err := p.Run(cmd.Context(), options)
	if r.Outcome == "" {
		return err
	}
	return o.conclude(cmd, p, r, report.Files(dir)[0], err)
}

// conclude prints the summary of a report, or all of it if it is unsaved, and returns the exit code.
func (o *runOptions) conclude(cmd *cobra.Command, p *project.Project, r report.Report, file string, unsaved error) (err error) {
	out, notes := cmd.OutOrStdout(), cmd.OutOrStdout()
	if document, _ := p.Stdout(r); workflow.WritesStdout(p.Config().Stages) {
		if err := printDocument(out, document); err != nil {
			return unwritten(err)
		}
		out, notes = cmd.ErrOrStderr(), cmd.ErrOrStderr()
	}
	switch {
	case *o.format == jsonFormat:
		notes, err = cmd.ErrOrStderr(), writeJSON(out, r)
	case unsaved != nil:
		_, err = fmt.Fprint(out, r.Markdown(languageOf(p)))
	default:
		printer := newPrinter(out, p.Tree())
		printer.Report(r)
		err = unwritten(printer.Flush())
	}
	if unsaved != nil {
		return fmt.Errorf("the report is unsaved, and has only been printed: %w", unsaved)
	}
	fmt.Fprintf(notes, "Report: %s\n%s\n", terminal.Line(file), strings.Join(r.Next(languageOf(p), terminal.Line), "\n"))
	return cmp.Or(err, exitForRun(r, o.strict))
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
