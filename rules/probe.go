package rules

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"unicode"
)

// probe looks a name up without listing its folder.
func (t *Tree) probe(name string) entryKind {
	for file := range t.options.Overlay {
		if file == name {
			return regular
		} else if strings.HasPrefix(file, name+"/") {
			return directory
		}
	}
	info, err := fs.Stat(t.options.FS, name)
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

// isMisspelt reports a name that only a file system which ignores letter case would find.
func (t *Tree) isMisspelt(name string) bool {
	dir, base := path.Dir(name), path.Base(name)
	other := strings.Map(unicode.SimpleFold, base)
	_, err := fs.Stat(t.options.FS, path.Join(dir, other))
	if err != nil || other == base || t.options.Base.folder(dir).entries[base] != absent {
		return false
	}
	return t.options.Base.foldedNames.get(dir, func(string) map[string]bool {
		names := map[string]bool{}
		for entry := range t.options.Base.folder(dir).entries {
			names[strings.ToLower(entry)] = true
		}
		return names
	})[strings.ToLower(base)]
}
