// Package agent drives a session with a model. The engine does the protocol;
// the model only writes.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// An Agent works a session's stages, one after another.
type Agent struct {
	Model Model
	// System is added to the system prompt.
	System string
	// Retries is how often a call that met a [PassingError] is sent again.
	Retries  int
	Progress Progress

	window int
	usage  engine.Usage
}

// Progress hears what an agent does, from one goroutine.
type Progress interface {
	StageStarted(stage *workflow.Stage)
	// CallStarted says what the call is for, as in "write Usage".
	CallStarted(attempt int, purpose string)
	Token()
	CallEnded(reply Reply, err error)
	GateRan(attempt int, results []rules.Result)
	StageEnded(report engine.StageReport)
}

// Run works the stages until all have passed or one has not.
func (a *Agent) Run(ctx context.Context, session *engine.Session) engine.Report {
	for stage := session.Next(); stage != nil; stage = session.Next() {
		a.Progress.StageStarted(stage.Stage)
		err := a.work(ctx, stage)
		if ctx.Err() != nil && err != nil {
			err = errors.New("interrupted")
		}
		a.Progress.StageEnded(stage.End(ctx, err))
	}
	return session.Report(a.usage)
}

func (a *Agent) work(ctx context.Context, stage *engine.Stage) (err error) {
	if err := stage.Start(); err != nil {
		return err
	}
	if stage.Task == "" {
		results, err := stage.Check(ctx)
		if err == nil {
			a.Progress.GateRan(1, results)
		}
		return err
	}
	if a.window == 0 {
		if a.window, err = a.Model.Window(ctx); err != nil {
			return err
		}
	}
	if stage.Mode == workflow.Sections {
		return a.writeSections(ctx, stage)
	}
	return a.writeWhole(ctx, stage)
}

func (a *Agent) submit(ctx context.Context, stage *engine.Stage, draft string, faults ...api.Finding) ([]rules.Result, error) {
	attempt := stage.Attempt()
	results, err := stage.Submit(ctx, draft, faults...)
	if err == nil {
		a.Progress.GateRan(attempt, results)
	}
	return results, err
}

// ask makes a call, and makes it again after a passing fault.
func (a *Agent) ask(ctx context.Context, stage *engine.Stage, purpose string, request Request) (Reply, error) {
	const firstWait, longestWait = 250 * time.Millisecond, 2 * time.Minute
	request.OnToken = a.Progress.Token
	for retry := 0; ; retry++ {
		if err := ctx.Err(); err != nil {
			return Reply{}, err
		}
		a.Progress.CallStarted(stage.Attempt(), purpose)
		reply, err := a.Model.Chat(ctx, request)
		a.usage.ModelCalls++
		a.usage.PromptTokens += reply.PromptTokens
		a.usage.OutputTokens += reply.OutputTokens
		a.Progress.CallEnded(reply, err)

		fault, passing := errors.AsType[*PassingError](err)
		if !passing {
			return reply, err
		}
		if retry == a.Retries {
			return reply, fmt.Errorf("%w (tried %d times)", err, retry+1)
		}
		request.Variation += 100 // the fault may lie in this very sample
		select {
		case <-ctx.Done():
		case <-time.After(min(cmp.Or(fault.Wait, firstWait<<min(retry, 10)), longestWait)):
		}
	}
}
