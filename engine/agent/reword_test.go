package agent

import (
	"slices"
	"testing"

	"sluice.example/sluice/engine/internal/wording"
)

// A model that imitated an example which fails the check would be refused for it.
func TestEachExampleOfRewordingWouldBeKept(t *testing.T) {
	for kind, l := range lessons() {
		for _, example := range slices.Concat(l.English, l.Chinese) {
			if why := wording.Drift(example[1], example[0]); why != "" && kind != "mend" {
				t.Errorf("%s: %q: %s", kind, example[1], why)
			}
		}
	}
}
