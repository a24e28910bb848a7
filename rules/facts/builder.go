package facts

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/internal/prose"
	"sluice.example/sluice/rules/wording"
)

// wanted says which costly facts to compute.
type wanted struct {
	text, words, sections, links, images, codeBlocks, tables, tasks, cells, emphasis, html, lines bool
	paragraphs, sentences, listItems, placeholders, codeSpans, prose, meta, references            bool

	// allText is set when any fact needs the text of every paragraph.
	allText bool
	// These are set by [Pieces].
	pieces, rough bool
}

// skimmable lists the facts that do not need the text of every paragraph.
var skimmable = strings.Fields("path format sha256 raw lines meta data headings links images code_blocks anchors html")

func wantedOf(facts []string) wanted {
	has := func(name string) bool { return slices.Contains(facts, name) }
	return wanted{
		text: has("text") || has("sections"), words: has("words") || has("sections"), sections: has("sections"),
		links: has("links"), images: has("images"), codeBlocks: has("code_blocks"), tables: has("tables"), tasks: has("tasks"),
		cells: has("cells"), emphasis: has("emphasis"), html: has("html"), lines: has("lines"), paragraphs: has("paragraphs"),
		sentences: has("sentences"), listItems: has("list_items"), placeholders: has("placeholders"),
		codeSpans: has("code_spans"), prose: has("prose"), meta: has("meta"), references: has("undefined_references"),
		allText: slices.ContainsFunc(facts, func(name string) bool { return !slices.Contains(skimmable, name) }),
	}
}

// A builder gathers a document's facts from its blocks, in source order.
type builder struct {
	doc *api.Document
	// src has the source with Unix line ends. Every offset in this package counts in that text.
	src    *Cursor
	want   wanted
	flavor Flavor

	// phrase is the block being read, and is reused for the next.
	phrase phrase
	// gaps has the offsets in the phrase's source at which a reader sees a new block, or text that the source lacks.
	gaps    []int
	text    strings.Builder
	outline outline
	// These count the lists and quotes around the block being read.
	lists, quotes int
	searchable    *prose.Builder // It is nil unless the prose is wanted.
	pieces        []Piece
}

// emptyDocument has no fact that is a nil list, so that JSON shows [] and never null.
var emptyDocument = sync.OnceValue(func() (doc api.Document) {
	for field, value := range reflect.ValueOf(&doc).Elem().Fields() {
		if value.Kind() == reflect.Slice && field.Tag.Get("json") != "-" {
			value.Set(reflect.MakeSlice(field.Type, 0, 0))
		}
	}
	return doc
})

func newBuilder(name, text string, facts []string) *builder {
	doc := emptyDocument()
	doc.Path, doc.Format, doc.Meta = name, Format(name), map[string]any{}
	b := &builder{doc: &doc, src: NewCursor(text), want: wantedOf(facts)}
	b.outline = outline{texts: map[string]bool{}, slugs: map[string]int{}, anchors: map[string]int{}}
	if b.want.prose {
		b.searchable = prose.NewBuilder(b.src.text)
	}
	return b
}

// syntaxError records that the data or front matter does not parse.
func (b *builder) syntaxError(offset int, message, suggestion string) {
	line, column := b.src.Position(offset)
	b.doc.Syntax = &api.Finding{Path: b.doc.Path, Line: line, Column: column, Message: message, Suggestion: suggestion}
}

// addProse records the phrase just read, whatever kind of block held it.
func (b *builder) addProse() {
	p := &b.phrase
	if b.want.text || b.want.words {
		text := p.prose()
		if b.want.words {
			b.doc.Words += api.CountWords(text)
		}
		if b.want.text && text != "" {
			if b.text.Len() > 0 {
				b.text.WriteString("\n\n")
			}
			b.text.WriteString(text)
		}
	}
	b.addSearchable(p)
}

// spanOf places shown[start:end] of a phrase.
func (b *builder) spanOf(p *phrase, start, end int) api.Span {
	return b.src.span(string(p.shown[start:end]), p.offset(start, b.src.text), p.endOffset(end, b.src.text))
}

// addSearchable records the facts through which rules look for a word.
func (b *builder) addSearchable(p *phrase) {
	if b.want.placeholders {
		for _, found := range findPlaceholders(p.masked(literalRun)) {
			span := b.spanOf(p, found[0], found[1])
			span.Verbatim = true
			b.doc.Placeholders = append(b.doc.Placeholders, span)
		}
	}
	if b.want.references {
		b.addUndefinedReferences(p)
	}
	if b.want.prose {
		p.addTo(b.searchable, b.gaps)
		for _, r := range p.runs {
			if text := b.src.text[r.from:r.to]; r.kind == proseRun && strings.TrimSpace(text) != "" {
				b.doc.Prose = append(b.doc.Prose, b.src.span(text, r.from, r.to))
			}
		}
	}
}

// addParagraph records the phrase just read as a paragraph that starts at offset.
func (b *builder) addParagraph(offset int) {
	b.addProse()
	p := &b.phrase
	if !b.want.paragraphs && !b.want.sentences {
		return
	}
	text := p.String()
	if text == "" {
		return
	}
	if b.want.paragraphs {
		b.doc.Paragraphs = append(b.doc.Paragraphs, b.nested(b.src.span(text, offset, p.endOffset(len(p.shown), b.src.text))))
	}
	if b.want.sentences {
		for start, end := range sentences(p.masked(literalRun, nameRun), false) {
			b.doc.Sentences = append(b.doc.Sentences, b.nested(b.spanOf(p, start, end)))
		}
	}
}

// nested adds to a span the lists and quotes that it is in.
func (b *builder) nested(span api.Span) api.Span {
	span.Depth, span.Quoted = b.lists, b.quotes > 0
	return span
}

// endPlainParagraph records the phrase just read, if it has anything, as a paragraph of a file that has no markup.
func (b *builder) endPlainParagraph() {
	if runs := b.phrase.runs; len(runs) > 0 {
		b.addParagraph(runs[0].from)
		b.cutParagraph(runs[0].from, runs[len(runs)-1].to, -1)
	}
	b.phrase.reset()
}

// readText reads plain text, whose paragraphs lie between blank lines.
func (b *builder) readText() {
	if !b.want.allText {
		return
	}
	text, p := b.src.text, &b.phrase
	for at := 0; at < len(text); {
		next := wording.LineEnd(text, at)
		if line := strings.TrimSpace(text[at:next]); line == "" {
			b.endPlainParagraph()
		} else {
			from := at + strings.Index(text[at:next], line)
			p.add(proseRun, line, from, from+len(line))
			p.lineBreak()
		}
		at = next
	}
	b.endPlainParagraph()
}

// readStrings reads each string of a data file as a paragraph. A word that the source has only with escapes is placed
// after the word before it.
func (b *builder) readStrings() {
	const near = 256 // The limit keeps the cost linear.
	if !b.want.allText {
		return
	}
	text, p := b.src.text, &b.phrase
	for at, value := range dataformat.Strings(b.doc.Format, text) {
		for word := range strings.FieldsSeq(value) {
			from := at
			if n := strings.Index(text[at:min(len(text), at+len(word)+near)], word); n >= 0 {
				from, at = at+n, at+n+len(word)
			}
			p.add(proseRun, word, from, at)
			p.lineBreak()
		}
		b.endPlainParagraph()
	}
}

func (b *builder) finish() {
	b.doc.Text = b.text.String()
	if b.want.prose {
		b.doc.Searchable = b.searchable.Text()
	}
	if b.want.lines {
		b.doc.Lines = make([]api.Span, 0, len(b.src.starts))
		for line := range strings.Lines(b.src.text) {
			span := api.Span{Text: strings.TrimSuffix(line, "\n"), Line: len(b.doc.Lines) + 1, Column: 1, Verbatim: true}
			b.doc.Lines = append(b.doc.Lines, span)
		}
	}
	if b.want.sections {
		b.doc.Sections = b.sections()
		b.doc.Blank = b.isBlank()
	}
}

func (b *builder) isBlank() bool {
	if !IsMarkdown(b.doc.Path) {
		return !isVisible([]byte(b.src.text))
	}
	frontMatter, _ := CutFrontMatter(b.src.text)
	hasTitle := slices.ContainsFunc(b.doc.Headings, func(h api.Heading) bool { return isVisible([]byte(h.Text)) })
	return b.outline.blocks == 0 && frontMatter == "" && !hasTitle
}
