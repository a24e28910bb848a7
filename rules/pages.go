package rules

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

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
	doc, err := t.parseFile(name, wanted)
	if !p.parsed {
		if p.parsed, p.unknown = true, err != nil; err == nil {
			p.anchors = sortedAnchors(doc.Anchors)
		}
	}
	return parsed{doc, err}
}

// parseFile reads a file as its site does, and leaves its links unresolved.
func (t *Tree) parseFile(name string, wanted []string) (*api.Document, error) {
	buffer, _ := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	data, err := t.readInto(buffer, name)
	if err != nil {
		return nil, err
	}
	return t.flavorOf(name).Parse(name, data, wanted)
}

// sortedAnchors returns some anchors in lower case, and sorted.
func sortedAnchors(written []string) []string {
	anchors := make([]string, len(written))
	for i, anchor := range written {
		anchors[i] = strings.ToLower(anchor)
	}
	slices.Sort(anchors)
	return anchors
}

func (t *Tree) flavorOf(name string) (flavor facts.Flavor) {
	if facts.IsMarkdown(name) {
		if s := t.links.siteOf(name); s != nil {
			flavor = s.Flavor
		} else {
			flavor.NoTemplates = Covers(t.options.Outputs, name)
		}
	}
	flavor.Decode = func(data []byte) (string, error) { return t.Decode(name, data) }
	return flavor
}

// anchors returns a document's anchors, or false if it cannot be read.
func (t *Tree) anchors(name string) ([]string, bool) {
	p := t.page(name)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.parsed && t.recall(p, name).Version == "" {
		if early := t.parse(p, name, p.expected); p.expected != nil {
			p.early = early
		}
	}
	return p.anchors, !p.unknown
}
