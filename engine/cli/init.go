package cli

import (
	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/starter"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [rules|docs|review]",
		Short: "Start a project here; it overwrites nothing",
		Long: "Write a small project that works as it stands:\n\n" +
			"  rules    checks for the Markdown here, with no model (the default)\n" +
			"  docs     a model writes a guide from notes\n" +
			"  review   a post is checked against its sources\n\n" +
			"In an mdBook, Astro, VitePress, Docusaurus, MkDocs or Hugo tree, it sets [links] to match.",
		Example:   "  sluice init && sluice check\n  sluice init docs && sluice run",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: starter.Kinds(),
		RunE: func(_ *cobra.Command, args []string) error {
			started, err := starter.Write(a.dir, append(args, "rules")[0])
			for _, line := range started {
				a.stdout.Linef("%s", line)
			}
			return err
		},
	}
}
