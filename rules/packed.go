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
func takePacked(r *Rule) error {
	var names, globs []string
	for _, name := range r.Context {
		if _, ok := r.Packed[name]; ok {
			names, r.checker.Version = append(names, name), r.checker.Version+" "+name+" "+Digest(r.Packed[name])
		} else if strings.HasPrefix(name, PackPrefix) {
			return fmt.Errorf("only a rule under [rules] can name %s; define the rule there, and give its name here", name)
		} else {
			globs = append(globs, name)
		}
	}
	if names == nil {
		return nil
	}
	r.Context, r.packed = globs, sync.OnceValues(func() (docs []*api.Document, _ error) {
		for _, name := range names {
			doc, err := facts.Parse(name, r.Packed[name], api.FactNames())
			if err != nil {
				return nil, fmt.Errorf("cannot read its context: %s: %w", name, err)
			}
			docs = append(docs, doc)
		}
		return docs, nil
	})
	return nil
}
