package rules

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"unicode"
)

// Probe makes the tree look a name up without listing its folder, so that each of
// many short-lived trees costs the same however large the folders are. Where the file
// system ignores letter case, an older tree of the same files says how a name is spelt.
// Unless the tree is watched, it also takes a site's addresses and backlinks from that older tree.
// Call it before any other method.
func (t *Tree) Probe(older *Tree) *Tree {
	t.older = older
	return t
}

func (t *Tree) probe(name string) entryKind {
	for file := range t.overlay {
		if file == name {
			return regular
		} else if strings.HasPrefix(file, name+"/") {
			return directory
		}
	}
	info, err := fs.Stat(t.fsys, name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrInvalid), err == nil && t.isMisspelt(name):
		return absent
	case err == nil && info.Mode().IsRegular():
		return regular
	case err == nil && info.IsDir():
		return directory
	}
	return beyond
}

func (t *Tree) isMisspelt(name string) bool {
	dir, base := path.Dir(name), path.Base(name)
	other := strings.Map(unicode.SimpleFold, base)
	if _, err := fs.Stat(t.fsys, path.Join(dir, other)); err != nil || other == base || t.older.folder(dir).entries[base] != absent {
		return false
	}
	return t.older.foldedNames.get(dir, func(string) map[string]bool {
		names := map[string]bool{}
		for entry := range t.older.folder(dir).entries {
			names[strings.ToLower(entry)] = true
		}
		return names
	})[strings.ToLower(base)]
}
