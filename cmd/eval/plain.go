package main

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/ollama/ollama/api"
)

// A plainCall is one message to the model, with no Sluice around it.
type plainCall struct {
	text                 string
	window, tokens, seed int
	temperature          float64
	// format is a JSON Schema for the reply, or nil.
	format []byte
}

// run saves the reply in a folder, and has `sluice check` judge it there.
func (c plainCall) run(dir, name string, checkFlags ...string) (run, error) {
	client, err := api.ClientFromEnvironment()
	if err != nil {
		return run{}, err
	}
	request := &api.ChatRequest{
		Model:    *model,
		Messages: []api.Message{{Role: "user", Content: c.text}},
		Stream:   new(false),
		Format:   c.format,
		Options:  map[string]any{"num_ctx": c.window, "num_predict": c.tokens, "temperature": c.temperature, "seed": c.seed},
	}
	var reply api.ChatResponse
	began := time.Now()
	err = client.Chat(context.Background(), request, func(whole api.ChatResponse) error {
		reply = whole
		return nil
	})
	r := run{Calls: 1, Prompt: reply.PromptEvalCount, Output: reply.EvalCount, Seconds: time.Since(began).Seconds()}
	var checked struct{ Verdict string }
	if err == nil {
		err = writeFile(filepath.Join(dir, name), []byte(reply.Message.Content))
	}
	if err == nil {
		err = sluice(dir, &checked, slices.Concat([]string{"check"}, checkFlags, []string{name})...)
	}
	r.Passed = checked.Verdict == "pass"
	return r, err
}
