package cli

import (
	"context"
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

// A checker holds the flags that check and fix share.
type checker struct {
	*app
	project.CheckOptions
	stdinName   string
	statistics  bool
	maxWarnings int
}

func (a *app) checkCommand() *cobra.Command {
	c := &checker{app: a}
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Run rules over files and folders",
		Long: "Run the [rules] of sluice.toml over files and folders; - is standard input.\n" +
			"With no configuration and no -e, run the built-in rules that need no arguments.",
		Example: "  sluice check docs\n  sluice check -e 'words in 500..2000' -e 'has_sections(\"Usage\")' README.md\n" +
			"  sluice check -e no-broken-links --watch\n  sluice check --changed=origin/main --format github",
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.Watch {
				return c.watch(cmd.Context(), args)
			}
			return c.inEachProject(cmd.Context(), args, c.check)
		},
	}
	cmd.Flags().BoolVar(&c.Watch, "watch", false, "check again whenever a file changes")
	return c.withFlags(cmd)
}

func (c *checker) withFlags(cmd *cobra.Command) *cobra.Command {
	flags := cmd.Flags()
	flags.StringVar(&c.Since, "changed", "",
		"only the findings in files that have changed, and any other that is new; with --changed=`REVISION`, since that")
	flags.Lookup("changed").NoOptDefVal = "HEAD"
	flags.StringArrayVarP(&c.Rules, "expr", "e", nil, "run this `RULE`, an expression or a name, in place of the configured ones (repeatable)")
	flags.BoolVar(&c.ChangedLines, "changed-lines", false, "like --changed, by lines")
	flags.StringVar((*string)(&c.MinSeverity), "min-severity", "", "leave out the findings below `LEVEL`: info, warning or error")
	flags.BoolVar(&c.NoBaseline, "no-baseline", false, "report the findings that sluice.baseline hides too")
	flags.BoolVar(&c.NoCache, "no-cache", false, "use no saved results, and save none")
	flags.BoolVar(&c.statistics, "statistics", false, "count the findings of each rule, and do not list them")
	flags.IntVar(&c.maxWarnings, "max-warnings", -1, "exit with 1 if there are more than `N` warnings")
	addStdinFlag(cmd, &c.stdinName)
	return c.withPermissions(withFormats(cmd, append([]string{"text", "json"}, sharedFormats...)...))
}

// inEachProject runs a check or a fix in each project that the arguments lie in, and returns the worst outcome.
func (c *checker) inEachProject(ctx context.Context, args []string, run func(context.Context, *input) error) error {
	c.MinSeverity = rules.Severity(strings.ToLower(string(c.MinSeverity)))
	if !slices.Contains([]rules.Severity{"", rules.Info, rules.Warning, rules.Error}, c.MinSeverity) {
		return fmt.Errorf("--min-severity cannot be %q; write info, warning or error", c.MinSeverity)
	}
	groups := c.byProject(args)
	if len(groups) > 1 && c.format != "text" && c.format != "github" {
		return fmt.Errorf("the files lie in %d projects, and --format %s is for one; check each with -C", len(groups), c.format)
	}
	var worst exitCode
	for _, group := range groups {
		err := c.withPaths(ctx, group, c.stdinName, run)
		if isUnreported(err) {
			return err
		}
		code, _ := errors.AsType[exitCode](err)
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

// optionsFor completes the flags with what one project was given.
func (c *checker) optionsFor(in *input) project.CheckOptions {
	o := c.CheckOptions
	o.Paths, o.Rules, o.Overlay = in.paths, in.rules(o.Rules), in.overlay
	return o
}

// A checkReport is what a check prints as JSON.
type checkReport struct {
	Verdict    rules.Status           `json:"verdict"`
	Results    []rules.Result         `json:"results"`
	Baseline   *project.BaselineCount `json:"baseline,omitempty"`
	Statistics []terminal.RuleTally   `json:"statistics,omitzero"`
}

func (c *checker) check(ctx context.Context, in *input) (err error) {
	var found checkReport
	options := c.optionsFor(in)
	options.OnBaseline = func(count project.BaselineCount) { found.Baseline = &count }
	found.Results, err = in.Check(ctx, options)
	if c.Since == "HEAD" && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; to name a revision, write --changed=REVISION", err)
	} else if err != nil {
		return err
	}
	found.Verdict = rules.Verdict(found.Results)
	if c.statistics {
		found.Statistics = terminal.Tally(found.Results)
	}
	warnings := 0
	for _, r := range found.Results {
		if r.Severity == rules.Warning {
			warnings += len(r.Findings)
		}
	}
	tooMany := c.maxWarnings >= 0 && warnings > c.maxWarnings
	if tooMany && found.Verdict == rules.Pass {
		found.Verdict = rules.Fail
	}
	if err := c.write(in, found); err != nil {
		return err
	}
	if tooMany {
		c.stderr.Notef("the check fails with %s, since --max-warnings is %d", terminal.Count(warnings, "warning"), c.maxWarnings)
	}
	return exitFor(found.Verdict)
}

func (c *checker) write(in *input, found checkReport) error {
	out, isText := c.stdout, c.format == "text"
	if c.format == "json" {
		return writeJSON(out, found)
	} else if !isText {
		r := report.OfCheck(found.Results)
		r.Verdict = found.Verdict
		if err := c.writeReport(in.Project, r, in.tree()); err != nil {
			return err
		}
		out = c.stderr // That format has no place for the rest.
	}
	if c.statistics {
		out.Statistics(found.Results, found.Statistics)
	} else if isText {
		out.Results(found.Results, textIn(in.tree()))
	}
	if found.Baseline != nil {
		out.Baseline(found.Baseline.Hidden, found.Baseline.Mended)
	}
	if isText {
		out.Summary(found.Verdict, found.Results)
	}
	return nil
}
