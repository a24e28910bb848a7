package exprrule

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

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

// Each case is true of the page only if its function sees the facts that it needs.
func TestEachFunctionListsTheFactsThatItReads(t *testing.T) {
	cases := map[string]string{
		"avoid": `not avoid("kettle")`, "prefer": `not prefer({"utilise": "use"})`, "consistent": `not consistent([["tea", "kettle"]])`,
		"capitalized": `not capitalized("upper")`, "spelled": `not spelled()`, "found": `len(found("kettle")) == 1`,
		"has_sections": `has_sections("Tea")`, "section": `section("Tea").level == 1`,
		"count_words": `count_words("a b") == 2`, "count_matches": `count_matches("a a", "a") == 2`,
		"date": `date("2026-01-02") > date("2026-01-01")`, "days": `days(days(2)) == 2`, "duration": `duration("2w") == days(14)`,
	}
	page := post + "\nWe recieve it.\n" //nolint:misspell // The case of spelled needs a mistake.
	readOtherFiles := []string{"glob", "doc", "exists"}
	for _, f := range functions {
		if slices.Contains(readOtherFiles, f.name) {
			continue
		} else if cases[f.name] == "" {
			t.Errorf("%s needs a case that reads the page through it alone", f.name)
		} else if findings, err := check(t, cases[f.name], page, time.Minute); findings != nil || err != nil {
			t.Errorf("%s gave %v, %v; does its entry list every fact that it reads?", cases[f.name], findings, err)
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
