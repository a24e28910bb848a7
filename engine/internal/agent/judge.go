package agent

import (
	"cmp"
	"context"
	"encoding/json"

	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/rules/api"
)

// A judge is the model that checkers ask. It stays the same whichever model is writing.
type judge struct {
	agent *Agent
	// answers may be nil, and stage is outside a run.
	answers api.Answers
	stage   *session.Stage
}

// Judge lends a checker the model that judges, until the checker calls release. Answers comes from the checker's pass, and may be nil.
// Each item of a batch has a judge of its own, so that items are checked at once. Other checkers take turns.
func (a *Agent) Judge(answers api.Answers) (_ chat.Judge, release func()) {
	j, turn := judge{agent: a, answers: answers}, &a.share().judging
	j.stage, _ = answers.(*session.Stage)
	if j.stage != nil {
		if value, ok := a.share().workers.Load(j.stage); ok {
			j.agent = value.(*Agent)
			turn = j.agent.judging
		}
	}
	turn.Lock()
	return j, turn.Unlock
}

func (j judge) ModelName() string {
	name := j.agent.JudgeName
	if len(j.agent.Names) > 0 {
		name = cmp.Or(name, j.agent.Names[0])
	}
	if j.stage != nil && len(j.stage.Models) > 0 {
		name = cmp.Or(name, j.stage.Models[0])
	}
	return name
}

func (j judge) Ask(ctx context.Context, purpose string, request chat.Request) (chat.Reply, error) {
	return j.agent.caller(&j.agent.judges).Send(ctx, caller.Call{Model: j.ModelName(), Purpose: purpose, Record: recorder(j.stage)}, request)
}

func (j judge) Answer(key string) (json.RawMessage, bool) {
	if j.answers == nil {
		return nil, false
	}
	return j.answers.Answer(key)
}

func (j judge) Answered(key string, value json.RawMessage) error {
	if j.answers == nil {
		return nil
	}
	return j.answers.Answered(key, value)
}
