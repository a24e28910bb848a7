package workspace

import (
	"path"

	"sluice.example/sluice/rules"
)

// onDisk keeps standard output with the journal, so that its stage is resumed and reported as any other is.
func onDisk(name string) string {
	if rules.IsPipe(name, rules.Stdout) {
		return path.Join(StateDir, name)
	}
	return name
}
