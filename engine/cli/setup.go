package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/doctor"
	"sluice.example/sluice/engine/internal/starter"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
)

func (a *app) initProject(_ context.Context, args []string) error {
	started, err := starter.Write(a.dir, append(args, "rules")[0])
	for _, line := range started {
		a.stdout.Linef("%s", line)
	}
	return err
}

func (a *app) examine(ctx context.Context, _ []string) (err error) {
	var findings []terminal.Diagnosis
	doctor.Examine(ctx, a.dir, a.options, a.try, func(f terminal.Diagnosis) {
		if findings = append(findings, f); a.format == "text" { // A trial can take minutes, so each line is printed when it is known.
			a.stdout.Diagnosis(f)
		}
		if f.Status == terminal.Problem {
			err = exitFailed
		}
	})
	if a.format == "json" {
		return cmp.Or(writeJSON(a.stdout, map[string]any{"checks": findings}), err)
	}
	return err
}

func (a *app) showConfig(context.Context, []string) error {
	if a.schema {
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
