package rules

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"sluice.example/sluice/rules/api"
)

type mapStore struct{ sync.Map }

func (s *mapStore) Put(key string, value []byte) { s.Store(key, value) }

func (s *mapStore) Get(key string) []byte {
	value, _ := s.Load(key)
	data, _ := value.([]byte)
	return data
}

// fakeModule reports all that it is given, so that any input which a key lacks shows.
func fakeModule(version string, calls *atomic.Int64) func(Spec) (api.Checker, error) {
	return func(Spec) (api.Checker, error) {
		return api.Checker{Facts: []string{"raw"}, Version: version, Check: func(_ context.Context, pass *api.Pass) ([]api.Finding, error) {
			calls.Add(1)
			message := fmt.Sprint(version, pass.Today, pass.Args, pass.Vars, len(pass.Documents[0].Raw))
			for _, doc := range pass.Context {
				message += doc.Path + doc.Raw
			}
			return []api.Finding{{Line: 1, Column: 1, Message: message, Actual: "b.md", Replacement: new("")}}, nil
		}}, nil
	}
}

var (
	savedPaths = []string{"a.md", "b.md", "docs/c.md", "docs/index.md", "words.txt", "x.png", "mkdocs.yml", "secret.md"}
	savedParts = []string{
		"# Tea\n", "# Tea\n\n# Tea\n", "### Café au lait\n", "[b](b.md)", "[t](b.md#tea)", "[t](#tea_1)",
		"[c](c.md#cafe-au-lait)", "[s](secret.md#tea)", "![](x.png)",
		"It is very very hot!", "We utilise it.", "<!-- sluice-disable r0 -->\n", "---\na: [\n---\n", "site_name: x\n", "\n\n",
	}
	savedSpecs = []Spec{
		{Use: "no-broken-links"}, {Use: "no-duplicate-headings"}, {Expr: "none(images, .broken)"},
		{Expr: `prefer({"utilise": "use", "very ": ""})`},
		{Expr: `count_matches(text, "very") <= 1`}, {Expr: "words <= args.most", Args: map[string]any{"most": 3}},
		{Expr: "words <= args.most", Args: map[string]any{"most": 9}},
		{Expr: `doc("b.md").words > 3`}, {Expr: `exists("x.png")`}, {Expr: "len(backlinks) > 0"},
		{Expr: `today < "2027-01-02"`}, {Expr: `vars.A == "1"`},
		{Expr: "words > 4", Message: "on {today}", Severity: Warning}, {Expr: "words < 2", Needs: []string{"heading-increment"}},
		{Expr: "words < 2", Needs: []string{"no-broken-links"}},
		{Wasm: "m/x"}, {Wasm: "m/x", Context: []string{"words.txt"}}, {Wasm: "m/x", Context: []string{"*.md"}},
		{Wasm: "m/x", When: `exists("x.png")`}, {Wasm: "m/x", Scope: ProjectScope},
		{Wasm: "m/x", Context: []string{"pack:w"}, Packed: map[string][]byte{"pack:w": []byte("1")}},
		{Wasm: "m/x", Context: []string{"pack:w"}, Packed: map[string][]byte{"pack:w": []byte("2")}},
	}
)

func TestAfterAnyEditsASavedResultIsTheFreshOne(t *testing.T) {
	var calls [2]atomic.Int64
	rapid.Check(t, func(t *rapid.T) {
		files, store := fstest.MapFS{}, new(mapStore)
		specs, version, value, day, hides := slices.Clone(savedSpecs), "1", "1", 1, false
		edit := func(name string) {
			files[name] = &fstest.MapFile{Data: []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(savedParts), 0, 6).Draw(t, name), "\n"))}
		}
		for _, name := range savedPaths {
			edit(name)
		}
		for range 8 {
			switch name := rapid.SampledFrom(savedPaths).Draw(t, "path"); rapid.IntRange(0, 8).Draw(t, "edit") {
			case 0:
				delete(files, name)
			case 1:
				specs = rapid.SliceOfN(rapid.SampledFrom(savedSpecs), 1, 12).Draw(t, "rules")
			case 2:
				version += "+"
			case 3:
				value += "+"
			case 4:
				day++
			case 5:
				hides = !hides
			default:
				edit(name)
			}
			var results [2][]Result
			for i := range results {
				compiler, list := Compiler{Vars: map[string]string{"A": value}, Other: fakeModule(version, &calls[i])}, []*Rule{}
				for n, spec := range specs {
					spec.Name = fmt.Sprint("r", n)
					rule, err := compiler.Compile(spec)
					if err != nil {
						t.Fatal(err)
					}
					list = append(list, rule)
				}
				tree := TreeOptions{FS: files, Private: func(name string, _ bool) bool { return name == "secret.md" }}
				options := Options{Today: time.Date(2027, 1, day, 0, 0, 0, 0, time.UTC)}
				if i == 1 {
					tree.Store = store
				}
				if hides {
					options.Hide = func(r *Result, prints []Fingerprint) { r.Reason += fmt.Sprint(prints) }
				}
				results[i], _ = Check(t.Context(), tree.NewTree(), list, options)
				// Which file gets a finding that names none, of a rule for the whole project, is left to chance.
				results[i] = slices.DeleteFunc(results[i], func(r Result) bool {
					return slices.ContainsFunc(list, func(rule *Rule) bool { return rule.Name == r.Rule && rule.Scope == ProjectScope })
				})
			}
			for i, want := range results[0] {
				if got := results[1][i]; !reflect.DeepEqual(got, want) {
					t.Fatalf("saved %#v\nfresh %#v", got, want)
				}
			}
			if store.Get("secret.md") != nil {
				t.Fatal("a private file has a record")
			}
		}
	})
	if fresh, saved := calls[0].Load(), calls[1].Load(); saved >= fresh {
		t.Errorf("the module ran %d times with a store, and %d with none", saved, fresh)
	}
}
