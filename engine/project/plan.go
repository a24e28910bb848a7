package project

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
)

// Plan returns the stages, with those in skip left out, for a driver that does its own writing, such as an MCP server.
// It returns the same plan until the configuration changes, after which the earlier plan must not be run.
// If the error matches [ErrNotAllowed], the plan is returned too: it can be shown, but what is not allowed will not run.
func (p *Project) Plan(ctx context.Context, skip ...string) (session.Job, error) {
	s, err := p.load(ctx)
	if err != nil {
		return session.Job{}, err
	}
	key := strings.Join(skip, "\x00")
	job, known := s.plans[key]
	if !known {
		job, err = s.plan(skip, false)
		if err != nil {
			return session.Job{}, err
		}
		s.plans[key] = job
	}
	return job, s.permitPlan(job.Plan, false)
}

// Validate compiles every rule and plans every stage, and runs nothing.
// An error that matches [ErrNotAllowed] means that the project is sound, and waits only for a permission.
func (p *Project) Validate(ctx context.Context) error {
	s, err := p.load(ctx)
	if err != nil {
		return err
	}
	named, err := s.rulebook.Named()
	if err != nil {
		return s.Locate(err)
	}
	if s.File == "" {
		return errNoProject
	}
	if len(s.Stages) > 0 {
		_, err = p.Plan(ctx)
	}
	_, hostErr := p.Servers()
	return cmp.Or(err, failure.NotAllowed(s.permitCommands(named, nil)), hostErr)
}

// plan plans the stages. A lenient plan may lack references, and is only to be reported on.
func (s *setup) plan(skip []string, lenient bool) (session.Job, error) {
	job := session.Job{
		Workspace: s.workspace, Files: s.wholeWorkspace(), Hidden: report.Files(s.Report.Dir),
		Untrusted: workflow.Written(s.Stages, s.Vars), Asker: s.models.stageAsker,
	}
	dir, unusable := s.workspace.Resolve(s.Report.Dir)
	switch {
	case s.File == "" && !s.isOneOff():
		return job, errNoProject
	case len(s.Stages) == 0:
		return job, fmt.Errorf("%s has no stages; add a [[stages]] table, or use `sluice check` to run its rules", filepath.Base(s.File))
	case unusable != nil:
		return job, blame(s.Config, unusable, "report", "dir")
	case s.policy().IsProtected(dir) && !strings.HasPrefix(dir+"/", workspace.StateDir+"/"):
		return job, blame(s.Config, fmt.Errorf("the report cannot go in %s; choose another folder", dir), "report", "dir")
	}
	planner := workflow.Planner{
		Rules: s.rulebook, Tree: job.Files.NewTree(), Tools: s.Tools, MakeTool: s.makeTool, Policy: s.policy(),
		Attempts: s.Limits.Attempts, Turns: s.Limits.Turns, Skip: skip, Lenient: lenient, Stdin: s.stdinName,
	}
	var err error
	job.Plan, err = planner.Plan(s.Stages)
	job.Files.Exclude, job.Files.Supplied, s.planned = s.Exclude, s.supplier(job.Plan), job.Plan
	return job, s.Locate(err)
}
