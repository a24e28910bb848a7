package rules

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// PackPrefix starts the name of a pack's file, in a rule's script or context.
const PackPrefix = "pack:"

var scriptPath = wording.Pattern(`(?i)^[^\s()"'=<>!]+\.m?js$`)

// IsScript reports whether a rule's line is the path of a script. An expression such as meta.js is not.
func IsScript(line string) bool {
	table, _, _ := strings.Cut(line, ".")
	return strings.HasSuffix(strings.ToLower(line), "js") && scriptPath().MatchString(line) &&
		!slices.Contains([]string{"meta", "data", "args", "vars", "shared"}, table)
}

// takePacked moves the files of a pack out of a rule's context, which then has only globs. They are parsed when first needed.
func takePacked(r *Rule) (key string, err error) {
	var globs []string
	r.packed = map[string]func() (*api.Document, error){}
	for _, name := range r.Context {
		if data, ok := r.Packed[name]; ok {
			r.packedNames, r.checker.Version = append(r.packedNames, name), r.checker.Version+" "+name+" "+Digest(data)
			r.packed[name] = sync.OnceValues(func() (*api.Document, error) { return facts.Parse(name, data, api.FactNames()) })
		} else if strings.HasPrefix(name, PackPrefix) {
			return "context", fmt.Errorf("only a rule under [rules] can name %s; define the rule there, and give its name here", name)
		} else {
			globs = append(globs, name)
		}
	}
	r.Context = globs
	return "", nil
}
