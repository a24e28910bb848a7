package project

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// RunOptions say how to run the stages. The zero value does all that is left, one item at a time.
type RunOptions struct {
	// Skip names stages to leave out.
	Skip []string
	// Shard confines each batch to a share of its items. The report is then saved in the shard's own folder.
	Shard journal.Shard
	// Jobs is how many items of a batch are worked on at once.
	Jobs int
	// Fresh sets the last run aside, and does every stage again.
	Fresh bool
	// Ask, if set, gets a person's decision on a waiting stage's files, and the run then goes on.
	// A rejection with no message leaves the stage waiting.
	Ask func(ctx context.Context, stage string, files []string) (approved bool, message string)
}

// Run does the stages that are left and saves the report. A stage that fails is an outcome, and not an error.
// The returned report has the usage of this run alone. If it could not be saved, it is returned with an error that matches [ErrIncomplete].
func (p *Project) Run(ctx context.Context, o RunOptions) (report.Report, error) {
	s, err := p.load(ctx)
	if err != nil {
		return report.Report{}, err
	}
	job, err := s.planRun(ctx, o)
	if err != nil {
		return report.Report{}, err
	}
	dir, language := p.ReportDir(o.Shard), report.Language(s.Report.Language)
	j, err := p.openJournal(journal.Options{Shard: o.Shard, Fresh: o.Fresh})
	if err != nil {
		return report.Report{}, err
	}
	defer j.Close()

	if listener, ok := p.options.Progress.(interface{ RunStarted([]*workflow.Stage) }); ok {
		listener.RunStarted(job.Plan.Stages)
	}
	run := session.Begin(ctx, job, j, s.models.agent.Writers.Budget.Limits)
	for again := true; again; run.Rewind() {
		s.models.agent.Run(ctx, run, o.Jobs)
		again = s.askPerson(ctx, job, j, o)
	}

	r := report.New(j.State, session.Standings(p.replan(ctx, job, o.Skip), j.State))
	if err = j.Err(); err != nil {
		r.Outcome, r.Verdict = report.Incomplete, rules.Incomplete
	} else if !p.isOneOff() {
		err = r.Save(p.workspace, dir, language)
	}
	r.Usage = j.RunUsage
	return r, failure.Incomplete(err)
}

// planRun reads any piped source, plans the stages, makes sure that the user allows all that they need, and settles on their models.
func (s *setup) planRun(ctx context.Context, o RunOptions) (session.Job, error) {
	s.models.reset()
	if workflow.ReadsStdin(s.Stages) {
		if err := s.readStdin(); err != nil {
			return session.Job{}, err
		}
	}
	job, err := s.plan(o.Skip, false)
	if err != nil {
		return job, err
	}
	job.Shard = o.Shard
	isBatch := func(stage *workflow.Stage) bool { return stage.Batch != nil && !stage.Skip }
	if o.Shard.Count > 0 && !slices.ContainsFunc(job.Plan.Stages, isBatch) {
		return job, errors.New("--shard splits the items of a for_each, and no stage has one")
	}
	if err := s.permitPlan(job.Plan, true); err != nil {
		return job, err
	}
	for _, stage := range job.Plan.Stages {
		if !stage.Skip && stage.HasWriter() {
			s.models.choose(ctx, s.models.writers, stage)
		} else if !stage.Skip && rules.Asks(stage.Rules()...) {
			s.models.choose(ctx, s.models.judges, stage)
		}
	}
	return job, nil
}

// replan returns the plan to report against: the plan that ran, or a new plan if the configuration changed meanwhile.
// A stage that passed under rules that have since changed is then reported as stale.
func (p *Project) replan(ctx context.Context, job session.Job, skip []string) session.Job {
	if ctx.Err() != nil || p.IsCurrent() {
		return job
	}
	now, err := p.planLeniently(ctx, skip...)
	if err != nil {
		p.options.Progress.Note("the report is for the configuration that the run began with, since it now has a fault: " + err.Error())
		return job
	}
	now.Shard = job.Shard
	return now
}

// askPerson gets a decision on the stage that the run has stopped at, if that one is waiting. It reports whether the run can go on.
func (s *setup) askPerson(ctx context.Context, job session.Job, j *journal.Journal, o RunOptions) bool {
	if o.Ask == nil || j.Err() != nil || ctx.Err() != nil {
		return false
	}
	standings := session.Standings(job, j.State)
	i := slices.IndexFunc(standings, func(s journal.Standing) bool { return s.Status != journal.Passed && s.Status != journal.Skipped })
	if i < 0 || standings[i].Status != journal.Waiting {
		return false
	}
	name := standings[i].Name
	approved, message := o.Ask(ctx, name, slices.Sorted(maps.Keys(j.Stage(name).End.Gate.Files)))
	if !approved && strings.TrimSpace(message) == "" {
		return false
	}
	if err := session.Decide(job, j, name, approved, message); err != nil {
		// The files were edited meanwhile, so the stage is checked and asked about again.
		s.options.Progress.Note(err.Error())
	}
	return true
}

// Stdout returns the document that a run's stages wrote to the output -, and false if they wrote none.
func (p *Project) Stdout(r report.Report) ([]byte, bool) {
	for _, stage := range slices.Backward(r.Stages) {
		for _, name := range stage.Outputs {
			if rules.IsPipe(name, rules.Stdout) && stage.Status != journal.Stale && stage.Status != journal.Skipped {
				return p.supplier(nil)(name)
			}
		}
	}
	return nil, false
}

// ReportDir returns the folder in which a run saves its report.
func (p *Project) ReportDir(shard journal.Shard) string {
	if shard.Count > 0 {
		return shard.Dir()
	}
	return p.current.Report.Dir
}

// openJournal opens and locks the workspace's journal. A fresh run sets the reports aside with the old journal.
func (p *Project) openJournal(options journal.Options) (*journal.Journal, error) {
	options.Alongside = report.Files(p.ReportDir(options.Shard))
	j, err := journal.Open(p.state, options)
	if errors.Is(err, journal.ErrHeld) {
		return nil, err
	}
	return j, failure.Incomplete(err)
}
