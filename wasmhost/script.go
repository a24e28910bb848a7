package wasmhost

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
	"sluice.example/sluice/wasmhost/internal/worker"
)

// ScriptChecker is the name of a script's one checker, which is its default export.
const ScriptChecker = "default"

// LoadScript is like [Host.Load] for a JavaScript module, which errors call by a name.
// The interpreter is QuickJS as the package quickjs-wasi has it. It is trusted to keep no state outside its memory and globals.
func (h *Host) LoadScript(ctx context.Context, interpreter []byte, name, source string, timeout time.Duration) (*Module, error) {
	m := &Module{Digest: worker.Digest([]byte(source)), Size: len(source), host: h, source: source}
	m.guest = worker.Guest{
		Digest: worker.Digest([]byte("interpreter " + worker.Digest(interpreter))), Wasm: interpreter,
		Script: worker.NewScript(name, source, "null"),
	}
	if err := m.loadDescription(ctx, "script", worker.Digest([]byte(m.Digest+worker.Prelude)), timeout); err != nil {
		return nil, err
	}
	m.Name = name
	for _, entry := range m.Checkers {
		if i := slices.IndexFunc(entry.Facts, func(fact string) bool { return !slices.Contains(api.FactNames(), fact) }); i >= 0 {
			return nil, fmt.Errorf("%s: there is no fact %q; %s", name, entry.Facts[i], wording.DidYouMean(entry.Facts[i], api.FactNames()))
		}
	}
	return m, nil
}

// scriptRequests returns a function that divides a pass in two. What many documents share goes with the script, which reads it once.
func (m *Module) scriptRequests(facts []string) func(*api.Pass) (worker.Guest, any, error) {
	var (
		mu    sync.Mutex
		last  api.Pass
		guest worker.Guest
	)
	return func(pass *api.Pass) (worker.Guest, any, error) {
		request := map[string]any{"documents": withPairs(pass.Documents, facts)}
		mu.Lock()
		defer mu.Unlock()
		isSame := slices.Equal(last.Context, pass.Context) && last.Today == pass.Today &&
			reflect.DeepEqual([]any{last.Args, last.Vars, last.Shared}, []any{pass.Args, pass.Vars, pass.Shared})
		if guest.Script == nil || !isSame {
			setup, err := encode(map[string]any{
				"args": orEmpty(pass.Args), "vars": orEmpty(pass.Vars), "shared": orEmpty(pass.Shared), "today": pass.Today,
				"facts": api.FactNames(), "context": withPairs(pass.Context, slices.Concat(facts, []string{"raw", "data"})),
			})
			if err != nil {
				return guest, nil, err
			}
			last = api.Pass{Context: pass.Context, Today: pass.Today, Args: pass.Args, Vars: pass.Vars, Shared: maps.Clone(pass.Shared)}
			guest = worker.Guest{Digest: m.guest.Digest, Wasm: m.guest.Wasm, Script: worker.NewScript(m.Name, m.source, string(setup))}
		}
		return guest, request, nil
	}
}

// A scriptDocument has some facts, and by line the columns of the characters that JavaScript counts as two.
type scriptDocument struct {
	Facts map[string]any `json:"facts"`
	Pairs map[int][]int  `json:"pairs,omitempty"`
}

func withPairs(docs []*api.Document, facts []string) []scriptDocument {
	sent := make([]scriptDocument, len(docs))
	for i, selected := range selectFacts(docs, facts) {
		sent[i] = scriptDocument{selected, map[int][]int{}}
		raw, line, column := docs[i].Raw, 1, 0
		for at, r := range raw {
			switch column++; {
			case r == '\n', r == '\r' && !strings.HasPrefix(raw[at:], "\r\n"):
				line, column = line+1, 0
			case r > 0xFFFF:
				sent[i].Pairs[line] = append(sent[i].Pairs[line], column)
			}
		}
	}
	return sent
}
