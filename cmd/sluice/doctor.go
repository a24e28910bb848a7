package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/agent"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/ollama"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

// A doctor goes on past a fault, so that one look shows them all. Every error of Sluice's ends in its cure.
type doctor struct {
	*project
	job      engine.Project // with no plan if there are no stages
	findings []terminal.Diagnosis
}

func newDoctorCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Check the configuration, the modules, Ollama and the model, and say how to cure each fault",
		Example: "  sluice doctor\n  sluice doctor --set model.name=qwen3:4b-instruct",
		Args:    cobra.NoArgs,
	}
	format := addFormatFlag(cmd)
	g.addPermissionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		d := &doctor{}
		d.examine(cmd.Context(), g)
		if *format == jsonFormat {
			err = writeJSON(cmd.OutOrStdout(), map[string]any{"checks": d.findings})
		} else {
			err = unwritten(terminal.Diagnoses(cmd.OutOrStdout(), d.findings))
		}
		if err == nil && slices.ContainsFunc(d.findings, func(f terminal.Diagnosis) bool { return f.Status == terminal.Problem }) {
			return exitFailed
		}
		return err
	}
	return cmd
}

// note records err if there is one, and else the good news. It reports which.
func (d *doctor) note(subject string, err error, format string, args ...any) bool {
	f := terminal.Diagnosis{Subject: subject, Status: terminal.Fine, Detail: fmt.Sprintf(format, args...)}
	if err != nil {
		f.Status, f.Detail = terminal.Problem, err.Error()
	}
	d.findings = append(d.findings, f)
	return err == nil
}

func (d *doctor) warn(subject, format string, args ...any) {
	d.findings = append(d.findings, terminal.Diagnosis{Subject: subject, Status: terminal.Warning, Detail: fmt.Sprintf(format, args...)})
}

func (d *doctor) examine(ctx context.Context, g *globals) {
	settings, err := g.settings(g.dir, g.configFile())
	if err == nil {
		d.project, err = openProject(ctx, settings)
	}
	if err != nil {
		d.note("config", err, "")
		// The server and its models can still be looked at.
		if settings, err = g.defaults(); err != nil {
			return
		} else if d.project, err = openProject(ctx, settings); err != nil {
			return
		}
	} else {
		d.examineConfig(ctx)
	}
	defer d.close()
	for _, name := range append([]string{stdName}, d.modules.names()...) {
		module, _, err := d.modules.find(ctx, name+"/", rules.DefaultTimeout)
		d.note("module", cmp.Or(err, module.err), "%s loads", name)
	}
	d.examineModels(ctx)
}

func (d *doctor) examineConfig(ctx context.Context) {
	if d.File == "" {
		d.warn("config", "there is no sluice.toml here or above; `sluice init` writes one")
		return
	}
	named, err := d.rulebook.Named()
	if err = d.Locate(err); err == nil && len(d.Stages) > 0 {
		d.job, err = d.project.job(nil, false)
	}
	if !d.note("config", err, "%s is valid", filepath.Base(d.File)) {
		d.job.Plan = nil
		return
	}
	if err = d.permitCommands(named, nil); err == nil && d.job.Plan != nil {
		err = d.permitJobCommands(d.job)
	}
	if err != nil {
		d.note("permission", err, "")
	}
	if _, err := journal.Read(d.workspace); err != nil && ctx.Err() == nil {
		d.note("journal", err, "")
	}
}

func (d *doctor) examineModels(ctx context.Context) {
	hosts, err := d.hosts()
	if err != nil {
		d.note("ollama", err, "")
		return
	}
	for _, host := range hosts {
		options := d.modelOptions("")
		options.Host = host
		version, err := ollama.Version(ctx, options)
		if err != nil && d.File != "" && !d.needsModel() {
			d.warn("ollama", "%v; only `sluice fix` would use it here", err)
			continue
		} else if !d.note("ollama", err, "version %s answers at %s", version, host.Redacted()) {
			continue
		}
		names := d.modelNames()
		if i := slices.Index(names, ""); i >= 0 {
			if names[i], err = ollama.Choose(ctx, options); !d.note("model", err, "none is named, so %s would be used", names[i]) {
				names = slices.Delete(names, i, i+1)
			}
		}
		for _, options.Name = range names {
			d.examineModel(ctx, options)
		}
	}
}

func (d *doctor) stages() []*workflow.Stage {
	if d.job.Plan == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.job.Plan.Stages), func(s *workflow.Stage) bool { return s.Skip || s.Mode == "" && !asks(s.Rules()) })
}

func (d *doctor) needsModel() bool {
	named, _ := d.rulebook.Named() // a fault in them has been noted
	return len(d.stages()) > 0 || asks(named) || len(d.Stages) > 0 && d.job.Plan == nil
}

func (d *doctor) modelNames() (names []string) {
	for _, stage := range d.stages() {
		names = append(names, d.modelsOf(stage)...)
	}
	if names == nil {
		names = slices.Clone(d.modelsOf(nil))
	}
	if d.Model.Judge != "" {
		names = append(names, d.Model.Judge)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (d *doctor) examineModel(ctx context.Context, options ollama.Options) {
	var abilities agent.Abilities
	model, err := ollama.New(options)
	if err == nil {
		abilities, err = model.Describe(ctx)
	}
	if !d.note("model", err, "%s is installed", options.Name) {
		return
	}
	if abilities.Window < options.Context {
		d.warn("context", "%s was trained on %d tokens, so that is its window and not %d; set model.context to it, or choose another model", options.Name, abilities.Window, options.Context)
	} else {
		d.note("context", nil, "%s gets a window of %d tokens", options.Name, abilities.Window)
	}
	usesTools := false
	for _, stage := range d.stages() {
		if names := d.modelsOf(stage); stage.Mode == "" || !slices.Contains(names, options.Name) && names[0] != "" {
			continue
		}
		usesTools = usesTools || stage.Mode == workflow.Tools
		briefed, _ := engine.Preview(d.job, journal.NewState(), stage) // an earlier stage may write what it lacks
		if request, err := d.agent.FirstRequest(briefed, abilities); err == nil && agent.Estimate(request) > abilities.Window {
			d.note("context", fmt.Errorf("the first prompt of stage %s is about %d tokens, and the window is %d; raise model.context, or give the stage an outline so that it is written in sections",
				stage.Name, agent.Estimate(request), abilities.Window), "")
		}
	}
	switch {
	case abilities.Tools:
		d.note("tools", nil, "%s calls tools natively", options.Name)
	case usesTools && d.agent.Calls == agent.Native:
		d.note("tools", errors.New(options.Name+` has no native tool calls; set model.calls = "auto", or choose another model`), "")
	default:
		d.note("tools", nil, "%s has no native tool calls, so in tools mode it acts through constrained JSON", options.Name)
	}
}
