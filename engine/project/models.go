package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"sluice.example/sluice/engine/internal/agent"
	"sluice.example/sluice/engine/internal/ask"
	"sluice.example/sluice/engine/internal/backend"
	"sluice.example/sluice/engine/internal/cache"
	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/repair"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/toolloop"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// models chooses and opens the models that a configuration may use.
type models struct {
	*environment
	settings *config.Config
	fleet    backend.Fleet
	agent    *agent.Agent

	choosing sync.Mutex
	// unchosen says why no model was found for a project that names none.
	unchosen error
}

func (e *environment) newModels(c *config.Config) *models {
	m := &models{environment: e, settings: c, agent: &agent.Agent{
		JudgeName: c.Model.Judge, System: c.Vars.Fill(c.Model.System), ToolCalling: toolloop.Calling(c.Model.Calls), Progress: e.options.Progress,
	}}
	if names := c.Model.Names; len(names) > 0 && names[0] != "" {
		m.agent.Names = names
	}
	m.fleet.OnDown = func(err error) { e.options.Progress.Note("the other hosts take over from one: " + err.Error()) }
	m.fleet.OnProfile = m.noteProfile
	m.reset()
	return m
}

// reset gives the next job its own limits, and another try at a model that could not be reached.
func (m *models) reset() {
	limits := m.settings.Limits
	budget := caller.NewBudget(journal.Limits{Time: limits.Time, Tokens: limits.Tokens})
	m.agent.Writers = &caller.Caller{Open: m.open, Retries: limits.Retries, Budget: budget}
	m.agent.Judges = &caller.Caller{Open: m.open, Retries: limits.Retries, Budget: budget}
	m.unchosen = nil
}

// Servers returns how to reach each of the project's hosts, with no model named.
// It makes no request, and refuses a host that the user has not allowed.
func (p *Project) Servers() ([]backend.Options, error) {
	m := p.current.models
	hosts, err := m.hosts()
	servers := make([]backend.Options, len(hosts))
	for i, host := range hosts {
		servers[i] = m.backendOptions("")
		servers[i].Host = host
	}
	return servers, failure.NotAllowed(err)
}

// hosts returns the model servers. It refuses a remote host that the project names, unless the user allows it.
func (m *models) hosts() (hosts []*url.URL, err error) {
	addresses := m.settings.Model.Hosts
	if len(addresses) == 0 {
		addresses = []string{""}
	}
	for _, address := range addresses {
		host, err := backend.ParseHost(address)
		if err == nil && !backend.IsLocal(host) && m.settings.FromProject("model", "host") && !m.settings.AllowRemote {
			err = fmt.Errorf("the project would send text to %s, off this machine; pass --allow-remote to let it", host.Host)
		}
		if err != nil {
			return nil, blame(m.settings, err, "model", "host")
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

func (m *models) backendOptions(name string) backend.Options {
	c := m.settings.Model
	o := backend.Options{
		Name: name, Context: c.Context, Temperature: c.Temperature, Seed: c.Seed, Think: c.Thinking != "", ThinkLevel: c.Thinking.Level(),
		DefaultContext: !m.settings.IsSet("model", "context"), DefaultTemperature: !m.settings.IsSet("model", "temperature"),
		Timeout: c.Timeout, AllowCloud: m.settings.AllowRemote,
	}
	if !m.settings.FromProject("model", "host") {
		o.Token = m.options.Token
	}
	return o
}

// noteProfile tells the user, once, of an old server and of a model that reasons though it was not asked to.
func (m *models) noteProfile(name string, p backend.Profile) {
	if p.Advice() != "" {
		m.noteOnce(p.Advice())
	}
	if p.Thinks && m.settings.Model.Thinking == "" {
		m.noteOnce(name + " cannot stop thinking, so each call takes longer; its reasoning is left out")
	}
}

// open returns a model, if the user allows it and its hosts. It makes no request.
func (m *models) open(name string) (chat.Model, error) {
	if name == "" {
		return nil, cmp.Or(m.unchosen, errors.New("a model's name is empty; write one, or remove it"))
	}
	hosts, err := m.hosts()
	if err != nil {
		return nil, err
	}
	model, err := m.fleet.Open(hosts, m.backendOptions(name))
	if err != nil && slices.Contains(m.settings.Model.Names, name) {
		err = blame(m.settings, err, "model", "name")
	} else if err != nil && name == m.settings.Model.Judge {
		err = blame(m.settings, err, "model", "judge")
	}
	return model, err
}

// writers lists the models that write a stage, or with no stage the project's models. It is empty until one is named or chosen.
func (m *models) writers(stage *workflow.Stage) []string {
	if stage != nil && len(stage.Models) > 0 {
		return stage.Models
	}
	return m.agent.Names
}

// judges returns the model that checkers ask, in a stage or outside any. It is empty until one is named or chosen.
func (m *models) judges(stage *workflow.Stage) []string {
	if judge := m.settings.Model.Judge; judge != "" {
		return []string{judge}
	}
	names := m.agent.Names
	if len(names) == 0 {
		names = m.writers(stage)
	}
	return names[:min(len(names), 1)]
}

// permit refuses models, or the hosts on which one would be chosen, that the user has not allowed. It makes no request.
func (m *models) permit(stage *workflow.Stage, names []string) error {
	if len(names) == 0 {
		_, err := m.hosts()
		return err
	}
	for _, name := range names {
		_, err := m.open(name)
		if stage != nil && slices.Contains(stage.Models, name) && errors.Is(err, backend.ErrCloud) {
			return blame(m.settings, err, stage.Key.With("model")...)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// choose picks an installed model if the function needed, which is m.writers or m.judges, returns no name for the stage.
// A failure is reported only at the first model call, since a run may have nothing to do.
func (m *models) choose(ctx context.Context, needed func(*workflow.Stage) []string, stage *workflow.Stage) {
	m.choosing.Lock()
	defer m.choosing.Unlock()
	if len(needed(stage)) > 0 || m.unchosen != nil {
		return
	}
	hosts, err := m.hosts()
	options, name := m.backendOptions(""), ""
	for _, options.Host = range hosts {
		name, err = backend.Choose(ctx, options)
		if err == nil {
			m.agent.Names = []string{name}
			m.options.Progress.Note("no model is named, so the installed " + name + " is used; set name under [model] to choose")
			return
		}
	}
	m.unchosen = fmt.Errorf("no model is named, and none could be chosen: %w", err)
}

// asker returns the function that runs the rules which ask a model, outside a stage. No model is chosen until such a rule runs.
// Saved may be nil.
func (m *models) asker(saved *cache.Cache) rules.Asker {
	return func(ctx context.Context, rule rules.Spec, pass *api.Pass) ([]api.Finding, error) {
		m.choose(ctx, m.judges, nil)
		return ask.Check(ctx, m.agent.Judge(m.answersOf(ctx, saved)), rule, pass)
	}
}

// stageAsker is like asker, for a stage's gate.
func (m *models) stageAsker(stage *session.Stage) rules.Asker {
	return func(ctx context.Context, rule rules.Spec, pass *api.Pass) ([]api.Finding, error) {
		m.choose(ctx, m.judges, stage.Stage)
		return ask.Check(ctx, m.agent.JudgeFor(stage), rule, pass)
	}
}

// menders returns the models that `sluice fix` uses. No model is chosen until a finding needs one.
func (m *models) menders() (menders []*repair.Model) {
	for i := range max(len(m.writers(nil)), 1) {
		menders = append(menders, &repair.Model{Ask: func(ctx context.Context, purpose string, request chat.Request) (chat.Reply, error) {
			if err := m.permit(nil, m.writers(nil)); err != nil {
				return chat.Reply{}, err
			}
			m.choose(ctx, m.writers, nil)
			return m.agent.Mend(ctx, i, purpose, request)
		}})
	}
	return menders
}
