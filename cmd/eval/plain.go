package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/ollama"
)

// A plainCall is one message to the model, with no Sluice around it.
type plainCall struct {
	text                 string
	window, tokens, seed int
	temperature          float64
}

// run saves the reply in a folder, and has `sluice check` judge it there.
func (c plainCall) run(dir, name string, checkFlags ...string) (run, error) {
	host, err := ollama.ParseHost(os.Getenv("OLLAMA_HOST"))
	if err != nil {
		return run{}, err
	}
	m, err := ollama.New(ollama.Options{Host: host, Name: *model, Context: c.window, Temperature: c.temperature, Seed: &c.seed, Timeout: 15 * time.Minute})
	if err != nil {
		return run{}, err
	}
	began := time.Now()
	reply, err := m.Chat(context.Background(), chat.Request{Messages: []chat.Message{{Role: "user", Content: c.text}}, MaxTokens: c.tokens})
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
