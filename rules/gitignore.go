package rules

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sluice.example/sluice/rules/facts"
)

// ignores says what git ignores in one folder: by git's own list, or where that is nil by the .gitignore files down to the folder.
type ignores struct {
	byGit map[string]bool
	rules []ignoreRule
}

func (t *Tree) ignoresIn(dir string) ignores {
	return t.ignores.get(dir, func(string) (in ignores) {
		if dir != "." {
			in = t.ignoresIn(path.Dir(dir))
		} else if t.options.Ignored != nil {
			in.byGit = t.options.Ignored()
		}
		// Git says nothing of what lies in a folder that it ignores, or in another repository.
		if in.byGit[dir] {
			in.byGit = nil
		} else if dir != "." && in.byGit != nil && t.lookUp(dir+"/.git") != absent {
			in = ignores{}
		}
		in.rules = append(slices.Clip(in.rules), t.gitignore(dir)...)
		return in
	})
}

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
	literalBraces := strings.NewReplacer("{", `\{`, "}", `\}`)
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
		r.glob = literalBraces.Replace(strings.TrimPrefix(line, "/"))
		rules = append(rules, r)
	}
	return rules
}

// hides lets the last matching line decide, as git does.
func (in ignores) hides(name string, isFolder bool) bool {
	if in.byGit != nil {
		return in.byGit[name]
	}
	for _, r := range slices.Backward(in.rules) {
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
