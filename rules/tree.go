package rules

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/internal/site"
)

// A Tree is a workspace as it stands: it reads each folder and document at
// most once, so make a new one after files change. It is safe for concurrent use.
type Tree struct {
	fsys    fs.FS
	links   linkResolver
	overlay map[string][]byte
	// changed holds other text for files that are there.
	changed map[string][]byte
	// supplied and convert may be nil.
	supplied func(name string) ([]byte, bool)
	convert  Converter

	folders   memo[folder]
	pages     memo[*page]
	documents memo[parsed]
	sources   memo[parsed]
	seen      *sync.Map              // Seen is nil unless the tree is watched.
	older     *Tree                  // Older is nil unless the tree probes.
	private   func(name string) bool // Private is nil unless the tree withholds files.
	revealed  func() []string        // Revealed is nil unless the tree reveals files.
	outputs   []string               // Outputs are the globs of the files that a model writes.

	store Store // Store is nil unless the tree recalls results.

	encodings Encodings
	excluded  []string
	ignored   func() map[string]bool // Ignored is nil unless git is to be asked.

	// unfollowed has the linked folders that a walk has passed over.
	unfollowed sync.Map

	privacy     memo[bool]
	foldedNames memo[map[string]bool]
	pagesByStem memo[map[string][]string]
	forms       memo[forms]
	added       memo[addedAnchors]
	linkers     memo[linkers]

	// These have the site of a folder's pages, the sites near a folder, and the site whose top a folder is.
	siteByFolder  memo[*site.Site]
	sitesByFolder memo[[]*site.Site]
	siteByTop     memo[*site.Site]
}

// NewTree returns the tree of fsys. Use an [os.Root] to keep symbolic links from leaving it.
func NewTree(fsys fs.FS, links Links) *Tree {
	t := &Tree{fsys: fsys, overlay: map[string][]byte{}}
	t.links = newLinkResolver(t, links)
	return t
}

// Put makes a file hold data, in this tree only. Call it before any other method.
func (t *Tree) Put(name string, data []byte) { t.overlay[name] = data }

// Change makes files that are there hold other data, in this tree only, at no cost for each. The tree does not copy the map. Call it before any other method.
func (t *Tree) Change(files map[string][]byte) { t.changed = files }

// DecodeAs names the encodings of the files that are not UTF-8. Call it before any other method.
func (t *Tree) DecodeAs(encodings Encodings) *Tree {
	t.encodings = encodings
	return t
}

// Encodings returns those that [Tree.DecodeAs] named.
func (t *Tree) Encodings() Encodings { return t.encodings }

// Decode returns the text of a file's bytes.
func (t *Tree) Decode(name string, data []byte) (string, error) {
	return t.encodings.Of(name).Decode(data)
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
	if data, ok := t.overlay[name]; ok {
		return data, nil
	}
	if data, ok := t.changed[name]; ok {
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
	file, err := t.fsys.Open(name)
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

type parsed struct {
	doc *api.Document
	err error
}

// Document returns every fact of a file that is not private, and keeps it for the next caller.
func (t *Tree) Document(name string) (*api.Document, error) {
	if err := t.admit(cleanGlob(name)); err != nil {
		return nil, err
	}
	return t.document(name)
}

func (t *Tree) document(name string) (*api.Document, error) {
	p := t.documents.get(cleanGlob(name), func(name string) parsed {
		doc, err := t.load(name, api.FactNames())
		return parsed{doc, err}
	})
	return p.doc, p.err
}

// Exists reports whether a file or folder is in the tree.
func (t *Tree) Exists(name string) bool {
	kind := t.kind(cleanGlob(name))
	return kind == regular || kind == directory
}

// Load returns the named facts of a file that is not private, with its links resolved. The tree keeps only the anchors.
func (t *Tree) Load(name string, wanted []string) (*api.Document, error) {
	if err := t.admit(name); err != nil {
		return nil, err
	}
	return t.load(name, wanted)
}

func (t *Tree) load(name string, wanted []string) (*api.Document, error) {
	p := t.page(name)
	p.mu.Lock()
	early := p.early
	if early.doc == nil || !slices.Equal(p.expected, wanted) {
		early = t.parse(p, name, wanted)
	}
	p.early, p.expected = parsed{}, nil
	p.mu.Unlock()
	if early.err == nil {
		t.links.resolveAll(early.doc)
	}
	return early.doc, early.err
}

// A page is what links need to know of a document.
type page struct {
	mu      sync.Mutex
	parsed  bool
	anchors []string // The anchors are in lower case, and sorted.
	unknown bool     // Unknown says that the page could not be read.
	version string   // Version is empty until a record has been compared with the page.

	// A link may need a page before its turn to be checked. It is then parsed
	// with the facts expected of it, and waits in early, so that it is parsed once.
	expected []string
	early    parsed
}

func (t *Tree) page(name string) *page {
	return t.pages.get(name, func(string) *page { return &page{} })
}

// expect says that name is about to be loaded with these facts.
func (t *Tree) expect(name string, wanted []string) {
	p := t.page(name)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.expected, p.early = wanted, parsed{}
}

// A document keeps none of the bytes that it was parsed from.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// parse is called with p.mu held.
func (t *Tree) parse(p *page, name string, wanted []string) parsed {
	var doc *api.Document
	buffer, _ := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	data, err := t.readInto(buffer, name)
	if err == nil {
		doc, err = t.flavorOf(name).Parse(name, data, wanted)
	}
	if !p.parsed && err == nil {
		p.anchors = sortedAnchors(doc)
	}
	if !p.parsed {
		p.parsed, p.unknown = true, err != nil
	}
	return parsed{doc, err}
}

func sortedAnchors(doc *api.Document) []string {
	anchors := make([]string, len(doc.Anchors))
	for i, anchor := range doc.Anchors {
		anchors[i] = strings.ToLower(anchor)
	}
	slices.Sort(anchors)
	return anchors
}

// parseAgain returns a page's headings and anchors, as its site has them.
func (t *Tree) parseAgain(name string) (*api.Document, error) {
	data, err := t.readInto(new(bytes.Buffer), name)
	if err != nil {
		return nil, err
	}
	return t.flavorOf(name).Parse(name, data, nil)
}

func (t *Tree) flavorOf(name string) (flavor facts.Flavor) {
	if facts.IsMarkdown(name) {
		if s := t.siteOf(name); s != nil {
			flavor = s.Flavor
		} else {
			flavor.NoTemplates = Covers(t.outputs, name)
		}
	}
	flavor.Decode = func(data []byte) (string, error) { return t.Decode(name, data) }
	return flavor
}

// anchors returns those of a document, or false if it cannot be read.
func (t *Tree) anchors(name string) ([]string, bool) {
	p := t.page(name)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.parsed && t.recall(p, name) == nil {
		if early := t.parse(p, name, p.expected); p.expected != nil {
			p.early = early
		}
	}
	return p.anchors, !p.unknown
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
