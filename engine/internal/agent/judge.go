package agent

import (
	"cmp"
	"context"

	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
)

// A judge is the model that rules ask. It stays the same whichever model is writing.
type judge struct {
	chat.Answers
	caller *caller.Caller
	call   caller.Call
}

// Judge returns the judge for a check outside any stage. Its answers are cached in answers.
func (a *Agent) Judge(answers chat.Answers) chat.Judge {
	name := cmp.Or(a.JudgeName, workflow.ModelsOf(nil, a.Names)[0])
	return judge{answers, a.Judges, caller.Call{Model: name, Progress: a.Progress}}
}

// JudgeFor returns the judge for a stage, whose journal records its calls and keeps its answers.
func (a *Agent) JudgeFor(stage *session.Stage) chat.Judge {
	name := cmp.Or(a.JudgeName, workflow.ModelsOf(nil, a.Names)[0], workflow.ModelsOf(stage.Stage, nil)[0])
	return judge{stage, a.Judges, caller.Call{Model: name, Record: stage.Called, Progress: a.progressOf(stage)}}
}

func (j judge) ModelName() string { return j.call.Model }

func (j judge) Ask(ctx context.Context, purpose string, request chat.Request) (chat.Reply, error) {
	j.call.Purpose = purpose
	return j.caller.Send(ctx, j.call, request)
}
