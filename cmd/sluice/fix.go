package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine/agent"
	"sluice.example/sluice/engine/fix"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

type fixOptions struct {
	checkOptions
	diff, noModel bool
	journal       *journal.Journal // opened at the first write
}

func newFixCommand(g *globals) *cobra.Command {
	var o fixOptions
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Repair what check finds, and change nothing else",
		Long: "Apply each finding that carries its own replacement, and have the model rewrite each block that holds another.\n" +
			"A change stays only if its finding goes and no other appears. `sluice restore` puts an original back.",
		Example: "  sluice fix --diff docs\n  sluice fix --no-model\n  sluice fix -e image-alt README.md",
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "-") {
				return errors.New("fix changes files, and cannot read standard input; name a file")
			}
			in, err := g.openPaths(cmd.Context(), args, nil, "")
			if err != nil {
				return err
			}
			defer in.close()
			return o.run(cmd, in)
		},
	}
	o.addFlags(cmd, g)
	cmd.Flags().BoolVar(&o.diff, "diff", false, "print a patch, and write nothing")
	cmd.Flags().BoolVar(&o.noModel, "no-model", false, "apply only the findings that carry their own replacement")
	return cmd
}

func (o *fixOptions) run(cmd *cobra.Command, in *input) error {
	list, results, err := o.check(cmd, in)
	if err != nil {
		return err
	}
	defer func() {
		if o.journal != nil {
			o.journal.Close()
		}
	}()
	fixer := &fix.Fixer{
		Tree: func() *rules.Tree { return in.newTree().Probe(in.tree) }, Rules: list, Options: in.options(),
		Mend: in.mend, Tries: in.Limits.Attempts * len(in.modelsOf(nil)),
	}
	if o.noModel {
		fixer.Mend = nil
	}
	var names []string
	for _, r := range results {
		if len(r.Findings) > 0 && r.Path != "" {
			names = append(names, r.Path)
		}
	}
	for _, name := range slices.Compact(names) {
		err := o.fixFile(cmd, in, fixer, name)
		if cmd.Context().Err() != nil || errors.Is(err, journal.ErrHeld) || errors.As(err, new(incomplete)) {
			return err
		} else if err != nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "sluice: %s is left alone: %s\n", terminal.Line(name), terminal.Lines(err.Error()))
		}
	}
	if fixer.Unasked != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "sluice: findings that need a model are left:", terminal.Lines(fixer.Unasked.Error()))
	}
	if o.diff {
		return exitFor(rules.Verdict(results))
	}
	in.tree = in.newTree()
	return o.checkOptions.run(cmd, in)
}

// mend settles on a model only once a finding needs one.
func (p *project) mend(ctx context.Context, m agent.Mending) (string, error) {
	if err := p.permitModels(ctx, nil); err != nil {
		return "", err
	}
	return p.agent.Mend(ctx, m)
}

func (o *fixOptions) fixFile(cmd *cobra.Command, in *input, fixer *fix.Fixer, name string) error {
	if _, err := in.workspace.Resolve(name); err != nil {
		return err
	}
	repair, err := fixer.File(cmd.Context(), name)
	if err != nil || repair.Mended == nil {
		return err
	}
	verb := "would mend"
	if o.diff {
		err = writePatch(cmd.OutOrStdout(), name, repair)
	} else {
		fixer.Written(name)
		verb, err = "mended", o.write(in, name, repair)
	}
	slices.SortStableFunc(repair.Mended, func(a, b fix.Mended) int { return a.Line - b.Line })
	for _, m := range repair.Mended {
		if how := map[bool]string{true: " by the model"}[m.ByModel]; err == nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s:%d: %s%s: %s\n", terminal.Line(name), m.Line, verb, how, terminal.Line(m.Message))
		}
	}
	return err
}

func (o *fixOptions) write(in *input, name string, repair fix.Repair) (err error) {
	if o.journal == nil {
		if o.journal, err = openJournal(in.project, journal.Options{}); err != nil {
			return err
		}
	}
	if now, err := fs.ReadFile(in.workspace.FS(), name); err != nil || !bytes.Equal(now, repair.Before) {
		return errors.New("it changed while it was being mended; run this again")
	}
	if err := o.journal.WriteFile("sluice fix", "", name, repair.After); err != nil {
		return incomplete{err}
	}
	return nil
}

// writePatch shows the bytes themselves, so that git can apply it, unless they are UTF-16 or UTF-32.
func writePatch(out io.Writer, name string, repair fix.Repair) error {
	before, after := repair.Before, repair.After
	if bytes.IndexByte(before, 0) >= 0 {
		was, _ := facts.Decode(before) // the fixer has read both
		now, _ := facts.Decode(after)
		before, after = []byte(was), []byte(now)
	}
	_, patch, _ := bytes.Cut(diff.Diff(terminal.Line("a/"+name), before, terminal.Line("b/"+name), after), []byte("\n"))
	_, err := io.WriteString(out, terminal.Raw(out, string(patch)))
	return unwritten(err)
}
