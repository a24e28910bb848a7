package rules

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

//go:embed pack.toml
var packSource string

var pack = sync.OnceValue(func() (specs []Spec) {
	var file struct{ Rules map[string]Spec }
	if _, err := toml.Decode(packSource, &file); err != nil {
		panic(err)
	}
	for _, name := range builtInNames() {
		spec := file.Rules[name]
		spec.Name = name
		specs = append(specs, spec)
	}
	return specs
})

// Pack returns the built-in rules that are expressions, which any rule list can use by name.
func Pack() []Spec { return slices.DeleteFunc(BuiltIns(), func(s Spec) bool { return s.Expr == "" }) }

// BuiltIns returns the [Pack], and the built-in rules that ask a model.
func BuiltIns() []Spec { return slices.Clone(pack()) }

// builtInNames lists the names of the [BuiltIns] without decoding them, which would slow every check.
var builtInNames = sync.OnceValue(func() (names []string) {
	for line := range strings.Lines(packSource) {
		if rest, ok := strings.CutPrefix(line, "[rules."); ok {
			names = append(names, rest[:strings.IndexAny(rest, ".]")])
		}
	}
	return slices.Compact(names)
})

func packSpec(name string) (Spec, bool) {
	if i := slices.Index(builtInNames(), name); i >= 0 {
		return pack()[i], true
	}
	return Spec{}, false
}

// BuiltIn reports whether the rule's test is one of the [BuiltIns].
func (s Spec) BuiltIn() bool {
	base, ok := packSpec(s.Name)
	return s.Use != "" || ok && base.Expr == s.Expr && base.Ask == s.Ask
}
