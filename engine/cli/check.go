package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

type checkOptions struct {
	format                                                  *format
	lines                                                   []string
	stdinName, minSeverity                                  string
	since                                                   string // Since is the revision that --changed names.
	watching, changedLines, noBaseline, noCache, statistics bool
	maxWarnings                                             int
}

func newCheckCommand(g *globals) *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Run rules over files and folders",
		Long: "Run the [rules] of sluice.toml over files and folders; - is standard input.\n" +
			"With no configuration and no -e, run the built-in rules that need no arguments.",
		Example: "  sluice check docs\n  sluice check -e 'words in 500..2000' -e 'has_sections(\"Usage\")' README.md\n" +
			"  sluice check -e no-broken-links --watch\n  sluice check --changed=origin/main --format github",
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.watching {
				return o.watch(cmd, g, args)
			}
			return o.inEachProject(cmd, g, args, o.run)
		},
	}
	o.addFlags(cmd, g)
	addStdinFlag(cmd, &o.stdinName)
	cmd.Flags().BoolVar(&o.watching, "watch", false, "check again whenever a file changes")
	return cmd
}

func (o *checkOptions) addFlags(cmd *cobra.Command, g *globals) {
	o.format = addFormatFlag(cmd, append([]string{"text", "json"}, sharedFormats...)...)
	cmd.Flags().StringVar(&o.since, "changed", "",
		"only the findings in files that have changed, and any other that is new; with --changed=`REVISION`, since that")
	cmd.Flags().Lookup("changed").NoOptDefVal = "HEAD"
	cmd.Flags().StringArrayVarP(&o.lines, "expr", "e", nil,
		"run this `RULE`, an expression or a name, in place of the configured ones (repeatable)")
	cmd.Flags().BoolVar(&o.changedLines, "changed-lines", false, "like --changed, by lines")
	cmd.Flags().StringVar(&o.minSeverity, "min-severity", "", "leave out the findings below `LEVEL`: info, warning or error")
	cmd.Flags().BoolVar(&o.noBaseline, "no-baseline", false, "report the findings that sluice.baseline hides too")
	cmd.Flags().BoolVar(&o.noCache, "no-cache", false, "use no saved results, and save none")
	cmd.Flags().BoolVar(&o.statistics, "statistics", false, "count the findings of each rule, and do not list them")
	cmd.Flags().IntVar(&o.maxWarnings, "max-warnings", -1, "exit with 1 if there are more than `N` warnings")
	g.addPermissionFlags(cmd)
}

// inEachProject runs a check or a fix in each project that the arguments lie in, and returns the worst outcome.
func (o *checkOptions) inEachProject(cmd *cobra.Command, g *globals, args []string, run func(*cobra.Command, *input) error) error {
	o.minSeverity = strings.ToLower(o.minSeverity)
	if !slices.Contains([]rules.Severity{"", rules.Info, rules.Warning, rules.Error}, rules.Severity(o.minSeverity)) {
		return fmt.Errorf("--min-severity cannot be %q; write info, warning or error", o.minSeverity)
	}
	groups := g.byProject(args)
	if len(groups) > 1 && *o.format != "text" && *o.format != "github" {
		return fmt.Errorf("the files lie in %d projects, and --format %s is for one; check each with -C", len(groups), *o.format)
	}
	var worst exitCode
	for _, group := range groups {
		in, err := g.openPaths(cmd.Context(), group, cmd.InOrStdin(), o.stdinName)
		if err != nil {
			return err
		}
		err = run(cmd, in)
		_ = in.Close()
		code, reported := errors.AsType[exitCode](err)
		if err != nil && !reported {
			return err
		}
		worst = max(worst, code)
	}
	if worst != 0 {
		return worst
	}
	return nil
}

func addStdinFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "stdin-name", "stdin.md", "read - as the file at this `PATH`, which sets its format and where its links start")
}

// collectRarely trades memory for time: a check keeps little, so the default would collect every few files.
func collectRarely() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(100)
		ballast = make([]byte, 32<<20)
	}
}

// ballast is never touched, so it raises the collector's threshold and takes no memory.
var ballast []byte //nolint:unused // It is used only for its size.

func (o *checkOptions) of(in *input) project.CheckOptions {
	return project.CheckOptions{
		Paths: in.paths, Rules: in.rules(o.lines), MinSeverity: rules.Severity(o.minSeverity), Since: o.since, ChangedLines: o.changedLines,
		NoBaseline: o.noBaseline, NoCache: o.noCache, Overlay: in.overlay, Watch: o.watching,
	}
}

func (o *checkOptions) run(cmd *cobra.Command, in *input) (err error) {
	collectRarely()
	var found checkReport
	options := o.of(in)
	options.OnBaseline = func(count project.BaselineCount) { found.Baseline = &count }
	found.Results, err = in.Check(cmd.Context(), options)
	if o.since == "HEAD" && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; to name a revision, write --changed=REVISION", err)
	} else if err != nil {
		return err
	}
	found.Verdict = rules.Verdict(found.Results)
	tallies := terminal.Tally(found.Results)
	if o.statistics {
		found.Statistics = tallies
	}
	warnings := 0
	for _, tally := range tallies {
		if tally.Severity == rules.Warning {
			warnings += tally.Count
		}
	}
	tooMany := o.maxWarnings >= 0 && warnings > o.maxWarnings
	if tooMany && found.Verdict == rules.Pass {
		found.Verdict = rules.Fail
	}
	if err := o.write(cmd, in, found); err != nil {
		return err
	}
	if tooMany {
		fmt.Fprintf(cmd.ErrOrStderr(), "sluice: the check fails with %s, since --max-warnings is %d\n",
			terminal.Count(warnings, "warning"), o.maxWarnings)
	}
	return exitFor(found.Verdict)
}

// A checkReport is what a check prints as JSON.
type checkReport struct {
	Verdict    rules.Status           `json:"verdict"`
	Results    []rules.Result         `json:"results"`
	Baseline   *project.BaselineCount `json:"baseline,omitempty"`
	Statistics []terminal.RuleTally   `json:"statistics,omitzero"`
}

func (o *checkOptions) write(cmd *cobra.Command, in *input, found checkReport) error {
	out := cmd.OutOrStdout()
	if *o.format == jsonFormat {
		return writeJSON(out, found)
	} else if *o.format != "text" {
		r := report.OfCheck(found.Results)
		r.Verdict = found.Verdict
		if err := writeAs(out, in.Project, *o.format, r, in.tree()); err != nil {
			return err
		}
		out = cmd.ErrOrStderr() // That format has no place for the rest.
	}
	printer := newPrinter(out, in.tree())
	switch {
	case o.statistics:
		printer.Statistics(found.Results, found.Statistics)
	case *o.format == "text":
		printer.Results(found.Results)
	}
	if found.Baseline != nil {
		printer.Baseline(found.Baseline.Hidden, found.Baseline.Mended)
	}
	if *o.format == "text" {
		printer.Summary(found.Verdict, found.Results)
	}
	return unwritten(printer.Flush())
}
