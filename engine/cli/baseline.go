package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

func newBaselineCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "baseline [PATH...]",
		Short: "Accept today's findings, so that check reports only new ones",
		Long: "Record each finding in sluice.baseline, by its file, rule and text. " +
			"`check`, `fix` and the editor then pass over those. No gate of a stage does.\n" +
			"With paths or -e, the entries for other files and rules are kept.",
		Example: "  sluice baseline\n  sluice baseline --prune",
	}
	prune := cmd.Flags().Bool("prune", false, "drop the entries that are mended, and add none")
	lines := cmd.Flags().StringArrayP("expr", "e", nil, "record only this `RULE`, an expression or a name (repeatable)")
	g.addPermissionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := g.openPaths(cmd.Context(), args, cmd.InOrStdin(), "stdin.md")
		if err != nil {
			return err
		}
		defer in.Close()
		collectRarely()
		results, count, err := in.Baseline(cmd.Context(), project.CheckOptions{Paths: in.paths, Rules: *lines, Overlay: in.overlay}, *prune)
		if err != nil {
			return err
		}
		// What is left is in no file, or could not be checked. A prune leaves the new findings too, which are for `check` to report.
		left := slices.DeleteFunc(results, func(r rules.Result) bool {
			return r.Status != rules.Incomplete && (r.Path != "" || r.Status != rules.Fail)
		})
		printer := newPrinter(cmd.OutOrStdout(), in.tree())
		printer.Results(left)
		if err := printer.Flush(); err != nil {
			return unwritten(err)
		}
		summary := "Wrote sluice.baseline with " + terminal.Count(count.Entries, "finding")
		if *prune {
			summary += fmt.Sprintf(", less %d mended", count.Mended)
		}
		if len(left) > 0 {
			summary += "; what is shown above cannot be recorded"
		}
		fmt.Fprintln(cmd.OutOrStdout(), summary)
		return exitFor(rules.Verdict(left))
	}
	return cmd
}
