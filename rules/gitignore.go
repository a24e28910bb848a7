package rules

import (
	"bytes"
	"path"
	"slices"
	"sync"

	"github.com/git-pkgs/gitignore"

	"sluice.example/sluice/rules/facts"
)

// ignores says what git ignores in one folder: by git's own list, or where that is nil by the .gitignore files down to the folder.
type ignores struct {
	byGit   map[string]bool
	files   []ignoreFile
	matcher func() *gitignore.Matcher
}

type ignoreFile struct{ dir, text string }

func (t *Tree) ignoresIn(dir string) ignores {
	return t.ignores.get(dir, func(string) (in ignores) {
		if dir != "." {
			in = t.ignoresIn(path.Dir(dir))
		} else if t.options.Ignored != nil {
			in.byGit = t.options.Ignored()
		}
		// Git says nothing of what lies in a folder that it ignores, or in another repository.
		if dir != "." && in.hides(dir, true) {
			in.byGit = nil
			// The folder was asked for by name, so no pattern hides it or the way to it. Its contents are still matched.
			for above := dir; above != "."; above = path.Dir(above) {
				in.add(path.Dir(above), "!/*/")
			}
		} else if dir != "." && in.byGit != nil && t.lookUp(dir+"/.git") != absent {
			in = ignores{}
		}
		if data, err := t.read(new(bytes.Buffer), path.Join(dir, ".gitignore")); err == nil {
			text, _ := facts.Decode(data)
			in.add(dir, text)
		}
		return in
	})
}

// add gives the patterns of a folder the last word. They are parsed only if they are needed.
func (in *ignores) add(dir, text string) {
	if dir == "." { // The matcher knows the root as "".
		dir = ""
	}
	files := append(slices.Clip(in.files), ignoreFile{dir, text})
	in.files, in.matcher = files, sync.OnceValue(func() *gitignore.Matcher {
		matcher := gitignore.New("")
		for _, file := range files {
			matcher.AddPatterns([]byte(file.text), file.dir)
		}
		return matcher
	})
}

func (in *ignores) hides(name string, isFolder bool) bool {
	if in.byGit != nil {
		return in.byGit[name]
	}
	return in.matcher != nil && in.matcher().MatchPath(name, isFolder)
}
