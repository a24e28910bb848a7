package project

import (
	"context"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/session"
)

// Status reports where each stage stands. It runs no rule and takes no lock, so it works while a run is going on.
func (p *Project) Status(ctx context.Context) (report.Report, error) {
	_, job, err := p.planLeniently(ctx)
	if err != nil {
		return report.Report{}, err
	}
	state, err := journal.Read(p.workspace)
	if err != nil {
		return report.Report{}, mark(err, ErrIncomplete)
	}
	return report.New(state, session.Standings(job, state)), nil
}

// Decide records a person's decision on a waiting stage. It holds only for the files as they are now. A rejection needs a message.
func (p *Project) Decide(ctx context.Context, stage string, approved bool, message string) error {
	s, job, err := p.planLeniently(ctx)
	if err != nil {
		return err
	}
	j, err := s.openJournal(journal.Options{}, s.Report.Dir)
	if err != nil {
		return err
	}
	defer j.Close()
	err = session.Decide(job, j, stage, approved, message)
	if j.Err() != nil {
		return mark(err, ErrIncomplete)
	}
	return err
}

func (p *Project) planLeniently(ctx context.Context) (*setup, session.Project, error) {
	s, err := p.load(ctx)
	if err != nil {
		return nil, session.Project{}, err
	}
	job, err := s.plan(nil, true)
	return s, job, err
}
