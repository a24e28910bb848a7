package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/agent"
	"sluice.example/sluice/engine/config"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/report"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/engine/workspace"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/command"
)

var errNoProject = errors.New("there is no " + config.FileName + " in this folder or above it; write one, or name its folder with -C")

func (p *project) runner() command.Runner {
	return command.Runner{Dir: p.Dir, Allowed: p.AllowCommands}
}

// checker makes the checker of a rule that is no expression.
func (p *project) checker(ctx context.Context, spec rules.Spec) (api.Checker, error) {
	switch {
	case spec.Wasm != "":
		return p.modules.checker(ctx, spec)
	case spec.Ask != "":
		checker, err := p.asker.Checker(spec.Ask, spec.Args)
		checker.Version = p.Model.Judge
		return checker, err
	}
	checker, err := p.runner().Checker(spec.Command, spec.Args)
	tree, written := p.tree().Probe(p.listed), workflow.Written(p.Stages, p.Vars)
	for _, arg := range spec.Command { // a changed script is a changed rule; a changed document is not
		if name := path.Clean(filepath.ToSlash(arg)); !slices.ContainsFunc(written, func(glob string) bool {
			return glob == name || strings.Contains(glob, "*") && rules.Covers([]string{glob}, name)
		}) {
			checker.Version += tree.FileDigest(name)
		}
	}
	return checker, err
}

func (p *project) tool(ctx context.Context, spec workflow.ToolSpec) (tool api.Tool, err error) {
	if spec.Wasm == "" {
		spec.Timeout = cmp.Or(spec.Timeout, rules.DefaultCommandTimeout)
		tool, err = p.runner().Tool(spec.Command, spec.Params)
	} else {
		module, name, findErr := p.modules.find(ctx, spec.Wasm, spec.Timeout)
		if err = cmp.Or(findErr, module.err); err == nil {
			tool, err = module.Tool(name)
		}
	}
	run := tool.Run
	tool.Run = func(ctx context.Context, pass *api.Pass) (string, error) {
		pass.Timeout = spec.Timeout
		return run(ctx, pass)
	}
	return tool, err
}

func (p *project) newAgent() *agent.Agent {
	return &agent.Agent{
		Open: p.model, Names: p.Model.Names, JudgeName: p.Model.Judge, System: p.Vars.Fill(p.Model.System), Calls: agent.Calling(p.Model.Calls),
		Retries: p.Limits.Retries, Limits: journal.Limits{Time: p.Limits.Time, Tokens: p.Limits.Tokens},
		Progress: terminal.NewProgress(os.Stderr, nil),
	}
}

func (p *project) blame(err error, key ...string) error {
	return p.Locate(&workflow.KeyError{Key: key, Err: err})
}

// job plans the stages. A lenient plan is only to be reported on.
func (p *project) job(skip []string, lenient bool) (engine.Project, error) {
	job := engine.Project{Workspace: p.workspace, Links: p.Links, Hidden: report.Files(p.Report.Dir), Untrusted: workflow.Written(p.Stages, p.Vars)}
	policy := workspace.Policy{Private: p.Workspace.Private, Protected: []string{filepath.Base(p.File)}}
	dir, unusable := p.workspace.Resolve(p.Report.Dir)
	switch {
	case p.File == "":
		return job, errNoProject
	case len(p.Stages) == 0:
		return job, fmt.Errorf("%s has no stages; add a [[stages]] table, or use `sluice check` to run its rules", filepath.Base(p.File))
	case unusable != nil:
		return job, p.blame(unusable, "report", "dir")
	case policy.IsProtected(dir) && !strings.HasPrefix(dir+"/", workspace.StateDir+"/"):
		return job, p.blame(fmt.Errorf("the report cannot go in %s; choose another folder", dir), "report", "dir")
	}
	// The user's own configuration and cache can lie inside a workspace too.
	for _, name := range append(slices.Collect(maps.Values(p.Modules)), userDir("XDG_CONFIG_HOME", userConfigDir), cacheDir()) {
		if relative, err := filepath.Rel(p.Dir, realFolder(name)); err == nil {
			name = relative
		}
		if name != "" {
			policy.Protected = append(policy.Protected, filepath.ToSlash(name))
		}
	}
	policy.Protected = append(policy.Protected, job.Hidden...)
	planner := workflow.Planner{
		Rules: p.rulebook, Tree: p.tree(), Tools: p.Tools, MakeTool: p.makeTool, Policy: policy,
		Attempts: p.Limits.Attempts, Turns: p.Limits.Turns, Skip: skip, Lenient: lenient,
	}
	var err error
	job.Plan, err = planner.Plan(p.Stages)
	return job, p.Locate(err)
}
