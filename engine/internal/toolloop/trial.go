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
	system := render("tools-system.tmpl", map[string]any{"Native": native, "Tools": tools})
	task := "Task: Read " + wanted + " with read_file, and then say when the library moves."
	request := chat.Request{Messages: prompt.Messages(task, system), MaxTokens: 120, Purpose: "turn", Exact: true}
	if native {
		request.Tools = tools
	} else {
		stage := &session.Stage{Stage: &workflow.Stage{}, Brief: session.Brief{Tools: tools}}
		request.Format = guide{unread: []string{"notes/cafe.md", wanted}}.schema(stage)
	}
	reply, err := model.Chat(ctx, request)
	if err != nil && !errors.Is(err, chat.ErrBadCall) {
		return "", false, err
	}
	calls := slices.Concat(reply.Calls, callsAfterTalk(prompt.Unwrap(reply.Text, "markdown"), tools))
	return reply.Text, slices.ContainsFunc(calls, func(call chat.Call) bool {
		call, _, _ = correct(call, tools)
		return call.Name == workflow.ReadFile && call.Args["path"] == wanted
	}), nil
}
