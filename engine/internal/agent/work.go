package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/draft"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/repair"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/toolloop"
	"sluice.example/sluice/engine/internal/withhold"
	"sluice.example/sluice/engine/internal/workflow"
)

// A work holds the agent's state while it works on one stage.
type work struct {
	*Agent
	stage    *session.Stage
	progress Progress
	// models are tried in order. calls counts the requests sent to them, for the limit on turns; the judge's are not counted.
	models []string
	calls  int
}

func (a *Agent) newWork(stage *session.Stage) *work {
	return &work{Agent: a, stage: stage, progress: a.progressOf(stage), models: workflow.ModelsOf(stage.Stage, a.Names)}
}

// do asks the judge what the task leaves out and withholds that. The model then makes attempts until the stage is no longer open.
func (w *work) do(ctx context.Context) error {
	stage := w.stage
	abilities, err := w.Writers.Describe(ctx, w.models[0])
	if err != nil {
		return err
	}
	if brief := stage.Brief; stage.FindsWithheld() {
		task := strings.TrimSpace(strings.Join([]string{brief.Within, brief.Task, brief.Rejection}, "\n"))
		withheld, err := withhold.Find(ctx, w.JudgeFor(stage), task, brief.Notes())
		if err != nil {
			return err
		}
		stage.Withhold(withheld)
		if err := stage.CheckNotesLeft(); err != nil {
			return err
		}
	}
	if stage.Mode != workflow.Tools {
		return w.writer(abilities).Write(ctx)
	}
	if err := w.toolLoop().Run(ctx, abilities); err != nil {
		return err
	}
	return w.writer(abilities).MendWritten(ctx)
}

func (w *work) system() string {
	return strings.TrimSpace(w.System + "\n\n" + prompt.Skills(w.stage.Brief.Skills))
}

// noteStall tells the user that the model at an index hands the work to the next.
func (w *work) noteStall(model int) {
	w.progress.Note(w.models[model] + " has stalled, so " + w.models[model+1] + " takes over")
}

// writer returns the writer of the stage's one output. The abilities are those of the first model.
func (w *work) writer(abilities chat.Abilities) *draft.Writer {
	writer := &draft.Writer{Stage: w.stage, System: w.system(), Window: abilities.Window, OnStall: w.noteStall}
	for i, name := range w.models {
		model := &repair.Model{Ask: func(ctx context.Context, purpose string, request chat.Request) (chat.Reply, error) {
			return w.ask(ctx, name, purpose, request)
		}}
		if i == 0 && abilities.Thinks {
			// A model that must reason first would do so in the middle of a sentence, so it is never asked to continue one.
			model.Continues = repair.No
		}
		writer.Models = append(writer.Models, model)
	}
	return writer
}

func (w *work) toolLoop() toolloop.Loop {
	model := 0
	return toolloop.Loop{
		Stage: w.stage, System: w.system(), Calls: w.ToolCalling, Progress: w.progress,
		Ask: func(ctx context.Context, purpose string, request chat.Request) (chat.Reply, error) {
			return w.ask(ctx, w.models[model], purpose, request)
		},
		NextModel: func(ctx context.Context) (*chat.Abilities, error) {
			if model+1 == len(w.models) {
				return nil, nil
			}
			w.noteStall(model)
			model++
			abilities, err := w.Writers.Describe(ctx, w.models[model])
			return &abilities, err
		},
	}
}

// ask sends a request to a writing model, unless the journal holds the reply from before an interruption.
// Every such prompt passes through here, so this is where withheld text is concealed.
func (w *work) ask(ctx context.Context, model, purpose string, request chat.Request) (reply chat.Reply, err error) {
	request.Messages = slices.Clone(request.Messages)
	for i := range request.Messages {
		request.Messages[i].Content = w.stage.Conceal(request.Messages[i].Content)
	}
	request.Variation += 10 * w.stage.FailedRuns()
	// The key leaves out the format, which lists the files on disk, since a resumed stage finds more of them there.
	key := journal.Key(model, request.Messages, request.Tools, request.Variation, request.Alternatives)
	if recorded, ok := w.stage.Recall(key); ok {
		return reply, json.Unmarshal(recorded, &reply)
	}
	send := func() (chat.Reply, error) {
		if limit := w.stage.Turns; limit > 0 && w.calls >= limit {
			return reply, fmt.Errorf("the limit of %d turns was reached; raise limits.turns, or run again to go on", limit)
		}
		w.calls++
		return w.Writers.Send(ctx, caller.Call{
			Model: model, Purpose: purpose, Key: key, Attempt: w.stage.Attempt(), Record: w.stage.Called, Progress: w.progress,
		}, request)
	}
	if w.stage.IsRow && w.stage.Mode != workflow.Tools {
		// The replies are cached by prompt, so a row that has only moved in its file costs no new calls.
		return chat.Remember(w.stage, key, send)
	}
	return send()
}
