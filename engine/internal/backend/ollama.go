package backend

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"
)

// An ollama speaks Ollama's own protocol.
type ollama struct {
	*Model
	client    *api.Client
	installed []string
}

func (m *ollama) profile(ctx context.Context) (Profile, error) {
	shown, err := m.show(ctx)
	if err != nil {
		return Profile{}, err
	}
	version, _ := m.version(ctx) // A proxy may not pass that route on, and the server is then taken to be recent.
	p := m.options.profile(shown, NewServer(version))
	p.Revision = fmt.Sprintln(shown.ModifiedAt.UnixNano(), shown.Modelfile)
	p.Think, err = m.settleThinking(ctx, shown, p)
	if err != nil {
		return Profile{}, err
	}
	if p.Think != false {
		p.makeRoomToThink(m.options.DefaultContext && parametersOf(shown)["num_ctx"] == 0)
	}
	return p, nil
}

// show returns what the server says of the model, if that is a local one that can write.
func (m *ollama) show(ctx context.Context) (*api.ShowResponse, error) {
	call, cancel := context.WithTimeout(ctx, min(m.options.Timeout, time.Minute))
	defer cancel()
	// List first: asked to show a cloud model, the server already calls out.
	installed, err := m.client.List(call)
	if err != nil {
		return nil, m.explain(ctx, call, err, false)
	}
	m.installed = nil
	for _, entry := range installed.Models {
		m.installed = append(m.installed, strings.TrimSuffix(entry.Name, ":latest"))
		if entry.RemoteHost != "" && !m.options.AllowCloud && model.ParseName(entry.Name).EqualFold(model.ParseName(m.options.Name)) {
			return nil, fmt.Errorf("model %s %w", m.options.Name, ErrCloud)
		}
	}
	shown, err := m.client.Show(call, &api.ShowRequest{Model: m.options.Name})
	switch {
	case err != nil:
		return nil, m.explain(ctx, call, err, false)
	case shown.RemoteHost != "" && !m.options.AllowCloud:
		return nil, fmt.Errorf("model %s %w", m.options.Name, ErrCloud)
	case shown.Capabilities != nil && !can(shown, model.CapabilityCompletion):
		return nil, fmt.Errorf("model %s cannot write text; choose a chat model", m.options.Name)
	}
	return shown, nil
}

func can(shown *api.ShowResponse, capability model.Capability) bool {
	return slices.Contains(shown.Capabilities, capability)
}

// parametersOf returns the numbers that a model's Modelfile sets.
func parametersOf(shown *api.ShowResponse) map[string]float64 {
	parameters := map[string]float64{}
	for line := range strings.Lines(shown.Parameters) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if value, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
			parameters[name] = value
		}
	}
	return parameters
}

// profile returns that of a model which does not think.
func (o Options) profile(shown *api.ShowResponse, server Server) Profile {
	own := parametersOf(shown)
	// Older servers default to a penalty of 1.1, which puts stray spaces in code.
	p := Profile{Server: server, Context: o.Context, Think: false, Temperature: o.Temperature, RepeatPenalty: cmp.Or(own["repeat_penalty"], 1), Seed: o.Seed}
	if temperature, ok := own["temperature"]; ok && o.DefaultTemperature {
		p.Temperature = temperature
	}
	if seed, ok := own["seed"]; ok && seed >= 0 && o.Seed == nil {
		p.Seed = new(int(seed))
	}
	if o.DefaultContext && own["num_ctx"] >= 1 {
		p.Context = int(own["num_ctx"])
	}
	if trained, ok := shown.ModelInfo[fmt.Sprint(shown.ModelInfo["general.architecture"], ".context_length")].(float64); ok && trained >= 1 {
		p.Trained, p.Context = int(trained), min(p.Context, int(trained))
	}
	p.Window, p.Tools, p.System = p.Context, can(shown, model.CapabilityTools), strings.TrimSpace(shown.System)
	for line := range strings.Lines(shown.Parameters) {
		if quoted, ok := strings.CutPrefix(line, "stop "); ok {
			stop, _ := strconv.Unquote(strings.TrimSpace(quoted)) // The server quotes each.
			p.stops = append(p.stops, cmp.Or(stop, strings.TrimSpace(quoted)))
		}
	}
	p.Logprobs = p.Logprobs && shown.RemoteHost == ""
	return p
}
