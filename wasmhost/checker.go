package wasmhost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// maxFindings keeps a guest from filling the host's memory, one file after another.
const maxFindings = 1000

// Checker returns one of the module's checkers, once args fit its parameters.
func (m *Module) Checker(name string, args map[string]any) (api.Checker, error) {
	entry, err := find("checker", m.Checkers, name)
	if m.guest.Script != nil {
		entry.Name = m.Name
	}
	if err == nil {
		err = entry.validate(args)
	}
	if err != nil {
		return api.Checker{}, fmt.Errorf("%w (`sluice mod inspect` shows what it has)", err)
	}
	facts := entry.facts()
	scriptRequest := m.scriptRequests(facts)
	check := func(ctx context.Context, pass *api.Pass) (findings []api.Finding, err error) {
		guest, sent := m.guest, any(nil)
		if guest.Script == nil {
			sent = request("check", name, pass, facts)
		} else if guest, sent, err = scriptRequest(pass); err != nil {
			return nil, err
		}
		err = m.exchange(ctx, guest, sent, pass.Timeout, func(data []byte) error {
			var reply struct {
				Findings *findingList   `json:"findings"`
				Evidence findingList    `json:"evidence"`
				Shared   map[string]any `json:"shared"`
			}
			if err := decode(data, &reply); err != nil {
				return err
			}
			if reply.Findings == nil {
				return fmt.Errorf(`the guest's reply has no "findings" list: %.80q`, data)
			}
			findings, pass.Evidence, pass.Sharing = reply.Findings.within(pass), reply.Evidence.within(pass), reply.Shared
			return nil
		})
		return findings, err
	}
	return api.Checker{Facts: facts, Description: entry.Description, Version: m.Digest, Check: check}, nil
}

// Tool returns one of the module's tools. Each parameter of format "path"
// names a file of the pass's workspace, whose facts are sent.
func (m *Module) Tool(name string) (api.Tool, error) {
	entry, err := find("tool", m.Tools, name)
	run := func(ctx context.Context, pass *api.Pass) (string, error) { return m.runTool(ctx, entry, pass) }
	return api.Tool{Name: name, Description: entry.Description, Params: entry.Params, Run: run}, err
}

func (m *Module) runTool(ctx context.Context, entry Entry, pass *api.Pass) (text string, err error) {
	if err := entry.validate(pass.Args); err != nil {
		return "", err
	}
	sent := *pass
	sent.Documents = nil
	for _, path := range entry.paths(pass.Args) {
		if pass.Workspace == nil {
			return "", errors.New("there is no workspace to read files from")
		}
		doc, err := pass.Workspace.Document(path)
		if err != nil {
			return "", fmt.Errorf("cannot read %s: %w", path, err)
		}
		sent.Documents = append(sent.Documents, doc)
	}
	err = m.exchange(ctx, m.guest, request("tool", entry.Name, &sent, entry.facts()), pass.Timeout, func(data []byte) error {
		var reply struct {
			Text *string `json:"text"`
		}
		if err := decode(data, &reply); err != nil {
			return err
		}
		if reply.Text == nil {
			return fmt.Errorf(`the guest's reply has no "text": %.80q`, data)
		}
		text = *reply.Text
		return nil
	})
	return text, err
}

func find(kind string, entries []Entry, name string) (Entry, error) {
	var names []string
	for _, entry := range entries {
		if entry.Name == name {
			return entry, nil
		}
		names = append(names, entry.Name)
	}
	return Entry{}, fmt.Errorf("the module has no %s %q; %s", kind, name, wording.DidYouMean(name, names))
}

func (e Entry) facts() []string {
	if e.Facts == nil {
		return api.FactNames()
	}
	return append([]string{"path"}, e.Facts...)
}

// request returns what a module is sent as JSON. A binary form would save at most a sixth of a call to std/repetition,
// and would be a second format in three SDKs.
func request(op, name string, pass *api.Pass, facts []string) map[string]any {
	return map[string]any{
		"abi": ABI, "op": op, "name": name, "today": pass.Today,
		"args": orEmpty(pass.Args), "vars": orEmpty(pass.Vars), "shared": orEmpty(pass.Shared),
		"documents": selectFacts(pass.Documents, facts), "context": selectFacts(pass.Context, facts),
	}
}

func orEmpty[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

func selectFacts(docs []*api.Document, facts []string) []map[string]any {
	selected := make([]map[string]any, len(docs))
	for i, doc := range docs {
		selected[i] = map[string]any{}
		for field, value := range reflect.ValueOf(doc).Elem().Fields() {
			if name := field.Tag.Get("json"); name != "-" && slices.Contains(facts, name) {
				selected[i][name] = value.Interface()
			}
		}
	}
	return selected
}

// A findingList refuses a finding without a message as it is read: "{}," is
// three bytes to send and fifty times that to hold.
type findingList []checkedFinding

type checkedFinding struct{ api.Finding }

func (f *checkedFinding) UnmarshalJSON(data []byte) error {
	// Package json passes over a key of the wrong type, and then reports it. That is an error only for these keys.
	var strict struct {
		Path, Message, Actual, Expected, Suggestion, Kind, Replacement string
		Line, Column                                                   int
	}
	if json.Unmarshal(data, &f.Finding) != nil {
		if err := json.Unmarshal(data, &strict); err != nil {
			return err
		}
	}
	f.Score, f.Sources = nil, "" // They are no keys of the ABI.
	f.Shortfall, f.Excess = max(f.Shortfall, 0), max(f.Excess, 0)
	if f.Message == "" {
		return errors.New("a finding has no message")
	}
	return nil
}

// within keeps findings to the files that the guest was shown, so that it
// cannot have another file's lines printed.
func (list findingList) within(pass *api.Pass) []api.Finding {
	shown := map[string]bool{}
	for _, doc := range slices.Concat(pass.Documents, pass.Context) {
		shown[doc.Path] = true
	}
	most := maxFindings
	if pass.Unabridged {
		most = len(list)
	}
	findings := make([]api.Finding, min(len(list), most))
	for i := range findings {
		findings[i] = list[i].Finding
		if !shown[findings[i].Path] {
			findings[i].Path = ""
		}
	}
	if more := len(list) - most; more > 0 {
		findings = append(findings, api.Finding{Message: fmt.Sprintf("%d more findings are not shown", more)})
	}
	return findings
}
