package rules_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

func TestAModuleCannotReachAPrivateFile(t *testing.T) {
	var seen []string
	spy := api.Checker{Facts: []string{"raw"}, Check: func(_ context.Context, pass *api.Pass) ([]api.Finding, error) {
		opened, _ := pass.Workspace.Document("./key.md")
		for _, doc := range append(slices.Concat(pass.Documents, pass.Context), opened) {
			if doc != nil {
				seen = append(seen, doc.Raw)
			}
		}
		return nil, nil
	}}
	compiler := rules.Compiler{Other: func(rules.Spec) (api.Checker, error) { return spy, nil }}
	for want, spec := range map[string]rules.Spec{
		"pass skipped":       {Context: []string{"*.md"}},
		"pass incomplete":    {Files: []string{"a.md", "key.md"}},
		"incomplete skipped": {Context: []string{"key.md"}},
	} {
		spec.Name, spec.Wasm = "spy", "test/spy"
		rule, err := compiler.Compile(spec)
		if err != nil {
			t.Fatal(err)
		}
		tree := rules.TreeOptions{
			FS:      fstest.MapFS{"a.md": {Data: []byte("open")}, "key.md": {Data: []byte("secret")}},
			Private: func(name string, _ bool) bool { return name == "key.md" },
		}
		results, err := rules.Check(t.Context(), tree.NewTree(), []*rules.Rule{rule}, rules.Options{})
		if err != nil || len(results) != 2 || fmt.Sprint(results[0].Status, " ", results[1].Status) != want {
			t.Errorf("want %s, got %+v, %v", want, results, err)
		}
	}
	if !slices.Equal(seen, []string{"open", "open"}) {
		t.Errorf("the module saw %q", seen)
	}
}
