package gate_test

import (
	"context"
	"strings"
	"testing"
	"testing/fstest"

	"sluice.example/sluice/engine/internal/gate"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

func newGate(t *testing.T, files map[string]string, specs ...rules.Spec) gate.Gate {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	// Any rule but an expression passes if the document is a copy of its first source.
	compiler := rules.Compiler{Other: func(rules.Spec) (api.Checker, error) {
		return api.Checker{Facts: []string{"raw"}, Check: func(_ context.Context, pass *api.Pass) ([]api.Finding, error) {
			if len(pass.Context) > 0 && pass.Context[0].Raw == pass.Documents[0].Raw {
				return nil, nil
			}
			return []api.Finding{{Message: "it differs"}}, nil
		}}, nil
	}}
	stage := &workflow.Stage{Outputs: []string{"a.md"}, Mode: workflow.Write}
	for _, spec := range specs {
		spec.Name = spec.Test()
		rule, err := compiler.Compile(spec)
		if err != nil {
			t.Fatal(err)
		}
		stage.Checks = append(stage.Checks, rule)
	}
	return gate.Gate{
		Stage: stage, Files: rules.TreeOptions{FS: fsys, Private: func(string, bool) bool { return false }},
		IsLeftOver: func(*rules.Tree, string) bool { return false },
		Original:   func(*rules.Tree, string) ([]byte, error) { return nil, nil },
	}
}

func run(t *testing.T, g gate.Gate) (rules.Status, string) {
	results, err := g.Run(t.Context(), g.Files.NewTree(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return rules.Verdict(results), gate.Explain(results)
}

func TestWhatFailsAGate(t *testing.T) {
	tea := map[string]string{"a.md": "Green tea.", "notes.md": "Green tea."}
	for want, c := range map[string]struct {
		files  map[string]string
		rule   rules.Spec
		change func(*gate.Gate)
	}{
		"does not exist":   {nil, rules.Spec{Expr: "words > 0"}, func(*gate.Gate) {}},
		"is empty":         {map[string]string{"a.md": "<!-- Tea -->"}, rules.Spec{Expr: "true"}, func(*gate.Gate) {}},
		"needs at least 3": {tea, rules.Spec{Expr: "words >= 3"}, func(*gate.Gate) {}},
		"for an older task": {tea, rules.Spec{Expr: "true"}, func(g *gate.Gate) {
			g.IsLeftOver = func(*rules.Tree, string) bool { return true }
		}},
		"agree with the earlier version": {tea, rules.Spec{Wasm: "test/copy", Context: []string{"notes.md"}}, func(g *gate.Gate) {
			g.Original = func(*rules.Tree, string) ([]byte, error) { return []byte("Black tea."), nil }
		}},
	} {
		g := newGate(t, c.files, c.rule)
		c.change(&g)
		if verdict, said := run(t, g); verdict != rules.Fail || !strings.Contains(said, want) {
			t.Errorf("%s: it is %s: %s", want, verdict, said)
		}
	}
}

func TestARuleThatHasNoModelToAskIsIncomplete(t *testing.T) {
	g := newGate(t, map[string]string{"a.md": "Tea."}, rules.Spec{Ask: "Is it polite?"})
	if verdict, _ := run(t, g); verdict != rules.Incomplete {
		t.Errorf("it is %s", verdict)
	}
}

func TestTheDraftRulesPassOverWhatAPersonWrote(t *testing.T) {
	g := newGate(t, map[string]string{"a.md": "Green tea. It is very good."}, rules.Spec{Expr: `avoid("very")`})
	g.DraftRules, g.Stage.Checks = g.Stage.Checks, nil
	for edited, want := range map[string]rules.Status{"It is very good.": rules.Pass, "Green tea.": rules.Fail} {
		g.Edited = map[string][]string{"a.md": {edited}, "b.md": {"It is very good."}}
		if verdict, _ := run(t, g); verdict != want {
			t.Errorf("with %q a person's, it is %s", edited, verdict)
		}
	}
}

func TestATrialRunsNoProgram(t *testing.T) {
	g := newGate(t, nil, rules.Spec{Command: []string{"lint"}}, rules.Spec{Expr: "words == 2"})
	results, err := g.Try(t.Context(), "a.md", "Green tea.", true)
	if err != nil || len(results) != 1 || results[0].Status != rules.Pass {
		t.Errorf("got %+v, %v", results, err)
	}
}
