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

	"sluice.example/sluice/rules/wording"
)

// An ollama speaks Ollama's own protocol.
type ollama struct {
	*Model
	client    *api.Client
	installed []api.ListModelResponse
}

func (m *ollama) profile(ctx context.Context) (Profile, error) {
	if err := m.list(ctx); err != nil {
		return Profile{}, err
	}
	shown, err := m.show(ctx, m.options.Name, m.options.AllowCloud)
	if err != nil {
		return Profile{}, err
	}
	version, _ := m.version(ctx) // A proxy may not pass that route on, and the server is then taken to be recent.
	own, stops := parametersOf(shown)
	p := m.options.profile(shown, own)
	p.Server, p.stops, p.Revision = NewServer(version), stops, fmt.Sprintln(shown.ModifiedAt.UnixNano(), shown.Modelfile)
	p.Logprobs = p.Logprobs && shown.RemoteHost == ""
	if p.Think, err = m.settleThinking(ctx, shown, p); err != nil {
		return Profile{}, err
	}
	if p.Think != false {
		p.makeRoomToThink(m.options.DefaultContext && own["num_ctx"] == 0)
	}
	return p, nil
}

// show returns what the server says of a model, if that is a local one that can write. The caller has listed the
// models, since a server that is asked to show a cloud model already calls out.
func (m *ollama) show(ctx context.Context, name string, allowCloud bool) (*api.ShowResponse, error) {
	isRemote := func(entry api.ListModelResponse) bool {
		return entry.RemoteHost != "" && model.ParseName(entry.Name).EqualFold(model.ParseName(name))
	}
	errCloud := fmt.Errorf("model %s %w", name, ErrCloud)
	if !allowCloud && (isCloudName(name) || slices.ContainsFunc(m.installed, isRemote)) {
		return nil, errCloud
	}
	shown, err := query(ctx, m.Model, time.Minute, func(call context.Context) (*api.ShowResponse, error) {
		return m.client.Show(call, &api.ShowRequest{Model: name})
	})
	switch {
	case err != nil:
		return nil, err
	case shown.RemoteHost != "" && !allowCloud:
		return nil, errCloud
	case shown.Capabilities != nil && !can(shown, model.CapabilityCompletion):
		return nil, fmt.Errorf("model %s cannot write text; choose a chat model", name)
	}
	return shown, nil
}

func (m *ollama) list(ctx context.Context) error {
	list, err := query(ctx, m.Model, time.Minute, m.client.List)
	if err == nil {
		m.installed = list.Models
	}
	return err
}

func can(shown *api.ShowResponse, capability model.Capability) bool {
	return slices.Contains(shown.Capabilities, capability)
}

// parametersOf returns the numbers and the stop sequences that a model's Modelfile sets.
func parametersOf(shown *api.ShowResponse) (numbers map[string]float64, stops []string) {
	numbers = map[string]float64{}
	for line := range strings.Lines(shown.Parameters) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		text = strings.TrimSpace(text)
		if name == "stop" {
			stop, _ := strconv.Unquote(text) // The server quotes each.
			stops = append(stops, cmp.Or(stop, text))
		} else if value, err := strconv.ParseFloat(text, 64); err == nil {
			numbers[name] = value
		}
	}
	return numbers, stops
}

// profile settles the window and the sampling, from the options and then the Modelfile's own numbers.
func (o Options) profile(shown *api.ShowResponse, own map[string]float64) Profile {
	p := Profile{Context: o.Context, Think: false, Temperature: o.Temperature, Seed: o.Seed}
	p.RepeatPenalty = cmp.Or(own["repeat_penalty"], 1) // Older servers default to 1.1, which puts stray spaces in code.
	if temperature, ok := own["temperature"]; ok && o.DefaultTemperature {
		p.Temperature = temperature
	}
	if seed, ok := own["seed"]; ok && seed >= 0 && o.Seed == nil {
		p.Seed = new(int(seed))
	}
	if o.DefaultContext && own["num_ctx"] >= 1 {
		p.Context = int(own["num_ctx"])
	}
	if trained, _ := shown.ModelInfo[fmt.Sprint(shown.ModelInfo["general.architecture"], ".context_length")].(float64); trained >= 1 {
		p.Trained, p.Context = int(trained), min(p.Context, int(trained))
	}
	p.Window, p.Tools, p.System = p.Context, can(shown, model.CapabilityTools), strings.TrimSpace(shown.System)
	return p
}

func (m *ollama) missing() error {
	var names []string
	for _, entry := range m.installed {
		names = append(names, strings.TrimSuffix(entry.Name, ":latest"))
	}
	err := fmt.Errorf("model %s is not installed; get it with `ollama pull %[1]s`", m.options.Name)
	if near, ok := wording.Nearest(m.options.Name, names); ok && near != m.options.Name {
		return fmt.Errorf("%w, or use the installed %s", err, near)
	}
	return err
}

func (m *ollama) version(ctx context.Context) (string, error) {
	return query(ctx, m.Model, 10*time.Second, m.client.Version)
}
