package rules

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sluice.example/sluice/rules/wording"
)

type entryKind int

const (
	absent entryKind = iota
	regular
	directory
	beyond // It is a device, or a symbolic link out of the workspace.
)

// A folder is a directory's listing. Looking names up in it, not on disk,
// makes letter case count on every system, as it will on the web server.
type folder struct {
	entries map[string]entryKind
	linked  map[string]bool // Linked holds the entries that are symbolic links.
	err     error
}

func (t *Tree) folder(name string) folder { return t.folders.get(name, t.list) }

func (t *Tree) list(name string) folder {
	listing, err := fs.ReadDir(t.options.FS, name)
	f := folder{entries: make(map[string]entryKind, len(listing)), linked: map[string]bool{}}
	if !errors.Is(err, fs.ErrNotExist) {
		f.err = err
	}
	for _, entry := range listing {
		mode := entry.Type()
		if mode&fs.ModeSymlink != 0 {
			f.linked[entry.Name()] = true
			if target, err := fs.Stat(t.options.FS, path.Join(name, entry.Name())); err == nil {
				mode = target.Mode()
			} else if errors.Is(err, fs.ErrNotExist) {
				continue
			}
		}
		switch {
		case mode.IsRegular():
			f.entries[entry.Name()] = regular
		case mode.IsDir():
			f.entries[entry.Name()] = directory
		default:
			f.entries[entry.Name()] = beyond
		}
	}
	for file := range t.options.Overlay {
		for kind := regular; file != "."; file, kind = path.Dir(file), directory {
			if path.Dir(file) == name {
				f.entries[path.Base(file)] = kind
			}
		}
	}
	return f
}

// kind takes a clean path.
func (t *Tree) kind(name string) entryKind {
	kind := t.lookUp(name)
	t.saw(kindQuestion, name, kind.String)
	return kind
}

func (k entryKind) String() string { return [...]string{"absent", "file", "folder", "beyond"}[k] }

func (t *Tree) lookUp(name string) entryKind {
	if name == "." {
		return directory
	}
	if outside(name) {
		return beyond
	} else if _, ok := t.supply(name); ok {
		return regular
	}
	parent, base := ".", name
	if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
		parent, base = name[:slash], name[slash+1:]
	}
	switch t.lookUp(parent) {
	case directory:
		if t.options.Base != nil {
			return t.probe(name)
		}
		return t.folder(parent).entries[base]
	case beyond:
		return beyond
	default:
		return absent
	}
}

// spelling returns name as the tree has it: macOS may store é as e and an accent.
func (t *Tree) spelling(name string) string {
	if t.kind(name) != absent {
		return name
	}
	for _, form := range []norm.Form{norm.NFD, norm.NFC} {
		if other := form.String(name); other != name && t.kind(other) != absent {
			return other
		}
	}
	return name
}

// mostCompared is how many names a search for a near one compares.
const mostCompared = 2000

// Nearest returns the path in the tree that a missing one was probably meant to be. It is never a private one.
func (t *Tree) Nearest(name string) (string, bool) {
	found := "."
	for part := range strings.SplitSeq(name, "/") {
		if t.kind(found) != directory {
			return "", false
		}
		entries := t.folder(found).entries
		if entries[part] == absent {
			var ok bool
			if len(entries) > mostCompared {
				return "", false
			}
			part, ok = wording.Nearest(part, slices.Collect(maps.Keys(entries)))
			if !ok {
				return "", false
			}
		}
		found = path.Join(found, part)
	}
	if t.isPrivate(found) {
		return "", false
	}
	return found, true
}

// IsFolder reports whether a clean path is a folder of the tree.
func (t *Tree) IsFolder(name string) bool { return t.kind(name) == directory }

// isUnlinked reports whether the tree's listings show that a clean path is a file, with no symbolic link on the way to it.
func (t *Tree) isUnlinked(name string) bool {
	if t.options.Base != nil || t.lookUp(name) != regular {
		return false
	}
	for ; name != "."; name = path.Dir(name) {
		if t.folder(path.Dir(name)).linked[path.Base(name)] {
			return false
		}
	}
	return true
}
