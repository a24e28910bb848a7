package agent

import (
	"slices"
	"strings"
	"testing"

	"sluice.example/sluice/engine/internal/wording"
)

// A model that imitated an example which fails the check would be refused for it. Only a
// recast shows more change than is kept: it is for a sentence that the model would rather copy.
func TestEachExampleOfRewordingWouldBeKept(t *testing.T) {
	for kind, l := range lessons() {
		for _, example := range slices.Concat(l.English, l.Chinese) {
			source, _, _ := strings.Cut(example[0], "\n")
			if why := wording.Drift(example[1], source); why != "" && kind != "mend" && kind != "language" && kind != "recast" {
				t.Errorf("%s: %q: %s", kind, example[1], why)
			}
		}
	}
}
