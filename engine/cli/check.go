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

	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

func (a *app) check(ctx context.Context, args []string) error {
	if a.checking.Watch {
		return a.watch(ctx, args)
	}
	return a.inEachProject(ctx, args, a.checkInput)
}

// inEachProject runs a check or a fix in each project that the arguments lie in, and returns the worst outcome.
func (a *app) inEachProject(ctx context.Context, args []string, run func(context.Context, *input) error) error {
	a.checking.MinSeverity = rules.Severity(strings.ToLower(string(a.checking.MinSeverity)))
	if !slices.Contains([]rules.Severity{"", rules.Info, rules.Warning, rules.Error}, a.checking.MinSeverity) {
		return fmt.Errorf("--min-severity cannot be %q; write info, warning or error", a.checking.MinSeverity)
	}
	groups := a.byProject(args)
	if len(groups) > 1 && a.format != "text" && a.format != "github" {
		return fmt.Errorf("the files lie in %d projects, and --format %s is for one; check each with -C", len(groups), a.format)
	}
	var worst exitCode
	for _, group := range groups {
		err := a.withPaths(run)(ctx, group)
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
func (a *app) optionsFor(in *input) project.FixOptions {
	o := a.checking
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

func (a *app) checkInput(ctx context.Context, in *input) (err error) {
	var found checkReport
	options := a.optionsFor(in).CheckOptions
	options.OnBaseline = func(count project.BaselineCount) { found.Baseline = &count }
	found.Results, err = in.Check(ctx, options)
	if a.checking.Since == "HEAD" && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; to name a revision, write --changed=REVISION", err)
	} else if err != nil {
		return err
	}
	found.Verdict = rules.Verdict(found.Results)
	if a.statistics {
		found.Statistics = terminal.Tally(found.Results)
	}
	warnings := 0
	for _, r := range found.Results {
		if r.Severity == rules.Warning {
			warnings += len(r.Findings)
		}
	}
	tooMany := a.maxWarnings >= 0 && warnings > a.maxWarnings
	if tooMany && found.Verdict == rules.Pass {
		found.Verdict = rules.Fail
	}
	if err := a.writeCheck(in, found); err != nil {
		return err
	}
	if tooMany {
		a.stderr.Notef("the check fails with %s, since --max-warnings is %d", terminal.Count(warnings, "warning"), a.maxWarnings)
	}
	return exitFor(found.Verdict)
}

func (a *app) writeCheck(in *input, found checkReport) error {
	out, isText := a.stdout, a.format == "text"
	if a.format == "json" {
		return writeJSON(out, found)
	} else if !isText {
		r := report.OfCheck(found.Results)
		r.Verdict = found.Verdict
		if err := a.writeReport(in.Project, r, in.tree()); err != nil {
			return err
		}
		out = a.stderr // That format has no place for the rest.
	}
	if a.statistics {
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

func (a *app) baseline(ctx context.Context, in *input) error {
	results, count, err := in.Baseline(ctx, project.CheckOptions{Paths: in.paths, Rules: a.checking.Rules, Overlay: in.overlay}, a.prune)
	if err != nil {
		return err
	}
	// What is left is in no file, or could not be checked. A prune leaves the new findings too, which are for `check` to report.
	left := slices.DeleteFunc(results, func(r rules.Result) bool {
		return r.Status != rules.Incomplete && (r.Path != "" || r.Status != rules.Fail)
	})
	a.stdout.Results(left, textIn(in.tree()))
	summary := terminal.Count(count.Entries, "finding")
	if a.prune {
		summary += fmt.Sprintf(", less %d mended", count.Mended)
	}
	if len(left) > 0 {
		summary += "; what is shown above cannot be recorded"
	}
	a.stdout.Linef("Wrote sluice.baseline with %s", summary)
	return exitFor(rules.Verdict(left))
}
