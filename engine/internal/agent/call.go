package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
)

// shared is what an agent has in common with the workers of its batches.
type shared struct {
	budget *caller.Budget
	// workers maps the stage of each item in hand to the agent that has it.
	workers sync.Map
	// judging is held by the checker that has the judge, outside a batch.
	judging sync.Mutex
}

// sharing guards the making of each agent's shared state, which any of several checkers may be the first to need.
var sharing sync.Mutex

func (a *Agent) share() *shared {
	sharing.Lock()
	defer sharing.Unlock()
	if a.shared == nil {
		a.shared = &shared{budget: caller.NewBudget()}
	}
	return a.shared
}

func (a *Agent) caller(models *caller.Models) caller.Caller {
	return caller.Caller{Open: a.Open, Retries: a.Retries, Limits: a.Limits, Budget: a.share().budget, Models: models, Progress: a.Progress}
}

// modelNames lists the models that may write the stage, in the order in which they are tried. It is never empty.
func (a *Agent) modelNames() []string {
	if a.stage != nil && len(a.stage.Models) > 0 {
		return a.stage.Models
	}
	if len(a.Names) > 0 {
		return a.Names
	}
	return []string{""}
}

func (a *Agent) writerName() string { return a.modelNames()[a.modelIndex] }

// writerModel returns the model that has the stage's work.
func (a *Agent) writerModel(ctx context.Context) (*caller.Model, error) {
	return a.caller(&a.writers).Model(ctx, a.writerName())
}

func (a *Agent) hasNextModel() bool { return a.modelIndex+1 < len(a.modelNames()) }

// nextModel hands the work to the next model in the list, if there is one.
func (a *Agent) nextModel() {
	if a.hasNextModel() {
		stalled := a.writerName()
		a.modelIndex++
		a.Progress.Note(stalled + " has stalled, so " + a.writerName() + " takes over")
	}
}

// write makes one of the stage's own calls, unless the journal has its reply from before an interruption.
// Every prompt of the writer passes here, so none holds what is withheld.
func (a *Agent) write(ctx context.Context, model, purpose string, request chat.Request) (reply chat.Reply, err error) {
	request.Messages = slices.Clone(request.Messages)
	for i := range request.Messages {
		request.Messages[i].Content = a.stage.Conceal(request.Messages[i].Content)
	}
	request.Variation += 10 * a.stage.Defeats()
	// The key leaves out the format, which lists the files on disk, since a resumed stage finds more of them there.
	key := digest(model, request.Messages, request.Tools, request.Variation, request.Alternatives)
	if recorded, ok := a.stage.Recall(key); ok {
		return reply, json.Unmarshal(recorded, &reply)
	}
	call := caller.Call{Model: model, Purpose: purpose, Key: key}
	if a.stage.IsRow && a.stage.Mode != workflow.Tools { // A row that has only moved gets the replies that it had.
		return chat.Remember(a.stage, key, func() (chat.Reply, error) { return a.send(ctx, call, request) })
	}
	return a.send(ctx, call, request)
}

func (a *Agent) send(ctx context.Context, call caller.Call, request chat.Request) (reply chat.Reply, err error) {
	if limit := a.stage.Turns; limit > 0 && a.callsMade >= limit {
		return reply, fmt.Errorf("the limit of %d turns was reached; raise limits.turns, or run again to go on", limit)
	}
	a.callsMade++
	call.Attempt, call.Record = a.stage.Attempt(), a.stage.Called
	return a.caller(&a.writers).Send(ctx, call, request)
}

// Mend makes a call for fix, to one of the project's models, which count from 0.
func (a *Agent) Mend(ctx context.Context, model int, purpose string, request chat.Request) (chat.Reply, error) {
	if request.Messages[0].Role == "system" && a.System != "" {
		request.Messages = slices.Clone(request.Messages)
		request.Messages[0].Content += "\n\n" + a.System
	}
	return a.caller(&a.writers).Send(ctx, caller.Call{Model: a.modelNames()[model], Purpose: purpose}, request)
}

// recorder returns what records a call in a stage's journal, or nil outside a run.
func recorder(stage *session.Stage) func(journal.Call) error {
	if stage == nil {
		return nil
	}
	return stage.Called
}
