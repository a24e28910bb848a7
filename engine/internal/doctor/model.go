package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice.example/sluice/engine/internal/agent"
	"sluice.example/sluice/engine/internal/backend"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/internal/toolloop"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

func (d *doctor) examineModels(ctx context.Context) {
	servers, err := d.project.Servers()
	if err != nil {
		d.note("ollama", err, "")
		return
	}
	for _, options := range servers {
		version, err := backend.Version(ctx, options)
		if err != nil && d.File != "" && !d.needsModel() {
			d.warn("ollama", "%v; only `sluice fix` would use it here", err)
			continue
		}
		if backend.IsOpenAI(options.Host) {
			d.note("server", err, "%s answers by the OpenAI protocol", backend.Show(options.Host))
		} else {
			d.note("ollama", err, "version %s answers at %s", version, backend.Show(options.Host))
		}
		if err != nil {
			continue
		}
		if server := backend.NewServer(version); server.Truncates {
			d.note("ollama", errors.New(server.Advice()), "")
		} else if server.Advice() != "" {
			d.warn("ollama", "%s", server.Advice())
		}
		names := d.modelNames()
		if i := slices.Index(names, ""); i >= 0 {
			names[i], err = backend.Choose(ctx, options)
			if !d.note("model", err, "none is named, so %s would be used", names[i]) {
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
		return s.Skip || !s.HasWriter() && !rules.Asks(s.Rules()...)
	})
}

func (d *doctor) needsModel() bool {
	asks := slices.ContainsFunc(d.RuleSpecs(), func(r rules.Spec) bool { return r.Ask != "" || cmp.Or(r.Use, r.Expr, r.Name) == "supported" })
	return len(d.stages()) > 0 || asks || len(d.Stages) > 0 && d.job.Plan == nil
}

func (d *doctor) modelNames() (names []string) {
	for _, stage := range d.stages() {
		names = append(names, workflow.ModelsOf(stage, d.Model.Names)...)
	}
	if names == nil {
		names = slices.Clone(workflow.ModelsOf(nil, d.Model.Names))
	}
	if d.Model.Judge != "" {
		names = append(names, d.Model.Judge)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A firstPrompt is a stage that a model writes, with the size of its first prompt in tokens.
type firstPrompt struct {
	stage  *workflow.Stage
	tokens int
}

func (d *doctor) firstPrompts(name string, abilities chat.Abilities) (prompts []firstPrompt) {
	for _, stage := range d.stages() {
		if names := workflow.ModelsOf(stage, d.Model.Names); stage.HasWriter() && (slices.Contains(names, name) || names[0] == "") {
			briefed, _ := session.Preview(d.job, journal.NewState(), stage) // An earlier stage may write what it lacks.
			request, _ := d.project.FirstRequest(briefed, abilities)        // The run reports a prompt that cannot be made.
			prompts = append(prompts, firstPrompt{stage, prompt.Estimate(request)})
		}
	}
	return prompts
}

func (d *doctor) examineModel(ctx context.Context, options backend.Options) {
	var p backend.Profile
	model, err := backend.New(options)
	if err == nil {
		p, err = model.Profile(ctx)
	}
	if !d.note("model", err, "%s is installed", options.Name) {
		return
	}
	if p.Context == p.Trained && p.Trained < options.Context {
		d.warn("context", "%s has room for only %d tokens, so that is its window and not %d; "+
			"set model.context to it, or choose another model", options.Name, p.Trained, options.Context)
	} else {
		d.note("context", nil, "%s gets a window of %d tokens", options.Name, p.Window)
	}
	if p.Thinks && !options.Think {
		d.warn("thinking", "%s cannot stop thinking, so each call takes longer; an instruct model is faster", options.Name)
	} else if p.Thinks {
		d.note("thinking", nil, "%s thinks, with %d more tokens of context for that", options.Name, p.Context-p.Window)
	}
	prompts, usesTools := d.firstPrompts(options.Name, p.Abilities), false
	for _, first := range prompts {
		usesTools = usesTools || first.stage.Mode == workflow.Tools
		if first.tokens > p.Window {
			d.note("context", fmt.Errorf("the first prompt of stage %s is about %d tokens, and the window is %d; "+
				"raise model.context, or give the stage an outline so that it is written in sections",
				first.stage.Name, first.tokens, p.Window), "")
		}
	}
	calls := toolloop.Calling(d.Model.Calls)
	switch {
	case p.Tools:
		d.note("tools", nil, "%s calls tools natively", options.Name)
	case usesTools && calls == toolloop.Native:
		d.note("tools", errors.New(options.Name+` has no native tool calls; set model.calls = "auto", or choose another model`), "")
	default:
		d.note("tools", nil, "%s has no native tool calls, so in tools mode it acts through constrained JSON", options.Name)
	}
	if !d.try {
		return
	}
	if pace, ok := d.tryModel(ctx, model, p.Tools && calls != toolloop.Constrained); ok {
		d.estimate(pace, prompts)
	}
}

func (d *doctor) estimate(pace agent.Pace, prompts []firstPrompt) {
	if pace.Writing == 0 {
		d.warn("speed", "the server did not say how long the model took, so no time can be estimated")
		return
	}
	reading := ""
	if pace.Reading > 0 {
		reading = fmt.Sprintf(", and reads %.0f", pace.Reading)
	}
	d.note("speed", nil, "it writes %.1f tokens a second%s", pace.Writing, reading)
	for _, first := range prompts {
		each := ""
		if first.stage.Batch != nil {
			each = " an item"
		}
		d.note("time", nil, "stage %s should take about %s%s, if its first attempt passes",
			first.stage.Name, terminal.Roughly(pace.Expect(first.stage, first.tokens)), each)
	}
}
