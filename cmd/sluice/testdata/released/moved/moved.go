// Package moved uses the types that have moved to another package since the last release, under their released
// names and with their released shapes. It compiles only while programs written against that release do.
//
// changes.txt has what apidiff says of these moves. Empty it, and this package, when the snapshot is written again.
package moved

import (
	"context"
	"encoding/json"
	"net/url"
	"time"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/agent"
	"sluice.example/sluice/engine/ask"
	"sluice.example/sluice/engine/fix"
	"sluice.example/sluice/engine/ollama"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
)

// is compiles only if each field has exactly the type T.
func is[T any](...*T) {}

// Model has the released methods, and no others.
type Model interface {
	Describe(context.Context) (agent.Abilities, error)
	Chat(context.Context, agent.Request) (agent.Reply, error)
}

var (
	_ Model                    = agent.Model(nil)
	_ agent.Model              = Model(nil)
	_ Model                    = (*ollama.Model)(nil)
	_ map[agent.Abilities]bool = nil
	_ interface {
		error
		Unwrap() error
	} = (*agent.PassingError)(nil)

	_ func(*workflow.Plan) []engine.Tool                                              = engine.Equipment
	_ func(agent.Request) int                                                         = agent.Estimate
	_ func(*agent.Agent, context.Context, string, agent.Request) (agent.Reply, error) = (*agent.Agent).Ask
	_ func(*agent.Agent, *engine.Stage, agent.Abilities) (agent.Request, error)       = (*agent.Agent).FirstRequest
	_ func(*agent.Agent, context.Context, agent.Mending) (string, error)              = (*agent.Agent).Mend
	_ func(agent.Progress, agent.Reply, error)                                        = agent.Progress.CallEnded
	_ func(ask.Model, context.Context, string, agent.Request) (agent.Reply, error)    = ask.Model.Ask
	_ func(*ollama.Fleet, []*url.URL, ollama.Options) (agent.Model, error)            = (*ollama.Fleet).Open
)

func _(t engine.Tool, p engine.Param, a agent.Abilities, q agent.Request, m agent.Message, c agent.Call, r agent.Reply, e agent.PassingError, b agent.Mending) {
	is[string](&t.Name, &t.Description, &p.Name, &m.Role, &m.Content, &c.ID, &c.Name, &r.Text, &b.Path, &b.Block)
	is[bool](&t.Acts, &p.Required, &p.IsPath, &a.Tools, &q.Exact, &r.Cut, &b.Language)
	is[int](&a.Window, &q.MaxTokens, &q.Variation, &r.PromptTokens, &r.OutputTokens, &b.Line, &b.Try, &b.Tries)
	is[time.Duration](&r.Writing, &e.Wait)
	is[error](&e.Err)
	is[map[string]any](&p.Schema, &c.Args)
	is[json.RawMessage](&q.Format)
	is[func()](&q.OnToken)
	is[func(string) bool](&q.Stop)
	is[[]engine.Param](&t.Params)
	is[[]engine.Tool](&q.Tools, &new(engine.Brief).Tools)
	is[[]agent.Message](&q.Messages)
	is[[]agent.Call](&m.Calls, &r.Calls)
	is[[]api.Finding](&b.Findings)
	is[func(string) (agent.Model, error)](&new(agent.Agent).Open)
	is[func(context.Context, agent.Mending) (string, error)](&new(fix.Fixer).Mend)
}
