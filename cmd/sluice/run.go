package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/agent"
	"sluice.example/sluice/engine/config"
	"sluice.example/sluice/engine/ollama"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

type runOptions struct {
	format              *format
	strict, allowRemote bool
}

func newRunCommand(g *globals) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:     "run [FILE]",
		Short:   "Drive the model through the stages of sluice.toml",
		Example: "  sluice run\n  sluice -C examples/calculator run --set model.name=qwen3:4b-instruct --set model.seed=3",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file := ""
			if len(args) == 1 {
				if file = g.path(args[0]); folderOf(file) == file {
					file = filepath.Join(file, config.FileName)
				}
			}
			p, err := g.open(cmd.Context(), file)
			if err != nil {
				return err
			}
			defer p.close()
			return o.run(cmd, p)
		},
	}
	o.format = addFormatFlag(cmd)
	cmd.Flags().BoolVar(&o.strict, "strict", false, "exit 1 also when an observe rule fails")
	cmd.Flags().BoolVar(&o.allowRemote, "allow-remote", false, "let text leave this machine, for a cloud model or a host that the project names")
	return cmd
}

func (o runOptions) run(cmd *cobra.Command, p *project) error {
	plan, err := p.plan()
	if err != nil {
		return err
	}
	driver := &agent.Agent{System: p.Vars.Fill(p.Model.System), Retries: p.Limits.Retries, Progress: terminal.NewProgress(cmd.ErrOrStderr(), len(plan.Stages))}
	if len(plan.Written()) > 0 {
		if driver.Model, err = p.model(o.allowRemote || p.AllowRemote); err != nil {
			return err
		}
	}
	report := driver.Run(cmd.Context(), engine.NewSession(plan, p.workspace, p.Links))

	if *o.format == jsonFormat {
		err = writeJSON(cmd.OutOrStdout(), report)
	} else {
		printer := newPrinter(cmd.OutOrStdout(), p.tree())
		printer.Report(report)
		err = unwritten(printer.Flush())
	}
	switch {
	case err != nil:
		return err
	case report.Outcome == engine.Unfinished:
		return exitIncomplete
	case report.Outcome == engine.Stopped, o.strict && report.Verdict == rules.Fail:
		return exitFailed
	}
	return nil
}

func (p *project) plan() (*workflow.Plan, error) {
	if p.File == "" {
		return nil, fmt.Errorf("there is no %s in this folder or above it; write one, or name its folder with -C", config.FileName)
	}
	if len(p.Stages) == 0 {
		return nil, fmt.Errorf("%s has no stages; add a [[stages]] table, or use `sluice check` to run its rules", filepath.Base(p.File))
	}
	planner := workflow.Planner{Rules: p.rulebook, Tree: p.tree(), Attempts: p.Limits.Attempts, Protected: []string{filepath.Base(p.File)}}
	plan, err := planner.Plan(p.Stages)
	return plan, p.Locate(err)
}

func (p *project) model(allowRemote bool) (agent.Model, error) {
	blame := func(key string, err error) error {
		return p.Locate(&workflow.KeyError{Key: workflow.Key{"model", key}, Err: err})
	}
	m := p.Model
	if m.Name == "" {
		return nil, blame("name", errors.New("no model is named; set name under [model], or pass --set model.name=NAME (`ollama list` shows yours)"))
	}
	host, err := ollama.ParseHost(m.Host)
	if err != nil {
		return nil, blame("host", err)
	}
	if !ollama.IsLocal(host) && p.FromProject("model", "host") && !allowRemote {
		return nil, blame("host", fmt.Errorf("the project would send text to %s, off this machine; pass --allow-remote to let it", host.Host))
	}
	model, err := ollama.New(ollama.Options{
		Host: host, Name: m.Name, Context: m.Context, Temperature: m.Temperature, Seed: m.Seed, Think: m.Think, Timeout: m.Timeout, AllowCloud: allowRemote,
	})
	if err != nil {
		return nil, blame("name", err)
	}
	return model, nil
}
