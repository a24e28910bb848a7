package backend

import (
	"cmp"
	"context"
	"sync"

	"sluice.example/sluice/engine/internal/chat"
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
	p, err := m.protocol.profile(ctx)
	if err != nil {
		return Profile{}, err
	}
	k.profile = &p
	if k.onSettled != nil {
		k.onSettled(p)
	}
	return p, nil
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

// sampling returns the temperature and the seed of a request. The seed is nil for none.
func (p Profile) sampling(request chat.Request) (temperature float64, seed *int) {
	if !request.Exact || request.Variation != 0 {
		temperature = p.Temperature
	}
	if p.Seed != nil {
		seed = new(*p.Seed + 1000*request.Variation)
	}
	return temperature, seed
}
