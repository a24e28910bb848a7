package rules_test

import (
	"testing"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

func TestOnlyPipesAndRowsEscapeTheNamedEncoding(t *testing.T) {
	for name, want := range map[string]facts.Encoding{
		"(stdin).txt": "", "(stdout).md": "", "a.csv#3": "", "(std) terms.md": "big5", "(stdlib)/a.md": "big5",
	} {
		if got := (rules.Encodings{"**": "big5"}).Of(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
