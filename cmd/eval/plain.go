package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sluice.example/sluice/engine/backend"
	"sluice.example/sluice/engine/chat"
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
	host, err := backend.ParseHost(os.Getenv("OLLAMA_HOST"))
	if err != nil {
		return run{}, err
	}
	m, err := backend.New(backend.Options{Host: host, Name: *model, Context: c.window, Temperature: c.temperature, Seed: &c.seed, Timeout: 15 * time.Minute})
	if err != nil {
		return run{}, err
	}
	began := time.Now()
	reply, err := m.Chat(context.Background(), chat.Request{Messages: []chat.Message{{Role: "user", Content: c.text}}, MaxTokens: c.tokens, Format: c.format})
	r := run{Calls: 1, Prompt: reply.PromptTokens, Output: reply.OutputTokens, Seconds: time.Since(began).Seconds()}
	var checked struct{ Verdict string }
	if err == nil {
		err = writeFile(filepath.Join(dir, name), []byte(reply.Text))
	}
	if err == nil {
		err = sluice(dir, &checked, slices.Concat([]string{"check"}, checkFlags, []string{name})...)
	}
	r.Passed = checked.Verdict == "pass"
	return r, err
}
