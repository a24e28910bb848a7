package exprrule

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

func TestEachFunctionIsDeclaredInFull(t *testing.T) {
	for _, f := range functions {
		isListed := f.params != "" && f.doc != "" && f.signature != nil
		isUnknown := func(fact string) bool { return !slices.Contains(api.FactNames(), fact) }
		if !isListed || (f.call == nil) == (f.search == nil) || slices.ContainsFunc(f.facts, isUnknown) {
			t.Errorf("%s needs params, a doc, a signature, either call or search, and only facts that exist", f.name)
		}
	}
}

func TestEachFactCanBeUsedInRules(t *testing.T) {
	for fact := range reflect.TypeFor[api.Document]().Fields() {
		name := fact.Tag.Get("expr")
		if name == "-" {
			continue
		} else if !slices.Contains(api.FactNames(), name) || fact.Tag.Get("doc") == "" {
			t.Errorf("%s needs a doc tag, and its name in api.FactNames", fact.Name)
		}
		if fact.Type.Kind() != reflect.Slice || fact.Type.Elem().Kind() != reflect.Struct {
			continue
		}
		element := reflect.New(fact.Type.Elem()).Elem()
		if element.FieldByName("Line").SetInt(1); identify(element.Interface()).line != 1 {
			t.Errorf("%s needs a case in identify", element.Type())
		}
		x, err := Compile(`avoid("tea", shared.element)`, Constants{})
		if err != nil {
			t.Fatal(err)
		}
		doc, _ := facts.Parse("a.md", []byte("Milk"), x.facts)
		pass := &api.Pass{Documents: []*api.Document{doc}, Shared: map[string]any{"element": element.Interface()}}
		if _, err := x.check(t.Context(), pass); err != nil {
			t.Errorf("%s needs a case in textrule's scoper.add: %v", element.Type(), err)
		}
	}
}

func TestAnAbsentKeyIsFalseInACondition(t *testing.T) {
	doc, _ := facts.Parse("a.md", []byte(post), api.FactNames())
	for source, want := range map[string]bool{
		`meta.draft`: false, `not meta.draft`: true, `meta.a.b > 1`: false, `meta.draft or words > 1`: true,
		`section("Usage").words > 0`: false, `count_matches(meta.summary, "tea") == 0`: true,
	} {
		x, err := CompileCondition(source, Constants{})
		if err != nil {
			t.Fatal(err)
		}
		if findings, err := x.check(t.Context(), &api.Pass{Documents: []*api.Document{doc}}); err != nil || (findings == nil) != want {
			t.Errorf("%s: got %v, %v; want %v", source, findings, err, want)
		}
	}
}

func TestTemplates(t *testing.T) {
	doc, _ := facts.Parse("a.md", []byte(post), api.FactNames())
	pass, finding := &api.Pass{Documents: []*api.Document{doc}}, api.Finding{Actual: "3", Subject: doc.Links[0]}
	template, err := CompileTemplate("{actual} {.url} {meta.title} {meta.nope} {not code!} {", Constants{})
	if err != nil {
		t.Fatal(err)
	}
	if got := template.Render(t.Context(), pass, finding); got != "3 a.md Tea (not set) {not code!} {" {
		t.Errorf("got %q", got)
	}
	if _, err := CompileTemplate("{wrods}", Constants{}); err == nil || !strings.Contains(err.Error(), `did you mean "words"`) {
		t.Errorf("got %v", err)
	}
}
