package backend

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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

// A cachedProfile is shared by all the clients of one model on one host.
type cachedProfile struct {
	sync.Mutex
	// profile is nil until it is settled, and onSettled is then told of it, if set.
	profile   *Profile
	onSettled func(Profile)
}

// Profile looks at the server and the model, the first time that it is called. It asks the model
// one trivial question if the server cannot say whether it is able to stop thinking.
func (m *Model) Profile(ctx context.Context) (Profile, error) {
	m.cached.Lock()
	defer m.cached.Unlock()
	if m.cached.profile == nil {
		p, err := m.protocol.profile(ctx)
		if err != nil {
			return Profile{}, err
		}
		if m.cached.profile = &p; m.cached.onSettled != nil {
			m.cached.onSettled(p)
		}
	}
	return *m.cached.profile, nil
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

// A Server is what is known of a server's abilities.
type Server struct {
	// Version is empty if the server would not say.
	Version string
	// Truncates says that it drops the start of a prompt which is too long, and reports no error.
	Truncates bool
	// Logprobs says that it gives log-probabilities.
	Logprobs bool
}

// NewServer returns what an Ollama's version implies. An unreadable version or a build from source counts as recent.
func NewServer(version string) Server {
	parts := make([]int, 3)
	_, err := fmt.Sscanf(version, "%d.%d.%d", &parts[0], &parts[1], &parts[2])
	isBefore := func(release ...int) bool {
		return err == nil && parts[0]+parts[1] > 0 && slices.Compare(parts, release) < 0
	}
	return Server{Version: version, Truncates: isBefore(0, 12, 6), Logprobs: !isBefore(0, 12, 11)}
}

// Advice says why the server should be upgraded, or is empty.
func (s Server) Advice() string {
	switch {
	case s.Version == "":
	case s.Truncates:
		return fmt.Sprintf("Ollama %.40s is too old: it cuts a long prompt short without saying so; upgrade to 0.12.11 or later", s.Version)
	case !NewServer(s.Version).Logprobs:
		return fmt.Sprintf("Ollama %.40s gives no log-probabilities, so claims are checked less well; upgrade to 0.12.11 or later", s.Version)
	}
	return ""
}
