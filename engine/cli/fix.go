package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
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

type fixOptions struct {
	checkOptions
	diff, noModel, unsafe bool
}

func newFixCommand(g *globals) *cobra.Command {
	var o fixOptions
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
				return o.inEachProject(cmd, g, args, o.run)
			case len(args) > 1 || o.since != "" || o.changedLines:
				return errors.New("fix - is a filter for one text; name no other path, and do not pass --changed")
			}
			return o.inEachProject(cmd, g, args, o.filter)
		},
	}
	o.addFlags(cmd, g)
	addStdinFlag(cmd, &o.stdinName)
	cmd.Flags().BoolVar(&o.diff, "diff", false, "print a patch, and write nothing")
	cmd.Flags().BoolVar(&o.noModel, "no-model", false, "apply only the findings that carry their own replacement")
	cmd.Flags().BoolVar(&o.unsafe, "unsafe", false, "also apply the replacements that may change the meaning")
	return cmd
}

func (o *fixOptions) run(cmd *cobra.Command, in *input) error {
	collectRarely()
	repairs, err := in.Fix(cmd.Context(), project.FixOptions{CheckOptions: o.of(in), DryRun: o.diff, NoModel: o.noModel, Unsafe: o.unsafe})
	var found []rules.Result
	for _, name := range slices.Sorted(maps.Keys(repairs)) {
		found = append(found, repairs[name].Found...)
		err = cmp.Or(err, o.show(cmd, name, repairs[name]))
	}
	switch {
	case err != nil:
		return err
	case o.diff:
		return exitFor(rules.Verdict(found))
	}
	return o.checkOptions.run(cmd, in)
}

// filter exits with 0 though findings are left, since an editor would otherwise throw its output away.
func (o *fixOptions) filter(cmd *cobra.Command, in *input) error {
	name := in.paths[0]
	text := in.overlay[name]
	if len(text) > facts.MaxSize {
		return incomplete{facts.ErrTooLarge}
	}
	options := project.FixOptions{CheckOptions: o.of(in), DryRun: true, Unsafe: o.unsafe}
	options.Editing = true
	repairs, err := in.Fix(cmd.Context(), options)
	repair := repairs[name]
	if err := cmp.Or(err, o.show(cmd, name, repair)); err != nil {
		return err
	}
	if repair.Mended != nil {
		text = repair.After
	}
	if !o.diff {
		_, err = cmd.OutOrStdout().Write(text)
	}
	printer := newPrinter(cmd.ErrOrStderr(), in.tree())
	printer.Incomplete(repair.Found)
	if err := cmp.Or(err, printer.Flush()); err != nil || rules.Verdict(repair.Found) != rules.Incomplete {
		return unwritten(err)
	}
	return exitIncomplete
}

func (o *fixOptions) show(cmd *cobra.Command, name string, repair fix.Repair) error {
	if repair.Err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "sluice: %s is left alone: %s\n", terminal.Line(name), terminal.Lines(repair.Err.Error()))
	}
	verb := "mended"
	if o.diff && repair.Mended != nil {
		verb = "would mend"
		if err := writePatch(cmd.OutOrStdout(), name, repair); err != nil {
			return err
		}
	}
	slices.SortStableFunc(repair.Mended, func(a, b fix.Mended) int { return a.Line - b.Line })
	for _, m := range repair.Mended {
		how := verb
		if m.ByModel {
			how += " by the model"
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "%s:%d: %s: %s\n", terminal.Path(name), m.Line, how, terminal.Line(m.Message))
	}
	for _, r := range repair.Refused {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s:%d: not mended, since %s: %s\n", terminal.Path(name), r.Line, r.Reason, terminal.Line(r.Message))
	}
	return nil
}

// writePatch shows the bytes themselves, so that git can apply it, unless they are UTF-16 or UTF-32.
func writePatch(out io.Writer, name string, repair fix.Repair) error {
	before, after := repair.Before, repair.After
	if bytes.IndexByte(before, 0) >= 0 {
		was, _ := facts.Decode(before) // The fixer has read both.
		now, _ := facts.Decode(after)
		before, after = []byte(was), []byte(now)
	}
	_, patch, _ := bytes.Cut(diff.Diff(terminal.Line("a/"+name), before, terminal.Line("b/"+name), after), []byte("\n"))
	_, err := io.WriteString(out, terminal.Raw(out, string(patch)))
	return unwritten(err)
}
