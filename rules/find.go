package rules

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sluice.example/sluice/rules/facts"
)

// Find lists the documents that paths stand for, sorted. A file stands for
// itself, and a folder for the Markdown and MDX files below it, less what
// .gitignore and dot-folders hide. A path that is not there is an error.
func (t *Tree) Find(paths ...string) ([]string, error) {
	var found []string
	for _, name := range paths {
		name = cleanGlob(name)
		switch t.kind(name) {
		case absent:
			return nil, t.missing(name)
		case directory:
			files, err := t.walk(name, facts.IsMarkdown)
			if err != nil {
				return nil, err
			}
			t.saw(globQuestion, name, func() string { return globAnswer(files) })
			found = append(found, files...)
		default:
			found = append(found, name)
		}
	}
	return sortedSet(found), nil
}

// Glob lists the files of any kind that match, sorted. A plain path is read as
// by [Tree.Find]. A glob reaches into a hidden folder only by naming it first.
func (t *Tree) Glob(globs ...string) ([]string, error) {
	var found []string
	for _, glob := range globs {
		glob = cleanGlob(glob)
		base, _ := doublestar.SplitPattern(glob)
		var files []string
		var err error
		if t.lookUp(glob) != absent {
			files, err = t.Find(glob)
		} else if t.lookUp(base) == directory && (t.options.Base == nil || hasWildcards(glob)) {
			files, err = t.walk(base, func(name string) bool { return matchGlob(glob, name) })
		}
		if err != nil {
			return nil, err
		}
		t.saw(globQuestion, glob, func() string { return globAnswer(files) })
		found = append(found, files...)
	}
	return sortedSet(found), nil
}

// sortedSet sorts names in place, and drops repeats.
func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// matchGlob lets *.md match README.MD, and lets brackets stand for themselves, as they do in pages/[lang]/*.md.
func matchGlob(glob, name string) bool {
	if strings.Contains(glob, "[") && strings.Contains(name, "[") && matchPattern(strings.ReplaceAll(glob, "[", `\[`), name) {
		return true
	}
	return matchPattern(glob, name)
}

func matchPattern(glob, name string) bool {
	extension := path.Ext(name)
	lower := strings.ToLower(extension)
	return doublestar.MatchUnvalidated(glob, name) ||
		lower != extension && doublestar.MatchUnvalidated(glob, strings.TrimSuffix(name, extension)+lower)
}

// Covers reports whether any glob matches name or a folder above it.
func Covers(globs []string, name string) bool {
	for _, glob := range globs {
		glob = cleanGlob(glob)
		for above := name; ; above = path.Dir(above) {
			if glob == above || above != "." && matchGlob(glob, above) {
				return true
			}
			if above == "." || outside(above) {
				break
			}
		}
	}
	return false
}

// findRevealed lists the files that a model has written, and those that match its outputs.
// A glob of the outputs does not reach into a hidden folder below its fixed part.
func (t *Tree) findRevealed() []string {
	names := slices.Clone(t.options.Outputs)
	if t.options.Written != nil {
		names = append(names, t.options.Written()...)
	}
	for _, glob := range t.options.Outputs {
		base, _ := doublestar.SplitPattern(glob)
		if t.lookUp(glob) == absent && t.lookUp(base) == directory && hasWildcards(glob) {
			matches := func(name string) bool { return matchGlob(glob, name) }
			files, _ := t.visit(base, matches, true) // The walk that asked reports a folder's error.
			names = append(names, files...)
		}
	}
	return names
}

func hasWildcards(glob string) bool { return strings.ContainsAny(glob, "*?[{") }

// walk lists the files below root that are to be kept, and are revealed or not hidden.
func (t *Tree) walk(root string, keep func(string) bool) ([]string, error) {
	files, err := t.visit(root, keep, false)
	if err != nil || len(t.revealed()) == 0 {
		return files, err
	}
	slices.Sort(files)
	listed := len(files)
	for _, name := range t.revealed() {
		if !within(root, name) || !keep(name) {
			continue
		}
		if _, found := slices.BinarySearch(files[:listed], name); !found && t.lookUp(name) == regular {
			files = append(files, name)
		}
	}
	return sortedSet(files), nil
}

// visit lists the files below a folder. It passes over hidden folders, and over hidden files unless it is to list all.
func (t *Tree) visit(dir string, keep func(string) bool, all bool) (files []string, _ error) {
	f, git := t.folder(dir), t.ignoresIn(dir)
	if f.err != nil {
		return nil, fmt.Errorf("cannot list a folder: %w", f.err)
	}
	isHidden := func(name string, isFolder bool) bool {
		return git.hides(name, isFolder) || Covers(t.options.Exclude, name)
	}
	for _, base := range slices.Sorted(maps.Keys(f.entries)) {
		switch name, isFolder := path.Join(dir, base), f.entries[base] == directory; {
		case f.linked[base] && (isFolder || f.entries[base] == beyond && path.Ext(base) == ""):
			if base[0] != '.' && !isHidden(name, true) {
				t.unfollowed.Store(name, true)
			}
		case isFolder && base[0] == '.', !isFolder && !keep(name), (isFolder || !all) && isHidden(name, isFolder):
		case isFolder:
			below, err := t.visit(name, keep, all)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		case !strings.HasPrefix(base, "._"): // On macOS, a file's metadata is kept under this name.
			files = append(files, name)
		}
	}
	return files, nil
}

// Unfollowed lists the linked folders that folders and globs have left out so far.
func (t *Tree) Unfollowed() (names []string) {
	for name := range t.unfollowed.Range {
		names = append(names, fmt.Sprint(name))
	}
	return sortedSet(names)
}

// Reads reports whether the rule, in a stage's gate, would read this output.
func (r *Rule) Reads(output string) bool {
	return (len(r.Files) == 0 || Covers(r.Files, output)) && !Covers(r.Exclude, output)
}
