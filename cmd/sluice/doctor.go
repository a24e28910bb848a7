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
	"sluice.example/sluice/engine/config"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/ollama"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/internal/modules"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/command"
)

// A doctor goes on past a fault, so that one look shows them all. Every error of Sluice's ends in its cure.
type doctor struct {
	*config.Config
	project  *project.Project
	job      engine.Project // The job has no plan if there are no stages.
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

// note records err if there is one, and else the good news.
func (d *doctor) note(subject string, err error, format string, args ...any) {
	f := terminal.Diagnosis{Subject: subject, Status: terminal.Fine, Detail: fmt.Sprintf(format, args...)}
	if err != nil {
		f.Status, f.Detail = terminal.Problem, err.Error()
	}
	d.findings = append(d.findings, f)
}

func (d *doctor) warn(subject, format string, args ...any) {
	d.findings = append(d.findings, terminal.Diagnosis{Subject: subject, Status: terminal.Warning, Detail: fmt.Sprintf(format, args...)})
}

func (d *doctor) examine(ctx context.Context, g *globals) {
	options := g.options()
	p, err := project.Open(ctx, g.dir, options)
	if err != nil {
		d.note("config", err, "")
		options.NoProject = true // The server and its models can still be looked at.
		p, err = project.Open(ctx, g.dir, options)
	}
	if err != nil {
		return
	}
	defer p.Close()
	d.project, d.Config = p, p.Config()
	if !options.NoProject {
		d.examineConfig(ctx)
	}
	d.examineModules(ctx)
	d.examineModels(ctx)
}

func (d *doctor) examineModules(ctx context.Context) {
	set := modules.New(d.Config, cacheDir(), nil)
	defer set.Host.Close()
	for _, name := range append([]string{modules.Std}, set.Names()...) {
		module, _, err := set.Find(ctx, name+"/", rules.DefaultTimeout)
		d.note("module", cmp.Or(err, module.Err), "%s loads", name)
	}
}

func (d *doctor) examineConfig(ctx context.Context) {
	if d.File == "" {
		d.warn("config", "there is no sluice.toml here or above; `sluice init` writes one")
		return
	}
	err := d.project.Validate(ctx)
	if err != nil && !errors.Is(err, project.ErrNotAllowed) {
		d.note("config", err, "")
		return
	}
	d.note("config", nil, "%s is valid", filepath.Base(d.File))
	if errors.Is(err, command.ErrNotAllowed) { // A host or a model that is not allowed is noted with the others.
		d.note("permission", err, "")
	}
	d.job, _ = d.project.Plan(ctx) // A project that has only rules has no plan.
	if _, err := readHistory(d.Dir, nil); err != nil && ctx.Err() == nil {
		d.note("journal", err, "")
	}
}

func (d *doctor) examineModels(ctx context.Context) {
	servers, err := d.project.Servers()
	if err != nil {
		d.note("ollama", err, "")
		return
	}
	for _, options := range servers {
		version, err := ollama.Version(ctx, options)
		if err != nil && d.File != "" && !d.needsModel() {
			d.warn("ollama", "%v; only `sluice fix` would use it here", err)
			continue
		}
		d.note("ollama", err, "version %s answers at %s", version, options.Host.Redacted())
		if err != nil {
			continue
		}
		names := d.modelNames()
		if i := slices.Index(names, ""); i >= 0 {
			names[i], err = ollama.Choose(ctx, options)
			d.note("model", err, "none is named, so %s would be used", names[i])
			if err != nil {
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
	return slices.DeleteFunc(slices.Clone(d.job.Plan.Stages), func(s *workflow.Stage) bool {
		return s.Skip || s.Mode == "" && !slices.ContainsFunc(s.Rules(), func(r *rules.Rule) bool { return r.Ask != "" })
	})
}

func (d *doctor) needsModel() bool {
	asks := slices.ContainsFunc(d.RuleSpecs(), func(r rules.Spec) bool { return r.Ask != "" || cmp.Or(r.Use, r.Expr, r.Name) == "supported" })
	return len(d.stages()) > 0 || asks || len(d.Stages) > 0 && d.job.Plan == nil
}

func (d *doctor) modelNames() (names []string) {
	for _, stage := range d.stages() {
		names = append(names, modelsOf(d.Config, stage)...)
	}
	if names == nil {
		names = slices.Clone(modelsOf(d.Config, nil))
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
	d.note("model", err, "%s is installed", options.Name)
	if err != nil {
		return
	}
	if abilities.Window < options.Context {
		d.warn("context", "%s was trained on %d tokens, so that is its window and not %d; set model.context to it, or choose another model", options.Name, abilities.Window, options.Context)
	} else {
		d.note("context", nil, "%s gets a window of %d tokens", options.Name, abilities.Window)
	}
	usesTools := false
	for _, stage := range d.stages() {
		if names := modelsOf(d.Config, stage); stage.Mode == "" || !slices.Contains(names, options.Name) && names[0] != "" {
			continue
		}
		usesTools = usesTools || stage.Mode == workflow.Tools
		briefed, _ := engine.Preview(d.job, journal.NewState(), stage) // An earlier stage may write what it lacks.
		if request, err := firstRequest(d.Config, briefed, abilities); err == nil && agent.Estimate(request) > abilities.Window {
			d.note("context", fmt.Errorf("the first prompt of stage %s is about %d tokens, and the window is %d; raise model.context, or give the stage an outline so that it is written in sections",
				stage.Name, agent.Estimate(request), abilities.Window), "")
		}
	}
	switch {
	case abilities.Tools:
		d.note("tools", nil, "%s calls tools natively", options.Name)
	case usesTools && agent.Calling(d.Model.Calls) == agent.Native:
		d.note("tools", errors.New(options.Name+` has no native tool calls; set model.calls = "auto", or choose another model`), "")
	default:
		d.note("tools", nil, "%s has no native tool calls, so in tools mode it acts through constrained JSON", options.Name)
	}
}
