// Package agent drives a session with a model. For each open stage it builds the prompts, in the way that
// the stage's mode calls for, and hands the model's text to the engine, whose gate alone passes it.
//
// Every call is recorded in the journal, so a resumed stage is given its earlier replies and pays for none
// twice. Text from files goes into a prompt only as quoted material.
package agent

import (
	"context"
	"errors"
	"strings"
	"sync"

	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/draft"
	"sluice.example/sluice/engine/internal/drive"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/repair"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
)

// An Agent works a session's stages, one after another, and puts checkers' questions to the model.
type Agent struct {
	// Open returns the model of a name, and makes no request. Names are those for a stage that names none.
	Open  func(name string) (chat.Model, error)
	Names []string
	// JudgeName is the model that checkers ask. The default is the first of Names, or else of the stage's models.
	JudgeName string
	// System is added to the system prompt.
	System string
	Calls  Calling
	// Retries is how often a call that met a [TransientError] is sent again.
	Retries int
	// Jobs is how many items of a batch are worked on at once.
	Jobs int
	// Limits bound the time and tokens of all the agent's calls.
	Limits journal.Limits
	// Progress is required. Use [Silent] to hear nothing.
	Progress Progress

	shared *shared
	// writers and judges are kept apart, so that a judge whose server is down does not stop the writing.
	writers, judges caller.Models
	// judging is held by the checker that has the judge. It is set on the workers of a batch.
	judging *sync.Mutex
	// stage is the one being worked on, and is nil outside a run.
	stage *session.Stage
	// callsMade counts the stage's calls, and modelIndex says which of its models has the work.
	callsMade, modelIndex int
}

// Calling is how a model calls tools.
type Calling string

// The ways to call. Any other value is Native if the model can, else Constrained.
const (
	Native Calling = "native"
	// Constrained makes each reply one action, in JSON that a schema shapes.
	Constrained Calling = "constrained"
)

// Run works the stages until all have passed or one has not. Then it checks
// again each gate whose files have changed meanwhile.
func (a *Agent) Run(ctx context.Context, run *session.Session) {
	// Few of a batch's items, if any, are checked again, so that is not announced.
	isAnnounced := func(stage *session.Stage) bool { return stage.Batch == nil || !stage.Final() }
	drive.Driver{
		Work: a.work, Jobs: a.Jobs, NewWorker: a.newWorker,
		Starting: func(stage *session.Stage) {
			a.enter(stage)
			if isAnnounced(stage) {
				a.Progress.StageStarted(stage.Stage)
			}
		},
		Ended: func(stage *session.Stage, end journal.End) {
			if isAnnounced(stage) {
				a.Progress.StageEnded(end)
			}
		},
		ItemEnded: func(item workflow.Item, end journal.End, reused bool, total int) {
			a.Progress.ItemEnded(ItemNews{item.Value, end, reused, total})
		},
	}.Run(ctx, run)
}

// enter makes a stage the one that the agent is working on.
func (a *Agent) enter(stage *session.Stage) {
	a.stage, a.callsMade, a.modelIndex = stage, 0, 0
	stage.OnGate, stage.OnObserved, stage.OnStart = a.Progress.GateRan, a.Progress.Observed, a.Progress.Note
	stage.OnReplace = func(name string) {
		a.Progress.Note("your version of " + name + " is replaced; `sluice restore " + name + "` puts it back")
	}
}

func (a *Agent) work(ctx context.Context, stage *session.Stage) error {
	model, err := a.writerModel(ctx)
	if err != nil {
		return err
	}
	if stage.FindsWithheld() {
		withheld, err := draft.FindWithheld(ctx, judge{a, stage, stage}, stage.Brief)
		if err != nil {
			return err
		}
		stage.Withhold(withheld)
	}
	if stage.Mode == workflow.Tools {
		if err := a.useTools(ctx, stage, model.Abilities); err != nil {
			return err
		}
		return a.newWriter(stage, model.Abilities).MendWritten(ctx)
	}
	return a.newWriter(stage, model.Abilities).Write(ctx)
}

// newWriter returns the writer of a stage's one output. Abilities are those of its first model.
func (a *Agent) newWriter(stage *session.Stage, abilities chat.Abilities) *draft.Writer {
	w := &draft.Writer{
		Stage: stage, System: strings.TrimSpace(a.System + "\n\n" + render("skills.tmpl", stage)), Window: abilities.Window,
		OnStall: a.nextModel,
	}
	for i, name := range a.modelNames() {
		// A model that must reason first would do so in the middle of a sentence.
		w.Models = append(w.Models, &repair.Model{Probed: i == 0 && abilities.Thinks, Ask: func(ctx context.Context, purpose string, request chat.Request) (chat.Reply, error) {
			return a.write(ctx, name, purpose, request)
		}})
	}
	return w
}

// Estimate guesses a request's prompt tokens.
func Estimate(request chat.Request) int { return prompt.Estimate(request) }

// FirstRequest returns what a stage would send for its first draft or turn, without a model.
func (a *Agent) FirstRequest(stage *session.Stage, abilities chat.Abilities) (chat.Request, error) {
	switch stage.Mode {
	case "":
		return chat.Request{}, errors.New("the stage has no task for a model")
	case workflow.Tools:
		return a.newConversation(stage, abilities).request(), nil
	}
	return a.newWriter(stage, abilities).FirstRequest()
}
