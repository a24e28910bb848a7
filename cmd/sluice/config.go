package main

import (
	"cmp"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine/agent"
	"sluice.example/sluice/engine/config"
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
		settings, err := g.settings(g.dir, g.configFile())
		if err != nil {
			return err
		} else if *format == jsonFormat {
			return writeJSON(cmd.OutOrStdout(), settings.Settings())
		}
		w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		for _, s := range settings.Settings() {
			fmt.Fprintf(w, "%s\t%s = %s\n", terminal.Line(s.Origin), terminal.Line(s.Key), terminal.Line(agent.JSON(s.Value)))
		}
		return unwritten(w.Flush())
	}
	return cmd
}

func newValidateCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "validate [FILE]", Short: "Check the configuration, its rules and the files that it names, and run nothing", Example: "  sluice validate\n  sluice validate review.toml", Args: cobra.MaximumNArgs(1)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			g.file = args[0]
		}
		return g.withProject(validate)(cmd, nil)
	}
	g.addPermissionFlags(cmd)
	return cmd
}

func validate(cmd *cobra.Command, p *project, _ []string) error {
	named, err := p.rulebook.Named()
	if err != nil {
		return p.Locate(err)
	} else if p.File == "" {
		return errNoProject
	}
	stages, unready := 0, p.permitCommands(named, nil)
	if len(p.Stages) > 0 {
		job, err := p.job(nil, false)
		if err != nil {
			return err
		}
		stages, unready = len(job.Plan.Stages), cmp.Or(p.permitJobCommands(job), unready)
	}
	if _, err := p.hosts(); unready == nil {
		unready = err
	}
	// What only the user can grant or choose is no mistake of the project's.
	if unready != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "sluice: before it can run:", terminal.Lines(unready.Error()))
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "The configuration is valid: %s, %s\n", terminal.Count(stages, "stage"), terminal.Count(len(named), "named rule"))
	return unwritten(err)
}
