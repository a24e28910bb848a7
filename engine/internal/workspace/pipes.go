package workspace

import (
	"path"
	"strings"

	"sluice.example/sluice/rules"
)

// IsPipe reports whether a file stands for a pipe, which is [rules.Stdin] or [rules.Stdout].
func IsPipe(name, pipe string) bool { return strings.TrimSuffix(name, path.Ext(name)) == pipe }

// onDisk keeps standard output with the journal, so that its stage is resumed and reported as any other is.
func onDisk(name string) string {
	if IsPipe(name, rules.Stdout) {
		return path.Join(StateDir, name)
	}
	return name
}
