package ollama

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/prompt"
)

// A Profile is all that is known of one model on one server, with the options taken into account.
type Profile struct {
	chat.Abilities
	Server
	// Context is the window that the server is asked for. It has room for Window, and for any reasoning.
	Context int
	// Trained is the longest window that the model can have, or 0 if that is not known.
	Trained int
	// Think is what each request says of thinking: true, false or a level.
	Think any
	// Temperature, RepeatPenalty and Seed are the user's, else the Modelfile's, else the defaults. Seed is nil for none.
	Temperature, RepeatPenalty float64
	Seed                       *int
	// System is the Modelfile's system prompt.
	System string

	// stops are the Modelfile's, which a request's own would replace.
	stops []string
}

// known holds a profile once it is settled. All the clients of one model on one host share it.
type known struct {
	mu      sync.Mutex
	profile *Profile
	// onSettled, if set, is told of the profile.
	onSettled func(Profile)
}

// learnThinks notes that the model reasons after all, and returns the profile. The window stays, since a new one would reload the model.
func (k *known) learnThinks() Profile {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.profile.Thinks = true
	return *k.profile
}

// Profile looks at the server and the model, the first time that it is called. It asks the model
// one trivial question if the server cannot say whether it is able to stop thinking.
func (m *Model) Profile(ctx context.Context) (Profile, error) {
	k := m.known
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.profile != nil {
		return *k.profile, nil
	}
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
	k.profile = &p
	if k.onSettled != nil {
		k.onSettled(p)
	}
	return p, nil
}

// show returns what the server says of the model, if that is a local one that can write.
func (m *Model) show(ctx context.Context) (*api.ShowResponse, error) {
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

// makeRoomToThink sets a third of the context aside for reasoning. If mayGrow, it first enlarges the context to keep the window's size.
func (p *Profile) makeRoomToThink(mayGrow bool) {
	if grown := p.Context * 3 / 2; mayGrow {
		p.Context = min(grown, cmp.Or(p.Trained, grown))
	}
	p.Thinks, p.Window = true, p.Context-p.Context/3
}

// roomToThink returns how many tokens the reasoning before a request's answer may have: all that the context has left.
func (p Profile) roomToThink(request chat.Request) int {
	if !p.Thinks {
		return 0
	}
	return max(p.Context-prompt.Estimate(request)-request.MaxTokens, p.Context/3)
}
