package main

import (
	"context"
	"log"
	"path/filepath"
	"time"

	"github.com/BurntSushi/toml"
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

// run saves the reply in a folder, and has `sluice check` judge it there: by some rules, or else by the folder's.
func (c plainCall) run(dir, name string, rules ...string) (run, error) {
	request := &api.ChatRequest{
		Model:    *model,
		Messages: []api.Message{{Role: "user", Content: c.text}},
		Stream:   new(false),
		Format:   c.format,
		Options:  map[string]any{"num_ctx": c.window, "num_predict": c.tokens, "temperature": c.temperature, "seed": c.seed},
	}
	r, began := run{Calls: 1}, time.Now()
	err := must(api.ClientFromEnvironment()).Chat(context.Background(), request, func(reply api.ChatResponse) error {
		r.Prompt, r.Output, r.Seconds = reply.PromptEvalCount, reply.EvalCount, time.Since(began).Seconds()
		writeFile(filepath.Join(dir, name), reply.Message.Content)
		return nil
	})
	if err != nil {
		return r, err
	}
	args := []string{"check", name}
	for _, rule := range rules {
		args = append(args, "-e", rule)
	}
	var checked struct{ Verdict string }
	err = sluice(dir, &checked, args...)
	r.Passed = checked.Verdict == "pass"
	return r, err
}

// readStage decodes the one stage of the job in a folder.
func readStage[T any](dir string) T {
	var config struct{ Stages []T }
	if must(toml.DecodeFile(filepath.Join(dir, "sluice.toml"), &config)); len(config.Stages) != 1 {
		log.Fatalf("%s needs one stage", dir)
	}
	return config.Stages[0]
}
