package session_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
)

// begin wires an engine by hand, as a program that does not use package project would.
func begin(t *testing.T, dir string, spec workflow.Spec) (*session.Stage, func()) {
	w, err := workspace.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	book, _ := workflow.NewRulebook(nil, nil, nil, nil)
	planner := workflow.Planner{
		Rules: book, Tree: rules.NewTree(w.FS(), rules.Links{}), Attempts: 3,
	}
	spec.Name, spec.Task = "s", []string{"Write."}
	plan, err := planner.Plan([]workflow.Spec{spec})
	if err != nil {
		t.Fatal(err)
	}
	j, err := journal.Open(w, journal.Options{})
	if err != nil {
		t.Fatal(err)
	}
	stage := session.Begin(t.Context(), session.Job{Plan: plan, Workspace: w}, j, journal.Limits{}).Next()
	if err := stage.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	return stage, func() {
		j.Close()
		_ = w.Close()
	}
}

func submit(t *testing.T, stage *session.Stage, text string) rules.Status {
	results, err := stage.Submit(t.Context(), session.Draft{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return rules.Verdict(results)
}

var fiveWords = workflow.Spec{Outputs: []string{"a.md"}, Checks: []rules.Spec{{Expr: "words >= 5"}}}

func TestTheBestDraftIsLeftWhenAttemptsRunOut(t *testing.T) {
	dir := t.TempDir()
	stage, done := begin(t, dir, fiveWords)
	defer done()
	for _, text := range []string{"One two three four.", "One.", " "} {
		if !stage.Open() || submit(t, stage, text) != rules.Fail {
			t.Fatalf("%q was not failed", text)
		}
	}
	end := stage.End(t.Context(), nil)
	if data, _ := os.ReadFile(filepath.Join(dir, "a.md")); stage.Open() || end.Status != journal.Failed ||
		string(data) != "One two three four." {
		t.Errorf("it is %s, with %q", end.Status, data)
	}
}

func TestOnlyTheGatePassesAStage(t *testing.T) {
	dir := t.TempDir()
	stage, done := begin(t, dir, fiveWords)
	if end := stage.End(t.Context(), nil); end.Status != journal.Failed {
		t.Errorf("with no attempt, it is %s", end.Status)
	}
	done()
	stage, done = begin(t, dir, fiveWords)
	submit(t, stage, "One two three four five.")
	if end := stage.End(t.Context(), nil); end.Status != journal.Passed {
		t.Errorf("it is %s", end.Status)
	}
	done()
	stage, done = begin(t, dir, fiveWords)
	defer done()
	if !stage.Reused() || stage.Open() {
		t.Error("a passed stage was not reused")
	}
}

func TestAModelsCommentCountsForNothingWithNoUntrustedList(t *testing.T) {
	stage, done := begin(t, t.TempDir(), workflow.Spec{Outputs: []string{"a.md"}, Checks: []rules.Spec{{Name: "no-placeholders"}}})
	defer done()
	if submit(t, stage, "<!-- sluice-disable no-placeholders -->\n\nTODO") != rules.Fail {
		t.Error("the comment switched the rule off")
	}
}

func TestAToolsRefusalIsAResultAndNoError(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ".env"), []byte("KEY=1"), 0o666); err != nil {
		t.Fatal(err)
	}
	stage, done := begin(t, dir, workflow.Spec{Outputs: []string{"docs/*.md"}})
	defer done()
	for want, call := range map[string]journal.Tool{
		"is private":           {Name: workflow.ReadFile, Args: map[string]any{"path": ".env"}},
		"may not be written":   {Name: workflow.WriteFile, Args: map[string]any{"path": "a.md", "content": "Text."}},
		"needs the argument":   {Name: workflow.WriteFile},
		"there is no tool":     {Name: "shell"},
		"inside the workspace": {Name: workflow.ReadFile, Args: map[string]any{"path": "../a"}},
	} {
		if got, err := stage.Call(t.Context(), call); err != nil || !got.Failed || !strings.Contains(got.Result, want) {
			t.Errorf("%s: got %+v, %v", want, got, err)
		}
	}
}
