package rules_test

import (
	"testing"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

func TestAQuestionHasNoTimeoutHoweverItIsNamed(t *testing.T) {
	compiler := rules.Compiler{Other: func(rules.Spec) (api.Checker, error) { return api.Checker{}, nil }}
	for _, spec := range []rules.Spec{{Ask: "Is it kind?"}, {Use: "supported"}, {Expr: "supported"}, {Name: "supported"}} {
		if rule, err := compiler.Compile(spec); err != nil || rule.Timeout != 0 {
			t.Errorf("%+v: got %+v, %v", spec, rule, err)
		}
	}
}
