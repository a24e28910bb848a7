// Package agent drives a session with a model. It hands each open stage to the writer or to the tool loop, as its
// mode calls for, and makes their calls.
//
// A stage's calls are recorded in the journal, so a resumed stage is given its earlier replies and pays for none twice.
// Calls outside a stage, which [Agent.Judge] and [Agent.Mend] make for check and fix, are not recorded.
package agent

import (
	"context"
	"slices"

	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/drive"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/toolloop"
	"sluice.example/sluice/engine/internal/workflow"
)

// An Agent works through a session's stages, and provides the judge that rules ask.
type Agent struct {
	// Writers and Judges are kept apart, so that a judge whose server is down does not stop the writing.
	Writers, Judges *caller.Caller
	// Names are the default models, for a stage that names none.
	Names []string
	// JudgeName is the model that rules ask. The default is the first of Names, or else of the stage's models.
	JudgeName string
	// System is added to the system prompt.
	System string
	// ToolCalling says how a model makes tool calls.
	ToolCalling toolloop.Calling
	// Progress is required. Use [Silent] to hear nothing.
	Progress Progress
}

// Run works through the stages until all have passed or one has not, on up to jobs items of a batch at once.
// Then it reruns each gate whose files have changed meanwhile.
func (a *Agent) Run(ctx context.Context, run *session.Session, jobs int) {
	drive.Driver{
		Jobs: jobs,
		Work: func(ctx context.Context, stage *session.Stage) error { return a.newWork(stage).do(ctx) },
		Starting: func(stage *session.Stage) {
			stage.Listen(a.progressOf(stage))
			a.progressOf(stage).StageStarted(stage.Stage)
		},
		Ended: func(stage *session.Stage, end journal.End) {
			noteReplaced(a.progressOf(stage), stage)
			a.progressOf(stage).StageEnded(end)
		},
		ItemEnded: func(item workflow.Item, stage *session.Stage, end journal.End, total int) {
			noteReplaced(a.Progress, stage)
			a.Progress.ItemEnded(ItemNews{item.Value, end, stage.Reused(), total})
		},
	}.Run(ctx, run)
}

func noteReplaced(progress Progress, stage *session.Stage) {
	for _, name := range stage.Replaced() {
		progress.Note("your version of " + name + " is replaced; `sluice restore " + name + "` puts it back")
	}
}

// progressOf returns where a stage's progress goes.
// It is silent for an item of a batch, and for the recheck of a batch, which skips most items.
func (a *Agent) progressOf(stage *session.Stage) Progress {
	if stage.Item != "" || stage.Batch != nil && stage.IsRecheck() {
		return Silent{}
	}
	return a.Progress
}

// FirstRequest returns what a stage with a task would send for its first draft or turn. It needs no model.
func (a *Agent) FirstRequest(stage *session.Stage, abilities chat.Abilities) (chat.Request, error) {
	w := a.newWork(stage)
	if stage.Mode == workflow.Tools {
		return w.toolLoop().FirstRequest(abilities), nil
	}
	return w.writer(abilities).FirstRequest()
}

// Mend makes a repair call for `sluice fix`. Model is an index into the project's models. The call is not journalled.
func (a *Agent) Mend(ctx context.Context, model int, purpose string, request chat.Request) (chat.Reply, error) {
	if request.Messages[0].Role == "system" && a.System != "" {
		request.Messages = slices.Clone(request.Messages)
		request.Messages[0].Content += "\n\n" + a.System
	}
	name := workflow.ModelsOf(nil, a.Names)[model]
	return a.Writers.Send(ctx, caller.Call{Model: name, Purpose: purpose, Progress: a.Progress}, request)
}
