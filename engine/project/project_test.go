package project_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

// A scripted model answers every call with a function.
type scripted func() chat.Reply

// serve starts an Ollama that has the model, and returns its address.
func (s scripted) serve(t interface{ Cleanup(func()) }) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/chat" {
			fmt.Fprint(w, `{"version":"0.24.0","models":[{"name":"tiny"}],"capabilities":["completion","tools"]}`)
			return
		}
		reply, calls := s(), []any{}
		for _, call := range reply.Calls {
			calls = append(calls, map[string]any{"function": map[string]any{"name": call.Name, "arguments": call.Args}})
		}
		message := map[string]any{"content": reply.Text, "tool_calls": calls}
		_ = json.NewEncoder(w).Encode(map[string]any{"message": message, "done": true, "done_reason": "stop"})
	}))
	t.Cleanup(server.Close)
	return server.URL
}

type fataler interface{ Fatal(...any) }

func save(t fataler, dir string, files map[string]string) {
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func open(t *testing.T, o project.Options, files map[string]string) (*project.Project, string) {
	dir := t.TempDir()
	save(t, dir, files)
	o.CacheDir = t.TempDir()
	p, err := project.Open(t.Context(), dir, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return p, dir
}

const oneStage = `stages = [{ name = "s", task = "Write.", outputs = ["g.md"], checks = ["words >= 2"] }]`

func TestTheZeroOptionsAllowNothing(t *testing.T) {
	for _, settings := range []string{
		`stages = [{ name = "s", references = ["a.md"], checks = [{ command = ["touch", "ran"] }] }]`,
		`tools.t.command = ["touch", "ran"]` + "\n" + `stages = [{ name = "s", task = "Write.", outputs = ["g.md"], tools = ["t"] }]`,
		`model = { name = "tiny", host = "https://models.invalid" }` + "\n" + oneStage,
		`model.name = "tiny:cloud"` + "\n" + oneStage,
	} {
		p, dir := open(t, project.Options{}, map[string]string{"sluice.toml": settings, "a.md": "Text."})
		if _, err := p.Run(t.Context(), project.RunOptions{}); !errors.Is(err, project.ErrNotAllowed) {
			t.Errorf("%s: got %v", settings, err)
		}
		if entries, _ := os.ReadDir(dir); len(entries) != 2 {
			t.Errorf("%s: it left %v", settings, entries)
		}
	}
}

func TestEachCallSeesTheConfigurationAsItIs(t *testing.T) {
	p, dir := open(t, project.Options{}, map[string]string{"sluice.toml": "rules.r = 'words > 0'\n" + oneStage, "a.md": "Text."})
	first, _ := p.Plan(t.Context())
	if again, err := p.Plan(t.Context()); err != nil || again.Plan != first.Plan {
		t.Errorf("the plan changed with nothing else: %v", err)
	}
	if results, err := p.Check(t.Context(), project.CheckOptions{Watch: true}); err != nil ||
		rules.Verdict(results) != rules.Pass || p.Changed() {
		t.Errorf("got %v, %v", results, err)
	}
	save(t, dir, map[string]string{"sluice.toml": "rules.r = 'words > 1'\n" + oneStage})
	if !p.Changed() {
		t.Error("the change was missed")
	}
	if results, err := p.Check(t.Context(), project.CheckOptions{}); err != nil || rules.Verdict(results) != rules.Fail {
		t.Errorf("got %v, %v", results, err)
	}
	overlay := map[string][]byte{"a.md": []byte("More text.")}
	if results, err := p.Check(t.Context(), project.CheckOptions{Overlay: overlay}); err != nil || rules.Verdict(results) != rules.Pass {
		t.Errorf("with an overlay, got %v, %v", results, err)
	}
}

func TestARunDoesNotFinishUnderRulesThatHaveChanged(t *testing.T) {
	var dir string
	model := scripted(func() chat.Reply {
		save(t, dir, map[string]string{"sluice.toml": strings.Replace(oneStage, ">= 2", ">= 200", 1)})
		return chat.Reply{Text: "Two words."}
	})
	p, dir := open(t, project.Options{Host: model.serve(t)}, map[string]string{"sluice.toml": oneStage})
	r, err := p.Run(t.Context(), project.RunOptions{})
	if err != nil || r.Outcome == report.Finished || r.Stages[0].Status != journal.Stale {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestAPersonDecidesDuringARunOrAfterIt(t *testing.T) {
	calls := 0
	model := scripted(func() chat.Reply {
		calls++
		return chat.Reply{Text: fmt.Sprint("This is draft ", calls, ".")}
	})
	p, _ := open(t, project.Options{Host: model.serve(t)}, map[string]string{
		"sluice.toml": strings.Replace(oneStage, "name =", "human = true, name =", 1),
	})
	messages := []string{"Make it warmer.", ""}
	r, err := p.Run(t.Context(), project.RunOptions{Ask: func(_ context.Context, _ string, files []string) (_ bool, message string) {
		if !slices.Equal(files, []string{"g.md"}) {
			t.Errorf("asked about %v", files)
		}
		message, messages = messages[0], messages[1:]
		return false, message
	}})
	if err != nil || r.Outcome != report.Waiting || calls != 2 {
		t.Fatalf("got %v after %d calls, %v", r.Outcome, calls, err)
	}
	if err := p.Decide(t.Context(), "s", true, ""); err != nil {
		t.Fatal(err)
	}
	if r, err := p.Status(t.Context()); err != nil || r.Outcome != report.Finished {
		t.Errorf("got %v, %v", r.Outcome, err)
	}
}

func TestADamagedJournalIsNotTheCallersMistake(t *testing.T) {
	p, _ := open(t, project.Options{}, map[string]string{"sluice.toml": oneStage, ".sluice/journal.jsonl": "garbage\n"})
	if _, err := p.Status(t.Context()); !errors.Is(err, project.ErrIncomplete) {
		t.Errorf("got %v", err)
	}
	if _, err := p.Check(t.Context(), project.CheckOptions{Rules: []string{"wrods > 1"}}); err == nil ||
		errors.Is(err, project.ErrIncomplete) {
		t.Errorf("got %v", err)
	}
}
