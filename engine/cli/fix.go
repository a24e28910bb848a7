package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/fix"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

type fixer struct {
	checker
	diff, noModel, unsafe bool
}

func (a *app) fixCommand() *cobra.Command {
	f := &fixer{checker: checker{app: a}}
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Repair what check finds, and change nothing else",
		Long: "Apply each safe replacement that a finding carries, and have the model rewrite each sentence that holds another.\n" +
			"A change stays only if its finding goes and no other appears. `sluice restore` puts an original back.\n" +
			"With -, be a filter for an editor: read standard input, apply what needs no model, and write the text to standard output.",
		Example: "  sluice fix --diff docs\n  sluice fix --no-model\n  sluice fix -e image-alt README.md",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case !slices.Contains(args, "-"):
				return f.inEachProject(cmd.Context(), args, f.fix)
			case len(args) > 1 || f.Since != "" || f.ChangedLines:
				return errors.New("fix - is a filter for one text; name no other path, and do not pass --changed")
			}
			return f.inEachProject(cmd.Context(), args, f.filter)
		},
	}
	cmd.Flags().BoolVar(&f.diff, "diff", false, "print a patch, and write nothing")
	cmd.Flags().BoolVar(&f.noModel, "no-model", false, "apply only the findings that carry their own replacement")
	cmd.Flags().BoolVar(&f.unsafe, "unsafe", false, "also apply the replacements that may change the meaning")
	return f.withFlags(cmd)
}

func (f *fixer) fix(ctx context.Context, in *input) error {
	repairs, err := in.Fix(ctx, project.FixOptions{CheckOptions: f.optionsFor(in), DryRun: f.diff, NoModel: f.noModel, Unsafe: f.unsafe})
	var found []rules.Result
	for _, name := range slices.Sorted(maps.Keys(repairs)) {
		found = append(found, repairs[name].Found...)
		f.showRepair(name, repairs[name])
	}
	if err != nil || f.diff {
		return cmp.Or(err, exitFor(rules.Verdict(found)))
	}
	return f.check(ctx, in)
}

// filter exits with 0 though findings are left, since an editor would otherwise throw its output away.
func (f *fixer) filter(ctx context.Context, in *input) error {
	name := in.paths[0]
	text := in.overlay[name]
	if len(text) > facts.MaxSize {
		return incomplete{facts.ErrTooLarge}
	}
	f.Editing = true
	repairs, err := in.Fix(ctx, project.FixOptions{CheckOptions: f.optionsFor(in), DryRun: true, Unsafe: f.unsafe})
	if err != nil {
		return err
	}
	repair := repairs[name]
	f.showRepair(name, repair)
	if repair.Mended != nil {
		text = repair.After
	}
	if !f.diff {
		_, _ = f.stdout.Write(text)
	}
	f.stderr.Incomplete(repair.Found)
	if rules.Verdict(repair.Found) == rules.Incomplete {
		return exitIncomplete
	}
	return nil
}

func (f *fixer) showRepair(name string, repair fix.Repair) {
	if repair.Err != nil {
		f.stderr.Notef("%s is left alone: %v", terminal.Line(name), repair.Err)
	}
	verb := "mended"
	if f.diff && repair.Mended != nil {
		verb = "would mend"
		f.stdout.Patch(patchOf(name, repair.Before, repair.After))
	}
	slices.SortStableFunc(repair.Mended, func(a, b fix.Mended) int { return a.Line - b.Line })
	for _, m := range repair.Mended {
		how := verb
		if m.ByModel {
			how += " by the model"
		}
		f.stderr.Linef("%s:%d: %s: %s", terminal.Path(name), m.Line, how, m.Message)
	}
	for _, r := range repair.Refused {
		f.stderr.Linef("%s:%d: not mended, since %s: %s", terminal.Path(name), r.Line, r.Reason, r.Message)
	}
}

// patchOf shows the bytes themselves, so that git can apply it, unless they are UTF-16 or UTF-32.
func patchOf(name string, before, after []byte) string {
	if bytes.IndexByte(before, 0) >= 0 {
		was, _ := facts.Decode(before) // The fixer has read both.
		now, _ := facts.Decode(after)
		before, after = []byte(was), []byte(now)
	}
	_, patch, _ := bytes.Cut(diff.Diff(terminal.Line("a/"+name), before, terminal.Line("b/"+name), after), []byte("\n"))
	return string(patch)
}
