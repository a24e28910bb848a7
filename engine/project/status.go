package project

import (
	"context"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/session"
)

// Status reports where each stage stands. It runs no rule and takes no lock, so it works while a run is going on.
func (p *Project) Status(ctx context.Context) (report.Report, error) {
	job, err := p.planLeniently(ctx)
	if err != nil {
		return report.Report{}, err
	}
	state, err := journal.Read(p.workspace)
	if err != nil {
		return report.Report{}, failure.Incomplete(err)
	}
	return report.New(state, session.Standings(job, state)), nil
}

// Decide records a person's decision on a waiting stage. It holds only for the files as they are now. A rejection needs a message.
func (p *Project) Decide(ctx context.Context, stage string, approved bool, message string) error {
	job, err := p.planLeniently(ctx)
	if err != nil {
		return err
	}
	j, err := p.openJournal(journal.Options{})
	if err != nil {
		return err
	}
	defer j.Close()
	err = session.Decide(job, j, stage, approved, message)
	if j.Err() != nil {
		return failure.Incomplete(err)
	}
	return err
}

func (p *Project) planLeniently(ctx context.Context, skip ...string) (session.Job, error) {
	s, err := p.load(ctx)
	if err != nil {
		return session.Job{}, err
	}
	return s.plan(skip, true)
}

// History returns the attempts and calls of some stages since each last started.
func (p *Project) History(stages []string) (map[string]*journal.History, error) {
	histories, err := journal.ReadHistory(p.workspace, stages)
	return histories, failure.Incomplete(err)
}

// FirstRequest returns what a stage with a task would first send to a model with these abilities.
func (p *Project) FirstRequest(stage *session.Stage, abilities chat.Abilities) (chat.Request, error) {
	return p.current.models.agent.FirstRequest(stage, abilities)
}
