package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

func (a *app) factsCommand() *cobra.Command {
	var stdinName string
	cmd := &cobra.Command{
		Use:     "facts PATH...",
		Short:   "Print each document's facts, one JSON object a line",
		Example: "  sluice facts README.md | jq .headings",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withPaths(cmd.Context(), args, stdinName, a.printFacts)
		},
	}
	addStdinFlag(cmd, &stdinName)
	return cmd
}

// printFacts goes on past a file that cannot be read, or whose data does not parse.
func (a *app) printFacts(ctx context.Context, in *input) error {
	// A private file is printed only if the user has named it.
	withheld := in.tree()
	files := withheld.Options()
	files.Private = nil
	tree := files.NewTree()
	names, err := tree.Find(in.paths...)
	if err != nil {
		return err
	}
	var worst error
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		from := withheld
		if slices.Contains(in.paths, name) {
			from = tree
		}
		doc, err := from.Load(name, api.FactNames())
		if errors.Is(err, rules.ErrPrivate) {
			a.stderr.Linef("sluice: %s is private, so it is left out; name it to see its facts", name)
			continue
		} else if err != nil {
			a.stderr.Linef("sluice: %s: %v", name, err)
			worst = exitIncomplete
			continue
		}
		if f := doc.Syntax; f != nil {
			a.stderr.Linef("sluice: %s:%d:%d: %s. %s", name, f.Line, f.Column, f.Message, f.Suggestion)
			worst = cmp.Or[error](worst, exitFailed)
		}
		if err := writeJSON(a.stdout, doc); err != nil {
			return err
		}
	}
	return worst
}
