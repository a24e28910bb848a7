package modules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/wasmhost"
)

// ExamplesFile is the name of the file of examples in a module's project.
const ExamplesFile = "examples.toml"

// examples are documents that one checker must pass or fail, with the keys of a rule that bear on how it runs.
type examples struct {
	Checker        string
	Args           map[string]any
	Files, Context []string
	Scope          string
	rules.Examples
}

// ExampleRules returns a rule for each table of a module's file of examples, named after its checker.
func ExampleRules(module *wasmhost.Module, file string) (compiled []*rules.Rule, _ error) {
	const form = `write [[examples]] with checker = "NAME", pass = ["..."] and fail = ["..."]`
	text, err := config.ReadText(file)
	if err != nil {
		return nil, fmt.Errorf("%w; %s in it", err, form)
	}
	var written struct{ Examples []examples }
	meta, err := toml.Decode(text, &written)
	if err != nil {
		return nil, err
	}
	for _, key := range meta.Undecoded() {
		if !slices.Contains(key, "args") {
			return nil, fmt.Errorf("unknown key %s; %s", key, form)
		}
	}
	if !slices.ContainsFunc(written.Examples, func(e examples) bool { return len(e.Pass)+len(e.Fail) > 0 }) {
		return nil, errors.New("it has no examples; " + form)
	}
	compiler := rules.Compiler{Other: func(spec rules.Spec) (api.Checker, error) { return module.Checker(spec.Name, spec.Args) }}
	for _, e := range written.Examples {
		rule, err := compiler.Compile(rules.Spec{
			Name: e.Checker, Wasm: module.Name + "/" + e.Checker,
			Args: e.Args, Files: e.Files, Context: e.Context, Scope: e.Scope, Examples: e.Examples,
		})
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		compiled = append(compiled, rule)
	}
	return compiled, nil
}
