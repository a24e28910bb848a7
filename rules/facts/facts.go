// Package facts turns the bytes of a file into an [api.Document], and cuts a text into [Blocks], [Pieces] and [Passages].
// It does no I/O, so it leaves every link unbroken: package rules resolves them.
//
// To add a fact of Markdown:
//
//  1. Give [api.Document] a field with json, expr and doc tags, and add its name to [api.FactNames]. On a list of
//     [api.Span], a more tag names the fields that are set besides text, line and column.
//  2. Append to that field where the walker meets the node: markdown.go handles blocks, and inline.go inlines. Make a
//     span with w.src.span from source offsets, w.src.verbatim if the text is not prose, or w.spanOf within a phrase.
//  3. In builder.go, give a costly fact a flag in wanted and set it in wantedOf, so that it is computed only on request.
//     List the fact in skimmable if it does not need the text of every paragraph.
//  4. If formats other than Markdown have the fact too, say so in [Has].
//  5. Add it by hand to guests/rust/src/document.rs, to docs/facts.md, and in four places to
//     guests/assemblyscript/document.ts. A test in guests names each place that lacks it.
//
// An element of a type other than [api.Span] also needs a case in identify (rules/internal/exprrule/place.go) and in
// scoper.add (rules/internal/textrule/page.go). A test fails until it has both.
package facts

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/dataformat"
)

// Parse computes at least the named facts of a file; pass [api.FactNames] for
// all. An error means that the file is not text or is past a limit. Data or
// front matter that does not parse is no error: see [api.Document.Syntax].
func Parse(name string, data []byte, facts []string) (*api.Document, error) {
	return Flavor{}.Parse(name, data, facts)
}

// A Flavor is how a site's generator reads Markdown. The zero value reads it as GitHub does.
type Flavor struct {
	// Slug returns the anchor for a heading's text, and Separator comes before the number of a repeated one.
	Slug      func(text string) string
	Separator string
	// SlugName is the same for two flavors only if their Slug is.
	SlugName string
	// TagsEndHTML says that an HTML block ends at its closing tag, so that a fence may open on the next line.
	TagsEndHTML bool
	// NoTemplates says that no generator expands {{ }} and its like, so a reader sees them as text.
	NoTemplates bool
	// Decode, if it is not nil, stands in for the function [Decode].
	Decode func(data []byte) (string, error)
}

// Parse is like the function [Parse], for a page of such a site.
func (f Flavor) Parse(name string, data []byte, facts []string) (*api.Document, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	if f.Decode == nil {
		f.Decode = Decode
	}
	raw, err := f.Decode(data)
	if err != nil {
		return nil, err
	}
	b := newBuilder(name, UnixLines(raw), facts)
	b.flavor, b.doc.Raw = f, raw
	doc, text := b.doc, b.src.text
	var mistake *dataformat.Mistake
	switch doc.Format {
	case "markdown", "mdx":
		if err := b.readMarkdown(b.readFrontMatter()); err != nil {
			return nil, err
		}
	case "text":
		b.readText()
		if format := dataformat.RowFormat(name); format != "" && slices.Contains(facts, "data") {
			var table dataformat.Table
			table, mistake = dataformat.ReadTable(format, text)
			doc.Data = table.Values()
		}
	default:
		if doc.Data, mistake = dataformat.Parse(doc.Format, text); mistake == nil {
			b.readStrings()
		}
	}
	if mistake != nil {
		b.syntaxError(mistake.Offset, mistake.Message, mistake.Suggestion)
	}
	if slices.Contains(facts, "sha256") {
		doc.SHA256 = fmt.Sprintf("%x", sha256.Sum256(data))
	}
	b.finish()
	return doc, nil
}

// Places returns where the values of a data file stand, or nil if that is not known. The text must have Unix line ends.
func Places(name, text string) *dataformat.Place {
	return dataformat.Locate(cmp.Or(dataformat.RowFormat(name), Format(name)), text)
}
