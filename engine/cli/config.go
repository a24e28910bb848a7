package cli

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
)

func newConfigCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "config", Short: "Show the merged settings, and where each came from", Args: cobra.NoArgs}
	format := addFormatFlag(cmd)
	schema := cmd.Flags().Bool("schema", false, "print the JSON Schema of sluice.toml, for an editor")
	cmd.Example = "  sluice config\n  sluice config --schema > sluice.schema.json"
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *schema {
			_, err := cmd.OutOrStdout().Write(config.Schema())
			return unwritten(err)
		}
		settings, err := g.settings()
		if err != nil {
			return err
		} else if *format == jsonFormat {
			return writeJSON(cmd.OutOrStdout(), settings.Settings())
		}
		w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		for _, s := range settings.Settings() {
			var value strings.Builder
			_ = writeJSON(&value, s.Value) // A value that JSON cannot hold is left out.
			fmt.Fprintf(w, "%s\t%s = %s\n", terminal.Line(s.Origin), terminal.Line(s.Key), terminal.Line(strings.TrimSpace(value.String())))
		}
		return unwritten(w.Flush())
	}
	return cmd
}

func newValidateCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "validate [FILE]",
		Short:   "Check the configuration, its rules and the files that it names, and run nothing",
		Example: "  sluice validate\n  sluice validate review.toml",
		Args:    cobra.MaximumNArgs(1),
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			g.file = args[0]
		}
		return g.withProject(validate)(cmd, nil)
	}
	g.addPermissionFlags(cmd)
	return cmd
}

func validate(cmd *cobra.Command, p *project.Project, _ []string) error {
	err := p.Validate(cmd.Context())
	if errors.Is(err, project.ErrNotAllowed) { // What only the user can grant is no mistake of the project's.
		fmt.Fprintln(cmd.ErrOrStderr(), "sluice: before it can run:", terminal.Lines(err.Error()))
	} else if err != nil {
		return err
	}
	stages := 0
	if job, _ := p.Plan(cmd.Context()); job.Plan != nil { // A project that has only rules has no plan.
		stages = len(job.Plan.Stages)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "The configuration is valid: %s, %s\n",
		terminal.Count(stages, "stage"), terminal.Count(len(p.Config().Rules), "named rule"))
	return unwritten(err)
}
