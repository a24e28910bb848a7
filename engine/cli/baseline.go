package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

func (a *app) baselineCommand() *cobra.Command {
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
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withPaths(cmd.Context(), args, "stdin.md", func(ctx context.Context, in *input) error {
			results, count, err := in.Baseline(ctx, project.CheckOptions{Paths: in.paths, Rules: *lines, Overlay: in.overlay}, *prune)
			if err != nil {
				return err
			}
			// What is left is in no file, or could not be checked. A prune leaves the new findings too, which are for `check` to report.
			left := slices.DeleteFunc(results, func(r rules.Result) bool {
				return r.Status != rules.Incomplete && (r.Path != "" || r.Status != rules.Fail)
			})
			a.stdout.Results(left, textIn(in.tree()))
			summary := terminal.Count(count.Entries, "finding")
			if *prune {
				summary += fmt.Sprintf(", less %d mended", count.Mended)
			}
			if len(left) > 0 {
				summary += "; what is shown above cannot be recorded"
			}
			a.stdout.Linef("Wrote sluice.baseline with %s", summary)
			return exitFor(rules.Verdict(left))
		})
	}
	return a.withPermissions(cmd)
}
