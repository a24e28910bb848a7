package rules

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"strings"
	"sync"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// TreeOptions say which files a [Tree] has, and how it reads them. Only FS is required.
type TreeOptions struct {
	// FS is the workspace. Use an [os.Root] to keep symbolic links from leaving it.
	FS        fs.FS
	Links     Links
	Encodings Encodings
	// Private reports the files whose text the tree keeps to itself. Reading one gives [ErrPrivate], no hint names it,
	// and no module or model is given it. An expression or a command still judges it, with no text in its findings.
	// MayBeLinked is false if the tree knows that no symbolic link leads to the file.
	Private func(name string, mayBeLinked bool) bool

	// Overlay adds files, or replaces them, in this tree only.
	Overlay map[string][]byte
	// Edited has other bytes for files that are there. Unlike an overlay, it costs nothing however many it has.
	Edited map[string][]byte
	// Supplied returns the files that are in no folder, such as standard input. No glob matches them.
	Supplied func(name string) (data []byte, ok bool)
	// Convert reads sources such as a PDF. Without it, each is read as plain text.
	Convert Converter

	// Exclude has globs of the files that folders and globs leave out.
	Exclude []string
	// Ignored returns what git ignores, or nil if git cannot say, when the tree reads .gitignore files itself.
	Ignored func() map[string]bool
	// Outputs are globs of the files that a model writes, and Written lists those that it has written. Folders and globs
	// take them in even where they are excluded or ignored. Outside a site, an output's template tags are plain text.
	Outputs []string
	Written func() []string

	// Base is a long-lived tree of the same files, whose folder listings this one uses in place of making its own.
	// Many short-lived trees then cost the same however large the folders are.
	// Unless this tree is watched, it also takes a site's addresses and the backlinks from Base.
	Base *Tree
	// Watch makes the tree remember what it is asked, for [Tree.Seen].
	Watch bool
	// Store keeps results between checks. One is reused only if all that went into it is the same.
	Store Store
}

// A Tree is a workspace as it stands: it reads each folder and document at
// most once, so make a new one after files change. It is safe for concurrent use.
type Tree struct {
	options TreeOptions
	links   *linkResolver

	// Each of these does its work once, when it is first needed.
	revealed    func() []string
	backlinks   func() (map[string][]api.Backlink, error)
	pagesByStem func() map[string][]string

	folders     memo[folder]
	foldedNames memo[map[string]bool]
	ignores     memo[ignores]
	privacy     memo[bool]
	pages       memo[*page]
	documents   memo[parsed]
	sources     memo[parsed]

	// seen has the answers that a watched tree has given, and unfollowed the linked folders that a walk has passed over.
	seen, unfollowed sync.Map
}

// NewTree returns the tree of fsys. Use an [os.Root] to keep symbolic links from leaving it.
func NewTree(fsys fs.FS, links Links) *Tree { return TreeOptions{FS: fsys, Links: links}.NewTree() }

// NewTree returns a tree with these options.
func (o TreeOptions) NewTree() *Tree {
	t := &Tree{options: o}
	t.links, t.revealed = newLinkResolver(t, o.Links), sync.OnceValue(t.findRevealed)
	t.backlinks, t.pagesByStem = sync.OnceValues(t.findBacklinks), sync.OnceValue(t.findPages)
	return t
}

// With returns the options with one more file in the overlay.
func (o TreeOptions) With(name string, data []byte) TreeOptions {
	overlay := map[string][]byte{}
	maps.Copy(overlay, o.Overlay)
	overlay[name], o.Overlay = data, overlay
	return o
}

// Options returns the options that the tree was made with.
func (t *Tree) Options() TreeOptions { return t.options }

// Decode returns the text of a file's bytes.
func (t *Tree) Decode(name string, data []byte) (string, error) {
	return t.options.Encodings.Of(name).Decode(data)
}

// A memo computes each key's value once.
type memo[V any] struct{ values sync.Map }

func (m *memo[V]) get(key string, compute func(string) V) V {
	once, ok := m.values.Load(key)
	if !ok {
		once, _ = m.values.LoadOrStore(key, sync.OnceValue(func() V { return compute(key) }))
	}
	value, _ := once.(func() V)
	return value()
}

// ReadFile returns a file's bytes, unless it is private, past the size limit or no regular file.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	if err := t.admit(name); err != nil {
		return nil, err
	}
	return t.readInto(new(bytes.Buffer), name)
}

func (t *Tree) readInto(buffer *bytes.Buffer, name string) ([]byte, error) {
	data, err := t.read(buffer, name)
	t.saw(fileQuestion, name, func() string { return t.fileAnswer(name, data, err) })
	return data, err
}

func (t *Tree) read(buffer *bytes.Buffer, name string) ([]byte, error) {
	if data, ok := t.options.Overlay[name]; ok {
		return data, nil
	}
	if data, ok := t.options.Edited[name]; ok {
		return data, nil
	}
	if data, ok := t.supply(name); ok {
		return data, nil
	}
	switch t.lookUp(name) {
	case absent:
		return nil, fs.ErrNotExist
	case directory:
		return nil, errors.New("it is a folder, not a file")
	case beyond:
		return nil, errors.New("it is not a regular file inside the workspace; copy it in, or exclude it")
	case regular:
	}
	file, err := t.options.FS.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	limit, tooLarge := facts.SizeLimit(name)
	if info.Size() > limit {
		return nil, tooLarge
	}
	buffer.Reset()
	buffer.Grow(int(info.Size()) + bytes.MinRead)
	_, err = buffer.ReadFrom(io.LimitReader(file, limit+1))
	return buffer.Bytes(), err
}

// cleanGlob also takes the backslashes of a Windows path.
func cleanGlob(glob string) string { return path.Clean(strings.ReplaceAll(glob, `\`, "/")) }

func outside(name string) bool {
	return name == ".." || strings.HasPrefix(name, "../") || strings.HasPrefix(name, "/")
}

// missing is the error for a path that is not in the tree.
func (t *Tree) missing(name string) error {
	if near, ok := t.Nearest(name); ok {
		return fmt.Errorf("%s: %w; did you mean %q?", name, fs.ErrNotExist, near)
	}
	return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
}

// Exists reports whether a file or folder is in the tree.
func (t *Tree) Exists(name string) bool {
	kind := t.kind(cleanGlob(name))
	return kind == regular || kind == directory
}
