package toolloop

import (
	"context"
	"errors"
	"slices"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
)

// Try has a model read one file with a tool, natively or as a constrained action.
// It returns what the model wrote, and whether that was the right call.
func Try(ctx context.Context, model chat.Model, native bool) (text string, ok bool, err error) {
	const wanted = "notes/library.md"
	tools := []chat.Tool{
		{Name: workflow.ReadFile, Description: "Read a file", Params: []chat.Param{
			{Name: "path", Required: true, Schema: map[string]any{"type": "string"}},
		}},
		{Name: workflow.CompleteStage, Description: "Say that the work is done"},
	}
	request := opening("Task: Read "+wanted+" with read_file, and then say when the library moves.", "", tools, native)
	request.MaxTokens, request.Purpose, request.Exact = 120, "turn", true
	if !native {
		stage := &session.Stage{Stage: &workflow.Stage{}, Brief: session.Brief{Tools: tools}}
		request.Format = guide{stage: stage, unread: []string{"notes/cafe.md", wanted}}.schema()
	}
	reply, err := model.Chat(ctx, request)
	if err != nil && !errors.Is(err, chat.ErrBadCall) {
		return "", false, err
	}
	calls := slices.Concat(reply.Calls, callsAfterTalk(prompt.Unwrap(reply.Text, "markdown"), tools))
	isWanted := func(s step) bool { return s.Name == workflow.ReadFile && s.path() == wanted }
	return reply.Text, slices.ContainsFunc(correctTurn(calls, tools), isWanted), nil
}
