// Package ollama implements [chat.Model] with an Ollama server, or with several that share the calls.
//
// A reply counts only if it was seen to end. A model that runs in the cloud is refused unless the options allow it.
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
	"unicode"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/prompt"
)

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

// ErrCloud is the error for a model that would send text off this machine.
var ErrCloud = errors.New("runs in Ollama's cloud, so text would leave this machine; choose a local model, or pass --allow-remote")

func isCloudName(name string) bool {
	_, tag, _ := strings.Cut(strings.ToLower(name[strings.LastIndexByte(name, '/')+1:]), ":")
	tag = strings.TrimSpace(tag)
	return tag == "cloud" || strings.HasSuffix(tag, "-cloud") || strings.HasSuffix(tag, ":cloud")
}

// New returns a client for one model on one server. It makes no request.
func New(options Options) (*Model, error) {
	if isCloudName(options.Name) && !options.AllowCloud {
		return nil, fmt.Errorf("model %s %w", options.Name, ErrCloud)
	}
	w := newWire()
	client := &http.Client{Transport: w, CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirect }}
	return &Model{options: options, client: api.NewClient(options.Host, client), wire: w}, nil
}

// Describe implements [chat.Model].
func (m *Model) Describe(ctx context.Context) (none chat.Abilities, err error) {
	call, cancel := context.WithTimeout(ctx, min(m.options.Timeout, time.Minute))
	defer cancel()
	// List first: asked to show a cloud model, the server already calls out.
	installed, err := m.client.List(call)
	if err != nil {
		return none, m.explain(ctx, call, err)
	}
	for _, entry := range installed.Models {
		m.installed = append(m.installed, strings.TrimSuffix(entry.Name, ":latest"))
		if entry.RemoteHost != "" && !m.options.AllowCloud && model.ParseName(entry.Name).EqualFold(model.ParseName(m.options.Name)) {
			return none, fmt.Errorf("model %s %w", m.options.Name, ErrCloud)
		}
	}
	shown, err := m.client.Show(call, &api.ShowRequest{Model: m.options.Name})
	switch {
	case err != nil:
		return none, m.explain(ctx, call, err)
	case shown.RemoteHost != "" && !m.options.AllowCloud:
		return none, fmt.Errorf("model %s %w", m.options.Name, ErrCloud)
	case shown.Capabilities != nil && !slices.Contains(shown.Capabilities, model.CapabilityCompletion):
		return none, fmt.Errorf("model %s cannot write text; choose a chat model", m.options.Name)
	case m.options.Think && !slices.Contains(shown.Capabilities, model.CapabilityThinking):
		return none, fmt.Errorf("model %s cannot think; set model.think = false", m.options.Name)
	}
	if trained, ok := shown.ModelInfo[fmt.Sprint(shown.ModelInfo["general.architecture"], ".context_length")].(float64); ok && trained >= 1 {
		m.options.Context = min(m.options.Context, int(trained))
	}
	return chat.Abilities{Window: m.options.Context, Tools: slices.Contains(shown.Capabilities, model.CapabilityTools)}, nil
}

// Chat implements [chat.Model].
func (m *Model) Chat(ctx context.Context, request chat.Request) (reply chat.Reply, err error) {
	call, cancel := context.WithTimeout(ctx, m.options.Timeout)
	defer cancel()
	var text strings.Builder
	var calls []chat.Call
	var logprobs map[string]float64
	done, pieces := false, 0
	body, err := m.chatRequest(request)
	if err != nil {
		return reply, err
	}
	err = m.client.Chat(call, body, func(chunk api.ChatResponse) error {
		for _, c := range chunk.Message.ToolCalls {
			calls = append(calls, chat.Call{ID: c.ID, Name: c.Function.Name, Args: c.Function.Arguments.ToMap()})
		}
		text.WriteString(chunk.Message.Content)
		if text.Len() > longestReply || len(calls) > mostCalls {
			return errEndless
		}
		if logprobs == nil {
			logprobs = firstWord(chunk)
		}
		pieces++
		if !chunk.Done && request.OnToken != nil {
			request.OnToken()
		}
		if !chunk.Done && request.Stop != nil && request.Stop(text.String()) {
			return errStopped
		}
		if chunk.Done {
			done = true
			reply = chat.Reply{
				Text: text.String(), Calls: calls, Logprobs: logprobs, Cut: chunk.DoneReason == "length",
				PromptTokens: chunk.PromptEvalCount, OutputTokens: chunk.EvalCount, Writing: chunk.EvalDuration,
			}
		}
		return nil
	})
	if errors.Is(err, errStopped) { // The server's counts come only with a reply's end.
		return chat.Reply{Text: text.String(), Cut: true, PromptTokens: prompt.Estimate(request), OutputTokens: pieces}, nil
	}
	if err != nil || !done {
		return chat.Reply{}, m.explain(ctx, call, err)
	}
	return reply, nil
}

// firstWord returns the alternatives to the first token of a chunk's content that has a letter, or nil.
// It goes by the text, since the tokens of a model's reasoning have entries too.
func firstWord(chunk api.ChatResponse) map[string]float64 {
	content := strings.TrimLeftFunc(chunk.Message.Content, isNoLetter)
	for _, entry := range chunk.Logprobs {
		if word := strings.TrimLeftFunc(entry.Token, isNoLetter); word != "" && strings.HasPrefix(content, word) {
			logprobs := map[string]float64{entry.Token: entry.Logprob}
			for _, other := range entry.TopLogprobs {
				logprobs[other.Token] = other.Logprob
			}
			return logprobs
		}
	}
	return nil
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }
