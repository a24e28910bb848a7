// Package facts turns the bytes of a file into an [api.Document].
// It does no I/O, so it leaves every link unbroken: package rules resolves them.
package facts

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/dataformat"
)

// MaxSize is the size in bytes of the largest file that [Parse] reads.
const MaxSize = 8 << 20

const (
	maxDepth      = 200     // This counts nested blocks or inlines.
	maxTableCells = 250_000 // This limit is for each file.
)

// ErrTooLarge refuses a file of more than [MaxSize] bytes.
var ErrTooLarge error = sizeError(MaxSize)

type sizeError int

func (e sizeError) Error() string {
	return fmt.Sprintf("the file is larger than the limit of %d MiB; split it or exclude it", e>>20)
}

func (sizeError) Is(target error) bool { return target == ErrTooLarge }

// SizeLimit returns the most bytes that a file of this name may have, and the error for more, which matches [ErrTooLarge].
// A source that is converted may be mostly pictures.
func SizeLimit(name string) (int64, error) {
	if IsConverted(name) {
		return 8 * MaxSize, sizeError(8 * MaxSize)
	}
	return MaxSize, ErrTooLarge
}

// Format names the format of a file, going by its extension.
func Format(name string) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdown", ".mkd":
		return "markdown"
	case ".mdx":
		return "mdx"
	case ".json":
		return "json"
	case ".yaml", ".yml":
		return "yaml"
	case ".toml":
		return "toml"
	}
	return "text"
}

// IsMarkdown reports whether a file's format is Markdown or MDX.
func IsMarkdown(name string) bool {
	format := Format(name)
	return format == "markdown" || format == "mdx"
}

// Has reports whether the format of a file has a fact. One that it lacks is always empty.
func Has(name, fact string) bool {
	switch fact {
	case "path", "format", "sha256", "raw", "lines", "text", "words", "paragraphs", "sentences", "placeholders", "prose":
		return true
	case "data":
		return !IsMarkdown(name) && (Format(name) != "text" || dataformat.RowFormat(name) != "")
	}
	return IsMarkdown(name)
}

// Parse computes at least the named facts of a file; pass [api.FactNames] for
// all. An error means that the file is not text or is past a limit. Data or
// front matter that does not parse is no error: see [api.Document.Syntax].
func Parse(name string, data []byte, facts []string) (*api.Document, error) {
	return Flavor{}.Parse(name, data, facts)
}

// A Flavor is how a site's generator reads Markdown, where that is not as GitHub does. The zero value is GitHub's.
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
	doc := emptyDocument(name, raw)
	if slices.Contains(facts, "sha256") {
		sum := sha256.Sum256(data)
		doc.SHA256 = hex.EncodeToString(sum[:])
	}
	src := &source{text: UnixLines(raw)}
	b := newBuilder(doc, src, facts)
	b.flavor = f
	switch doc.Format {
	case "markdown", "mdx":
		err = b.readMarkdown(b.readFrontMatter())
	case "text":
		b.readText()
		if format := dataformat.RowFormat(name); format != "" && slices.Contains(facts, "data") {
			table, mistake := dataformat.ReadTable(format, src.text)
			doc.Data, doc.Syntax = table.Values(), src.findingOf(mistake, 0)
		}
	default:
		doc.Data, doc.Syntax = parseData(doc.Format, src, 0, len(src.text))
		b.readStrings()
	}
	if err != nil {
		return nil, err
	}
	if doc.Syntax != nil {
		doc.Syntax.Path = name
	}
	if slices.Contains(facts, "lines") {
		doc.Lines = src.lines()
	}
	b.finish()
	return doc, nil
}

// parseData reads src.text[start:end] as JSON, YAML or TOML.
func parseData(format string, src *source, start, end int) (any, *api.Finding) {
	value, mistake := dataformat.Parse(format, src.text[start:end])
	return value, src.findingOf(mistake, start)
}

// findingOf places a mistake in the part of the source that begins at start. It returns nil for none.
func (s *source) findingOf(mistake *dataformat.Mistake, start int) *api.Finding {
	if mistake == nil {
		return nil
	}
	line, column := s.position(start + mistake.Offset)
	return &api.Finding{Line: line, Column: column, Message: mistake.Message, Suggestion: mistake.Suggestion}
}

// Places returns where the values of a data file stand, or nil if that is not known. The text must have Unix line ends.
func Places(name, text string) *dataformat.Place {
	return dataformat.Locate(cmp.Or(dataformat.RowFormat(name), Format(name)), text)
}

// emptyDocument has no nil list, so that JSON shows [] and never null.
func emptyDocument(name, raw string) *api.Document {
	none := []api.Span{}
	return &api.Document{
		Path: name, Format: Format(name), Raw: raw, Meta: map[string]any{},
		Headings: []api.Heading{}, Sections: []api.Section{}, Links: []api.Link{}, Images: []api.Image{},
		CodeBlocks: []api.CodeBlock{}, Tables: []api.Table{}, Tasks: []api.Task{}, Anchors: []string{},
		Cells: []api.Cell{}, Emphasis: []api.Emphasis{}, HTML: []api.Tag{}, UndefinedReferences: none,
		Paragraphs: none, Sentences: none, ListItems: none, Lines: none, Placeholders: none, CodeSpans: none, Prose: none,
	}
}

// IsProse reports whether a file's name is that of Markdown, MDX or plain text.
func IsProse(name string) bool { return IsMarkdown(name) || strings.EqualFold(path.Ext(name), ".txt") }
