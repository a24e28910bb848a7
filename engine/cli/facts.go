package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

func newFactsCommand(g *globals) *cobra.Command {
	var stdinName string
	cmd := &cobra.Command{
		Use:     "facts PATH...",
		Short:   "Print each document's facts, one JSON object a line",
		Example: "  sluice facts README.md | jq .headings",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := g.openPaths(cmd.Context(), args, cmd.InOrStdin(), stdinName)
			if err != nil {
				return err
			}
			defer in.Close()
			return printFacts(cmd, in)
		},
	}
	addStdinFlag(cmd, &stdinName)
	return cmd
}

// printFacts goes on past a file that cannot be read, or whose data does not parse.
func printFacts(cmd *cobra.Command, in *input) error {
	collectRarely()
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
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		from := withheld
		if slices.Contains(in.paths, name) {
			from = tree
		}
		doc, err := from.Load(name, api.FactNames())
		if errors.Is(err, rules.ErrPrivate) {
			fmt.Fprintln(cmd.ErrOrStderr(), "sluice:", terminal.Line(name), "is private, so it is left out; name it to see its facts")
			continue
		}
		if err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "sluice:", terminal.Line(name+": "+err.Error()))
			worst = exitIncomplete
			continue
		}
		if f := doc.Syntax; f != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "sluice:",
				terminal.Line(fmt.Sprintf("%s:%d:%d: %s. %s", name, f.Line, f.Column, f.Message, f.Suggestion)))
			worst = cmp.Or[error](worst, exitFailed)
		}
		if err := writeJSON(cmd.OutOrStdout(), doc); err != nil {
			return err
		}
	}
	return worst
}
