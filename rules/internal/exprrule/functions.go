package exprrule

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr/builtin"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/textrule"
)

// A function is one that Sluice adds to expr's own.
type function struct {
	// The name, params and doc are what `sluice rules` shows.
	name, params, doc string
	// signature is the type against which calls are checked.
	signature reflect.Type
	// facts names the facts that it reads from its own document.
	facts []string
	// Either call or search implements it.
	call   hookFunc
	search *textrule.Function
	// mayBeAbsent says that a nil result fails the rule, as an absent key does.
	mayBeAbsent bool
}

var anyTest = reflect.TypeFor[func(...any) bool]()

var functions = []function{{
	name: "avoid", params: "(patterns, within?, options?)", doc: "Whether the prose is free of the patterns; each match is a finding",
	signature: anyTest, search: textrule.Avoid,
}, {
	name: "prefer", params: "({pattern: replacement}, within?, options?)", doc: "As avoid, with replacements that fix applies",
	signature: anyTest, search: textrule.Prefer,
}, {
	name: "consistent", params: "(spellings, within?, options?)", doc: "Whether the page keeps to one of each list of spellings",
	signature: anyTest, search: textrule.Consistent,
}, {
	name: "capitalized", params: "(style, within?, options?)", doc: "Whether headings are in sentence, title, chicago, lower or upper case",
	signature: anyTest, search: textrule.Capitalized, facts: []string{"headings"},
}, {
	name: "spelled", params: "(within?, options?)", doc: "Whether the prose is free of common English misspellings",
	signature: anyTest, search: textrule.Spelled,
}, {
	name: "found", params: "(patterns, within?, options?)", doc: "The matches that avoid would report, to count or to test",
	signature: reflect.TypeFor[func(...any) []api.Span](), search: textrule.Found,
}, {
	name: "glob", params: "(pattern)", doc: "The paths of the files that match",
	signature: reflect.TypeFor[func(string) []string](), call: glob,
}, {
	name: "has_sections", params: "(title...)", doc: "Whether each title has a heading of its own, in any order",
	signature: anyTest, call: hasSections, facts: []string{"headings"},
}, {
	name: "section", params: "(title)", doc: "The section with this title",
	signature: reflect.TypeFor[func(string) *api.Section](), call: section, facts: []string{"sections"}, mayBeAbsent: true,
}, {
	name: "doc", params: "(path)", doc: "The facts of another file",
	signature: reflect.TypeFor[func(string) *api.Document](), call: document, mayBeAbsent: true,
}, {
	name: "exists", params: "(path)", doc: "Whether a file or folder is in the workspace",
	signature: reflect.TypeFor[func(string) bool](), call: exists,
}, {
	name: "count_words", params: "(text)", doc: "The words in a piece of text, counted as the words fact is",
	signature: reflect.TypeFor[func(string) int](), call: countWords,
}, {
	name: "count_matches", params: "(text, pattern)", doc: "How often a regular expression matches, without overlaps",
	signature: reflect.TypeFor[func(string, string) int](), call: countMatches,
}, {
	name: "date", params: "(text, layout?)", doc: "A date from text such as 2026-01-31",
	signature: reflect.TypeFor[func(...any) any](), call: date,
}, {
	name: "days", params: "(n)", doc: "A span of n days, or the days in a span",
	signature: reflect.TypeFor[func(any) any](), call: func(_ *env, args []any) any { return days(args[0]) },
}, {
	name: "duration", params: "(text)", doc: "A span such as 90d, 2w or 36h",
	signature: reflect.TypeFor[func(string) any](), call: duration,
}}

// functionNamed returns the zero function for a name that is not in the table.
func functionNamed(name string) function {
	if i := slices.IndexFunc(functions, func(f function) bool { return f.name == name }); i >= 0 {
		return functions[i]
	}
	return function{}
}

// orEmpty returns an argument that is text, or "" for one that is absent.
func orEmpty(arg any) string { return cmp.Or(arg, any("")).(string) }

func countWords(_ *env, args []any) any { return api.CountWords(args[0].(string)) }

func exists(e *env, args []any) any { return e.files().Exists(args[0].(string)) }

func glob(e *env, args []any) any {
	names, err := e.files().Glob(orEmpty(args[0]))
	if err != nil {
		panic(fmt.Errorf("glob(%q): %w", args[0], err))
	}
	return names
}

func document(e *env, args []any) any {
	doc, err := e.files().Document(orEmpty(args[0]))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		panic(fmt.Errorf("doc(%q): %w", args[0], err))
	case doc.Syntax != nil:
		panic(fmt.Errorf("doc(%q): line %d: %s", args[0], doc.Syntax.Line, doc.Syntax.Message))
	}
	return doc
}

func backlinks(e *env, _ []any) any {
	links, err := e.files().Backlinks(e.Path)
	if err != nil {
		panic(fmt.Errorf("backlinks: %w", err))
	}
	return links
}

// A Name is something that an expression can use.
type Name struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Fields names the fields of a list's elements.
	Fields []string `json:"fields,omitempty"`
}

// Facts describes the facts of a document.
func Facts() []Name { return namesOf(reflect.TypeFor[api.Document]()) }

// Functions describes the values and functions that Sluice adds to expr's.
func Functions() []Name {
	names := namesOf(reflect.TypeFor[env]())
	for _, f := range functions {
		names = append(names, Name{Name: f.name + f.params, Description: f.doc})
	}
	return names
}

// Builtins lists expr's own functions.
func Builtins() []string { return slices.Clone(builtin.Names) }

// namesOf describes the fields of a struct that have a doc tag.
func namesOf(t reflect.Type) (names []Name) {
	for f := range t.Fields() {
		name := Name{Name: f.Tag.Get("expr"), Description: f.Tag.Get("doc")}
		if f.Type == reflect.TypeFor[[]api.Span]() { // Only some spans are in lists and quotes.
			name.Fields = append([]string{"text", "line", "column"}, strings.Fields(f.Tag.Get("more"))...)
		} else if f.Type.Kind() == reflect.Slice {
			name.Fields = fieldNames(f.Type.Elem())
		}
		if name.Description != "" {
			names = append(names, name)
		}
	}
	return names
}
