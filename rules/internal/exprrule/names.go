package exprrule

import (
	"reflect"
	"strings"

	"github.com/expr-lang/expr/builtin"

	"sluice.example/sluice/rules/api"
)

// A Name is something that an expression can use.
type Name struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Fields are those of a list's elements.
	Fields []string `json:"fields,omitempty"`
}

// Facts describes the facts of a document.
func Facts() []Name { return namesOf(reflect.TypeFor[api.Document]()) }

// Functions describes the values and functions that Sluice adds to expr's.
func Functions() []Name { return namesOf(reflect.TypeFor[library]()) }

// Builtins lists expr's own functions.
func Builtins() []string { return append([]string(nil), builtin.Names...) }

func namesOf(t reflect.Type) []Name {
	var names []Name
	for f := range t.Fields() {
		if description := f.Tag.Get("doc"); description != "" {
			name := Name{Name: f.Tag.Get("expr") + f.Tag.Get("args"), Description: description}
			if f.Type.Kind() == reflect.Slice {
				name.Fields = fieldNames(f.Type.Elem())
			}
			if f.Type == reflect.TypeFor[[]api.Span]() { // Only some spans are in lists and quotes.
				name.Fields = append([]string{"text", "line", "column"}, strings.Fields(f.Tag.Get("more"))...)
			}
			names = append(names, name)
		}
	}
	return names
}
