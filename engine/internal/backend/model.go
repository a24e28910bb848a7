// Package backend implements [chat.Model] with a server that speaks Ollama's protocol or OpenAI's, or with several
// that share the calls.
//
// A model is looked at once, and its [Profile] shapes every request. A reply counts only if it was seen to end, and never
// holds the model's reasoning. A model that runs in the cloud is refused unless the options allow it.
package backend

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"sluice.example/sluice/engine/internal/chat"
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
	Seed *int
	// DefaultContext and DefaultTemperature say that the user did not choose that value, so the model's own comes first.
	DefaultContext, DefaultTemperature bool
	// Think lets the model reason, and ThinkLevel, such as "low", says how much. With neither, it reasons as little as it can.
	Think      bool
	ThinkLevel string
	// Token is for a proxy. It is sent as a bearer token, or as basic authentication if it is NAME:PASSWORD.
	Token string
	// Timeout limits one call.
	Timeout time.Duration
	// AllowCloud lets the server pass text on to a model elsewhere.
	AllowCloud bool
}

// A Model is one model on one server. It serves one call at a time.
type Model struct {
	options  Options
	protocol protocol
	// failures are the protocol's own.
	failures []failure
	wire     *wire
	cached   *cachedProfile
}

// A protocol is how one kind of server is spoken to.
type protocol interface {
	// version returns the server's version, or "" if its protocol has none.
	version(ctx context.Context) (string, error)
	// choose returns the name of the server's model that best suits writing.
	choose(ctx context.Context) (string, error)
	// profile looks at the server and the model.
	profile(ctx context.Context) (Profile, error)
	// chat sends a stream's request, and gives the stream each chunk of the reply.
	chat(ctx context.Context, p Profile, s *stream) error
	// missing returns the error for a model that the server lacks.
	missing() error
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
	m := &Model{options: options, wire: newWire(options.Token), cached: &cachedProfile{}}
	client := &http.Client{Transport: m.wire, CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirect }}
	if IsOpenAI(options.Host) {
		m.protocol, m.failures = newOpenAI(m, client), openAIFailures
	} else {
		m.protocol, m.failures = &ollama{Model: m, client: api.NewClient(options.Host, client)}, ollamaFailures
	}
	return m, nil
}

// Version makes sure that a server answers, and returns its version if it is an Ollama.
func Version(ctx context.Context, options Options) (string, error) {
	m, err := New(options)
	if err != nil {
		return "", err
	}
	return m.protocol.version(ctx)
}

// Choose returns the name of a server's model that can write, and that runs on the server itself.
func Choose(ctx context.Context, options Options) (string, error) {
	m, err := New(options)
	if err != nil {
		return "", err
	}
	return m.protocol.choose(ctx)
}

// Describe implements [chat.Model].
func (m *Model) Describe(ctx context.Context) (chat.Abilities, error) {
	p, err := m.Profile(ctx)
	return p.Abilities, err
}

// Chat implements [chat.Model].
func (m *Model) Chat(ctx context.Context, request chat.Request) (chat.Reply, error) {
	p, err := m.Profile(ctx)
	if err != nil {
		return chat.Reply{}, err
	}
	if p.Truncates && prompt.Estimate(request) > p.Window {
		return chat.Reply{}, chat.ErrTooLong
	}
	s, err := m.send(ctx, p, request)
	if s.reasoned() && !p.Thinks { // Nothing that the server says of this model showed that it reasons.
		m.cached.Lock()
		m.cached.profile.Thinks, p.Thinks = true, true // The window stays, since a new one would reload the model.
		m.cached.Unlock()
		if errors.Is(err, errOverthought) {
			s, err = m.send(ctx, p, request)
		}
	}
	if err != nil {
		return chat.Reply{}, err
	}
	return s.reply(), nil
}

// send makes one call, and returns as much of the reply as came. The error is nil only if it ended, or was stopped on purpose.
func (m *Model) send(ctx context.Context, p Profile, request chat.Request) (*stream, error) {
	s := &stream{request: request, room: p.roomToThink(request)}
	call, cancel := context.WithTimeout(ctx, m.options.Timeout)
	defer cancel()
	m.wire.purpose = request.Purpose
	err := m.protocol.chat(call, p, s)
	m.wire.purpose = ""
	switch {
	case errors.Is(err, errStopped):
		return s, nil
	case errors.Is(err, errUnsent), errors.Is(err, chat.ErrBadCall):
		return s, err
	case errors.Is(err, errEndless):
		return s, fmt.Errorf("%s: %w", Show(m.options.Host), err)
	case errors.Is(err, errOverthought):
		return s, m.transient("%w; raise model.context, lower model.think, or choose a model that can answer without reasoning", err)
	case err != nil, call.Err() != nil && !s.end.Done, m.wire.status >= http.StatusBadRequest:
		return s, m.explain(ctx, call, err, len(request.Tools) > 0)
	case !s.end.Done:
		return s, m.transient("the reply ended before it was done; the model may be stuck on one token")
	case s.end.DoneReason != stopped && s.end.DoneReason != outOfTokens:
		return s, m.transient("the reply ended before it was done, with the reason %.40q; the server's log may say why", s.end.DoneReason)
	}
	return s, nil
}

// query makes a call that runs no model, and so should be quick.
func query[T any](ctx context.Context, m *Model, limit time.Duration, do func(context.Context) (T, error)) (T, error) {
	call, cancel := context.WithTimeout(ctx, min(m.options.Timeout, limit))
	defer cancel()
	result, err := do(call)
	if err != nil {
		err = m.explain(ctx, call, err, false)
	}
	return result, err
}
