// Package agent drives a session with a model. The engine does the protocol;
// the model only writes.
package agent

import (
	"context"
	"errors"
	"sync"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

// An Agent works a session's stages, one after another, and puts checkers' questions to the model.
type Agent struct {
	// Open returns the model of a name, and makes no request. Names are those for a stage that names none.
	Open  func(name string) (Model, error)
	Names []string
	// JudgeName is the model that checkers ask. The default is the first of Names, or else of the stage's models.
	JudgeName string
	// System is added to the system prompt.
	System string
	Calls  Calling
	// Retries is how often a call that met a [PassingError] is sent again.
	Retries int
	// Jobs is how many items of a batch are worked on at once.
	Jobs     int
	Limits   journal.Limits
	Progress Progress

	models  map[string]*describedModel
	run     *run
	judging *sync.Mutex   // set on the workers of a batch
	stage   *engine.Stage // nil outside a run
	spent   int           // turns of this stage
	rung    int           // which of the stage's models has the work
}

// Calling is how a model calls tools.
type Calling string

// The ways to call. Any other value is Native if the model can, else Constrained.
const (
	Native Calling = "native"
	// Constrained makes each reply one action, in JSON that a schema shapes.
	Constrained Calling = "constrained"
)

// Progress hears what an agent does, from one goroutine at a time.
type Progress interface {
	StageStarted(stage *workflow.Stage)
	// Note tells of something worth knowing, such as why a stage is redone.
	Note(text string)
	// CallStarted says what the call is for, as in "write Usage". A checker's call has the attempt 0.
	CallStarted(attempt int, purpose string)
	Token()
	CallEnded(reply Reply, err error)
	ToolRan(call journal.Tool)
	GateRan(attempt int, results []rules.Result)
	Observed(results []rules.Result)
	ItemEnded(news ItemNews)
	StageEnded(end journal.End)
}

// Run works the stages until all have passed or one has not. Then it checks
// again each gate whose files have changed meanwhile.
func (a *Agent) Run(ctx context.Context, session *engine.Session) {
	for stage := session.Next(); stage != nil; stage = session.Next() {
		a.take(ctx, stage)
	}
	for _, stage := range session.Moved() {
		if ctx.Err() == nil {
			a.take(ctx, stage)
		}
	}
}

func (a *Agent) take(ctx context.Context, stage *engine.Stage) {
	if stage.Batch == nil || !stage.Final() { // few of a batch's items, if any, are checked again
		a.Progress.StageStarted(stage.Stage)
	}
	if stage.Batch != nil {
		a.takeBatch(ctx, stage)
	} else {
		a.Progress.StageEnded(stage.End(ctx, a.begin(ctx, stage)))
	}
}

// begin starts a stage and does its work. It returns why that could not go on.
func (a *Agent) begin(ctx context.Context, stage *engine.Stage) error {
	a.stage, a.spent, a.rung = stage, 0, 0
	stage.OnGate, stage.OnObserved, stage.OnStart = a.Progress.GateRan, a.Progress.Observed, a.Progress.Note
	if err := stage.Start(ctx); err != nil || !stage.Open() {
		return err
	}
	return a.work(ctx, stage)
}

func (a *Agent) work(ctx context.Context, stage *engine.Stage) error {
	model, err := a.model(ctx, a.writerName())
	if err != nil {
		return err
	}
	switch stage.Mode {
	case workflow.Sections:
		return a.writeSections(ctx, stage, model.Window)
	case workflow.Tools:
		return a.useTools(ctx, stage, model.Abilities)
	default:
		return a.writeWhole(ctx, stage, model.Window)
	}
}

// FirstRequest returns what a stage would send first, without a model.
func (a *Agent) FirstRequest(stage *engine.Stage, abilities Abilities) (Request, error) {
	switch stage.Mode {
	case workflow.Sections:
		if len(stage.Brief.Outline.Headings) == 0 {
			return outlineRequest(stage), nil
		}
		w, err := a.newWriter(stage, stage.Brief.Outline, abilities.Window)
		if err != nil {
			return Request{}, err
		}
		return w.FirstRequest(), nil
	case workflow.Tools:
		return a.newConversation(stage, abilities).request(), nil
	case workflow.Write:
		w, err := a.newWholeWriter(stage, abilities.Window)
		if err != nil {
			return Request{}, err
		}
		return Request{Messages: w.opening()}, nil
	}
	return Request{}, errors.New("the stage has no task for a model")
}
