package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
)

func (a *app) configCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "config", Short: "Show the merged settings, and where each came from", Args: cobra.NoArgs}
	schema := cmd.Flags().Bool("schema", false, "print the JSON Schema of sluice.toml, for an editor")
	cmd.Example = "  sluice config\n  sluice config --schema > sluice.schema.json"
	cmd.RunE = func(*cobra.Command, []string) error {
		if *schema {
			_, err := a.stdout.Write(config.Schema())
			return unwritten(err)
		}
		settings, err := config.Load(a.options.Sources(a.dir))
		if err != nil {
			return err
		} else if a.format == "json" {
			return writeJSON(a.stdout, settings.Settings())
		}
		w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
		for _, s := range settings.Settings() {
			var value strings.Builder
			_ = writeJSON(&value, s.Value) // A value that JSON cannot hold is left out.
			fmt.Fprintf(w, "%s\t%s\n", terminal.Line(s.Origin), terminal.Line(s.Key+" = "+strings.TrimSpace(value.String())))
		}
		return unwritten(w.Flush())
	}
	return withFormats(cmd)
}

func (a *app) validateCommand() *cobra.Command {
	return a.withPermissions(&cobra.Command{
		Use:     "validate [FILE]",
		Short:   "Check the configuration, its rules and the files that it names, and run nothing",
		Example: "  sluice validate\n  sluice validate review.toml",
		Args:    cobra.MaximumNArgs(1),
		PreRun:  a.useConfig,
		RunE:    a.withProject(a.validate),
	})
}

func (a *app) validate(ctx context.Context, p *project.Project, _ []string) error {
	if err := p.Validate(ctx); errors.Is(err, project.ErrNotAllowed) { // What only the user can grant is no mistake of the project's.
		a.stderr.Notef("before it can run: %v", err)
	} else if err != nil {
		return err
	}
	stages := 0
	if job, _ := p.Plan(ctx); job.Plan != nil { // A project that has only rules has no plan.
		stages = len(job.Plan.Stages)
	}
	a.stdout.Linef("The configuration is valid: %s, %s", terminal.Count(stages, "stage"), terminal.Count(len(p.Config().Rules), "named rule"))
	return nil
}
