package rules

import (
	"path"
	"strings"
)

// A run knows standard input and output as files of these names, each with an extension for its format.
const (
	Stdin  = "(stdin)"
	Stdout = "(stdout)"
)

// IsPipe reports whether a file stands for a pipe, which is [Stdin] or [Stdout].
func IsPipe(name, pipe string) bool { return strings.TrimSuffix(name, path.Ext(name)) == pipe }
