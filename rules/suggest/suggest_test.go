package suggest_test

import (
	"slices"
	"testing"

	"sluice.example/sluice/rules/suggest"
)

func TestWhatANameWasMeantToBe(t *testing.T) {
	known := []string{"words", "works", "headings", "step-1", "install"}
	for name, want := range map[string][2]string{
		"HEADINGS": {"headings", "headings"}, "haedings": {"headings", "headings"}, "instal": {"install", "install"},
		"worts": {"words", ""}, "step-2": {"step-1", ""}, "head": {"headings", ""}, "table": {"", ""}, "": {"", ""},
	} {
		for range 2 {
			slices.Reverse(known)
			if nearest, _ := suggest.Nearest(name, known); nearest != want[0] || suggest.Obvious(name, known) != want[1] {
				t.Errorf("%q: the nearest is %q, and the obvious one %q", name, nearest, suggest.Obvious(name, known))
			}
		}
	}
	if hint := suggest.Hint("table", []string{"b", "a"}); hint != "choose from a, b" {
		t.Errorf("got %q", hint)
	}
}
