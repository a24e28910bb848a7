package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
)

// An openAI speaks the OpenAI protocol, as llama.cpp, LM Studio and vLLM do.
type openAI struct {
	*Model
	http   *http.Client
	client *openai.Client
	// extra has the fields of the request in hand that the client library lacks, or would leave out for being zero.
	extra  map[string]any
	served []servedModel
}

// A servedModel is an entry in a server's list.
type servedModel struct {
	ID      string   `json:"id"`
	Aliases []string `json:"aliases"`
	// Context is given by vLLM alone.
	Context int `json:"max_model_len"`
}

func newOpenAI(model *Model, client *http.Client) *openAI {
	m, config := &openAI{Model: model, http: client}, openai.DefaultConfig("") // The wire sends the token.
	config.BaseURL, config.HTTPClient = strings.TrimRight(model.options.Host.String(), "/"), m
	m.client = openai.NewClientWithConfig(config)
	return m
}

// get reads the JSON at a path from the server's root. The client library has only the protocol's own routes and fields.
func (m *openAI) get(ctx context.Context, path string, into any) error {
	call, cancel := context.WithTimeout(ctx, min(m.options.Timeout, time.Minute))
	defer cancel()
	request, err := http.NewRequestWithContext(call, http.MethodGet, m.options.Host.JoinPath("..", path).String(), nil)
	if err != nil {
		return err
	}
	response, err := m.http.Do(request)
	if err != nil {
		return m.explain(ctx, call, err, false)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return m.explain(ctx, call, nil, false)
	} else if json.NewDecoder(io.LimitReader(response.Body, longestReply)).Decode(into) != nil {
		return unavailableError{fmt.Errorf("%s does not speak the OpenAI protocol; correct the host", Show(m.options.Host))}
	}
	return nil
}

// list finds the server's models. It refuses an Ollama, which by this protocol cuts a long prompt short and hides where a model runs.
func (m *openAI) list(ctx context.Context) error {
	var list struct{ Data []servedModel }
	if err := m.get(ctx, "v1/models", &list); err != nil {
		return err
	}
	m.served = list.Data
	var ollama struct{ Version string }
	if m.get(ctx, "api/version", &ollama) == nil && ollama.Version != "" {
		return unavailableError{fmt.Errorf("%s is an Ollama, which is safer by its own protocol; leave /v1 off the host", Show(m.options.Host))}
	}
	return nil
}

func (m *openAI) version(ctx context.Context) (string, error) { return "", m.list(ctx) }

// choose takes the first model that does not only embed.
func (m *openAI) choose(ctx context.Context) (string, error) {
	err := m.list(ctx)
	i := slices.IndexFunc(m.served, func(s servedModel) bool { return !strings.Contains(strings.ToLower(s.ID), "embed") })
	if err != nil || i < 0 {
		return "", cmp.Or(err, fmt.Errorf("%s has no model that can write; load one", Show(m.options.Host)))
	}
	return m.served[i].ID, nil
}

// profile asks each kind of server for its context in its own way, since the protocol has none.
func (m *openAI) profile(ctx context.Context) (Profile, error) {
	o := m.options
	if err := m.list(ctx); err != nil {
		return Profile{}, err
	}
	i := slices.IndexFunc(m.served, func(s servedModel) bool { return s.ID == o.Name || slices.Contains(s.Aliases, o.Name) })
	if i < 0 { // llama.cpp would answer to any name, and the report would then give the wrong model.
		return Profile{}, unavailableError{m.missing()}
	}
	p := Profile{Server: Server{Logprobs: true}, Trained: m.served[i].Context, Think: o.Think, Temperature: o.Temperature, Seed: o.Seed}
	p.Tools = true
	if p.Trained == 0 {
		m.askLlamaCpp(ctx, &p)
	}
	if p.Trained == 0 {
		m.askLMStudio(ctx, &p)
	}
	p.Context = min(o.Context, cmp.Or(p.Trained, o.Context))
	if p.Window = p.Context; o.Think {
		p.makeRoomToThink(o.DefaultContext)
	}
	return p, ctx.Err()
}

func (m *openAI) askLlamaCpp(ctx context.Context, p *Profile) {
	var props struct {
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Template struct {
			Tools *bool `json:"supports_tools"`
		} `json:"chat_template_caps"`
	}
	if m.get(ctx, "props", &props) == nil {
		p.Trained, p.Tools = props.Settings.Context, *cmp.Or(props.Template.Tools, &p.Tools)
	}
}

// askLMStudio also covers a server that is not known: either may cut a long prompt short and say nothing.
func (m *openAI) askLMStudio(ctx context.Context, p *Profile) {
	const justInTime = 4096 // This is the context with which it loads a model on demand.
	var list struct {
		Data []struct {
			ID      string `json:"id"`
			Context int    `json:"loaded_context_length"`
		}
	}
	p.Truncates = true
	_ = m.get(ctx, "api/v0/models", &list) // Another server has no such list.
	for _, model := range list.Data {
		if model.ID == m.options.Name {
			p.Trained = cmp.Or(model.Context, justInTime)
		}
	}
}

func (m *openAI) missing() error {
	var names []string
	for _, model := range m.served {
		names = append(names, model.ID)
	}
	return fmt.Errorf("%s has no model %s; load it, or set model.name to one that it has: %.300s",
		Show(m.options.Host), m.options.Name, strings.Join(names, ", "))
}
