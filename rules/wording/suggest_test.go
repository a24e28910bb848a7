package wording_test

import (
	"slices"
	"testing"

	"sluice.example/sluice/rules/wording"
)

func TestWhatANameWasMeantToBe(t *testing.T) {
	known := []string{"words", "works", "headings", "step-1", "install"}
	for name, want := range map[string]string{
		"HEADINGS": "headings", "haedings": "headings", "instal": "install", "worts": "words", "step-2": "step-1", "head": "headings",
		"table": "", "": "",
	} {
		for range 2 {
			slices.Reverse(known)
			if nearest, _ := wording.Nearest(name, known); nearest != want {
				t.Errorf("%q: the nearest is %q", name, nearest)
			}
		}
	}
	if hint := wording.DidYouMean("table", []string{"b", "a"}); hint != "choose from a, b" {
		t.Errorf("got %q", hint)
	}
}
