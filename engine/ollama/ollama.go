// Package ollama is an [agent.Model] served by Ollama.
package ollama

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"sluice.example/sluice/engine/agent"
)

// thinkingTokens are allowed on top of a call's own, since thinking counts against num_predict.
const thinkingTokens = 4096

// Options say which model to use, and how.
type Options struct {
	Host *url.URL
	Name string
	// Context is the window to ask for; the model's trained length caps it.
	Context     int
	Temperature float64
	// Seed is nil for a different reply each time.
	Seed  *int
	Think bool
	// Timeout limits one call.
	Timeout time.Duration
	// AllowCloud lets the server pass text on to a model elsewhere.
	AllowCloud bool
}

// A Model is one model on one server. It serves one call at a time.
type Model struct {
	options Options
	client  *api.Client
	wire    *wire

	installed []string
}

// ErrCloud refuses a model that would send text off this machine.
var ErrCloud = errors.New("runs in Ollama's cloud, so text would leave this machine; choose a local model, or pass --allow-remote")

// New makes no request.
func New(options Options) (*Model, error) {
	name := strings.ToLower(options.Name)
	if _, tag, ok := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":"); ok && !options.AllowCloud {
		if tag = strings.TrimSpace(tag); tag == "cloud" || strings.HasSuffix(tag, "-cloud") || strings.HasSuffix(tag, ":cloud") {
			return nil, fmt.Errorf("model %s %w", options.Name, ErrCloud)
		}
	}
	w := newWire()
	client := &http.Client{Transport: w, CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirect }}
	return &Model{options: options, client: api.NewClient(options.Host, client), wire: w}, nil
}

// Window implements [agent.Model].
func (m *Model) Window(ctx context.Context) (int, error) {
	call, cancel := context.WithTimeout(ctx, min(m.options.Timeout, time.Minute))
	defer cancel()
	// List first: asked to show a cloud model, the server already calls out.
	installed, err := m.client.List(call)
	if err != nil {
		return 0, m.explain(ctx, call, err)
	}
	for _, entry := range installed.Models {
		m.installed = append(m.installed, strings.TrimSuffix(entry.Name, ":latest"))
		if entry.RemoteHost != "" && !m.options.AllowCloud && model.ParseName(entry.Name).EqualFold(model.ParseName(m.options.Name)) {
			return 0, fmt.Errorf("model %s %w", m.options.Name, ErrCloud)
		}
	}
	shown, err := m.client.Show(call, &api.ShowRequest{Model: m.options.Name})
	switch {
	case err != nil:
		return 0, m.explain(ctx, call, err)
	case shown.RemoteHost != "" && !m.options.AllowCloud:
		return 0, fmt.Errorf("model %s %w", m.options.Name, ErrCloud)
	case m.options.Think && !slices.Contains(shown.Capabilities, model.CapabilityThinking):
		return 0, fmt.Errorf("model %s cannot think; set model.think = false", m.options.Name)
	}
	if trained, ok := shown.ModelInfo[fmt.Sprint(shown.ModelInfo["general.architecture"], ".context_length")].(float64); ok && trained >= 1 {
		m.options.Context = min(m.options.Context, int(trained))
	}
	return m.options.Context, nil
}

// Chat implements [agent.Model].
func (m *Model) Chat(ctx context.Context, request agent.Request) (reply agent.Reply, err error) {
	call, cancel := context.WithTimeout(ctx, m.options.Timeout)
	defer cancel()
	var text strings.Builder
	done := false
	err = m.client.Chat(call, m.chatRequest(request), func(chunk api.ChatResponse) error {
		if text.WriteString(chunk.Message.Content); text.Len() > longestReply {
			return errEndless
		}
		if !chunk.Done && request.OnToken != nil {
			request.OnToken()
		}
		if chunk.Done {
			done = true
			reply = agent.Reply{
				Text: text.String(), Cut: chunk.DoneReason == "length",
				PromptTokens: chunk.PromptEvalCount, OutputTokens: chunk.EvalCount, Writing: chunk.EvalDuration,
			}
		}
		return nil
	})
	if err != nil || !done {
		return agent.Reply{}, m.explain(ctx, call, err)
	}
	return reply, nil
}

func (m *Model) chatRequest(request agent.Request) *api.ChatRequest {
	o := m.options
	if o.Think {
		request.MaxTokens += thinkingTokens
	}
	// A map, because api.Options drops a temperature or seed of 0.
	options := map[string]any{
		"num_ctx": o.Context, "num_predict": min(max(request.MaxTokens, 1), o.Context), "temperature": o.Temperature,
		"repeat_penalty": 1.0, // older servers default to 1.1, which puts stray spaces in code
	}
	if o.Seed != nil {
		options["seed"] = *o.Seed + 1000*request.Variation
	}
	// With truncation or shifting on, an overflow loses the task and still answers 200.
	chat := &api.ChatRequest{Model: o.Name, Options: options, Think: &api.ThinkValue{Value: o.Think}, Truncate: new(false), Shift: new(false)}
	for _, message := range request.Messages {
		chat.Messages = append(chat.Messages, api.Message{Role: message.Role, Content: message.Content})
	}
	return chat
}
