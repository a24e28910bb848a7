package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/ollama"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/command"
)

func asks(list []*rules.Rule) bool {
	return slices.ContainsFunc(rules.WithNeeds(list), func(r *rules.Rule) bool { return r.Ask != "" })
}

// permitJob refuses, before anything runs, what the user has not allowed. A model is needed for the writing only if Sluice does that.
func (p *project) permitJob(ctx context.Context, job engine.Project, writes bool) error {
	if err := p.permitJobCommands(job); err != nil {
		return err
	}
	for _, stage := range job.Plan.Stages {
		written := writes && stage.Mode != ""
		if stage.Skip || !written && !asks(stage.Rules()) {
			continue
		}
		if err := p.permitJudge(ctx, stage); err != nil {
			return err
		} else if !written {
			continue
		}
		if err := p.permitModels(ctx, stage); err != nil {
			return err
		}
	}
	return nil
}

// permit does the same for rules.
func (p *project) permit(ctx context.Context, list []*rules.Rule) error {
	if err := p.permitCommands(list, nil); err != nil || !asks(list) {
		return err
	}
	return p.permitJudge(ctx, nil)
}

// permitJudge looks at the model that checkers would ask, in a stage or outside any.
func (p *project) permitJudge(ctx context.Context, stage *workflow.Stage) error {
	switch {
	case p.Model.Judge != "":
		_, err := p.model(p.Model.Judge)
		return err
	case p.modelsOf(nil)[0] != "":
		_, err := p.model(p.Model.Names[0])
		return err
	}
	return p.permitModels(ctx, stage)
}

func (p *project) permitModels(ctx context.Context, stage *workflow.Stage) error {
	if p.modelsOf(stage)[0] == "" && p.unchosen == nil {
		if err := p.chooseModel(ctx); err != nil {
			return err
		}
	}
	if p.modelsOf(stage)[0] == "" {
		return nil
	}
	for _, name := range p.modelsOf(stage) {
		if _, err := p.model(name); stage != nil && len(stage.Models) > 0 && errors.Is(err, ollama.ErrCloud) {
			return p.blame(err, stage.Key.With("model")...)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (p *project) permitJobCommands(job engine.Project) error {
	for _, stage := range job.Plan.Stages {
		if stage.Skip {
			continue
		} else if err := p.permitCommands(stage.Rules(), stage.Key); err != nil {
			return err
		}
		if i := slices.IndexFunc(stage.Tools, func(tool string) bool { return len(p.Tools[tool].Command) > 0 }); i >= 0 && !p.AllowCommands {
			tool := stage.Tools[i]
			return p.blame(fmt.Errorf("tool %s runs %q, and %w", tool, p.Tools[tool].Command, command.ErrNotAllowed), "tools", tool, "command")
		}
	}
	return nil
}

// permitCommands blames a rule without a name of its own at key.
func (p *project) permitCommands(list []*rules.Rule, key workflow.Key) error {
	for _, rule := range rules.WithNeeds(list) {
		if len(rule.Command) == 0 || p.AllowCommands {
			continue
		} else if _, named := p.Rules[rule.Name]; named {
			key = workflow.Key{"rules", rule.Name, "command"}
		}
		return p.blame(fmt.Errorf("a rule runs %q, and %w", rule.Command, command.ErrNotAllowed), key...)
	}
	return nil
}
