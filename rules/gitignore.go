package rules

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sluice.example/sluice/rules/facts"
)

// An ignoreRule is one line of a .gitignore.
type ignoreRule struct {
	folder      string // The folder has its closing slash, and is empty for the root.
	glob        string
	anchored    bool
	negated     bool
	foldersOnly bool
}

func (t *Tree) gitignore(dir string) (rules []ignoreRule) {
	data, err := t.read(new(bytes.Buffer), path.Join(dir, ".gitignore"))
	if err != nil {
		return nil
	}
	text, _ := facts.Decode(data)
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		r := ignoreRule{folder: strings.TrimPrefix(dir+"/", "./")}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.foldersOnly = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		if strings.HasSuffix(line, "/**") { // To git this means what is inside, and not the folder itself.
			line += "/*"
		}
		r.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		rules = append(rules, r)
	}
	return rules
}

// ignored lets the last matching line decide, as git does.
func ignored(rules []ignoreRule, name string, isFolder bool) bool {
	for _, r := range slices.Backward(rules) {
		subject := path.Base(name)
		if r.anchored {
			subject = strings.TrimPrefix(name, r.folder)
		}
		if (isFolder || !r.foldersOnly) && doublestar.MatchUnvalidated(r.glob, subject) {
			return !r.negated
		}
	}
	return false
}
