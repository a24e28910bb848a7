package mcp

import (
	"context"
	"iter"

	"sluice.example/sluice/engine/internal/drive"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/session"
)

// A run is the stage loop, paused at each open stage while the client works on it.
type run struct {
	journal *journal.Journal
	// stage is the open one, or nil once the loop has ended.
	stage *session.Stage
	next  func() (*session.Stage, bool)
	stop  func()
	// resumed says that the loop has gone past a stage that a client worked on earlier.
	resumed bool

	// cause is the error that stopped the work on the open stage, and status is what that stage then ended as.
	cause  error
	status journal.Status
}

// startRun takes the journal, and goes as far as the first stage that needs work.
func startRun(ctx context.Context, job session.Job) (*run, error) {
	j, err := journal.Open(job.Workspace, journal.Options{})
	if err != nil {
		return nil, err
	}
	r := &run{journal: j}
	r.next, r.stop = iter.Pull(func(yield func(*session.Stage) bool) {
		drive.Driver{
			Work: func(_ context.Context, stage *session.Stage) error {
				stage.OpenToClient()
				if !yield(stage) {
					return drive.ErrAbandoned
				}
				return r.cause
			},
			Ended: func(stage *session.Stage, end journal.End) {
				r.resumed = r.resumed || stage.Reused() && stage.HasWriter()
				if stage == r.stage {
					r.status = end.Status
				}
			},
		}.Run(ctx, session.Begin(ctx, job, j, journal.Limits{}))
	})
	r.stage, _ = r.next()
	return r, nil
}

// finishStage ends the open stage, returns its status, and goes on to the next that needs work.
func (r *run) finishStage(cause error) journal.Status {
	r.cause = cause
	r.stage, _ = r.next()
	return r.status
}

// close leaves any open stage for a later run to resume, and frees the journal.
func (r *run) close() {
	r.stop()
	r.journal.Close()
}
