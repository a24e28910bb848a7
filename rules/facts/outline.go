package facts

import (
	"strconv"
	"strings"
	"unicode"

	"sluice.example/sluice/rules/api"
)

// An outline tracks the headings of a document and what lies between them.
type outline struct {
	marks  []headingMark
	blocks int // Blocks counts the content blocks so far.
	texts  map[string]bool
	slugs  map[string]int // Slugs says how often each has been numbered.
}

// A headingMark holds the running totals just before and after a heading.
type headingMark struct{ before, after totals }

type totals struct{ text, words, blocks int }

func (b *builder) totals() totals {
	return totals{b.text.Len(), b.doc.Words, b.outline.blocks}
}

// addHeading records the phrase just read as a heading that starts at offset.
func (b *builder) addHeading(level, offset int) {
	o, doc := &b.outline, b.doc
	if o.texts == nil {
		o.texts, o.slugs = map[string]bool{}, map[string]int{}
	}
	id := cutHeadingID(&b.phrase)
	h := api.Heading{Level: level, Text: b.phrase.String(), Slug: id, Line: b.src.line(offset)}
	if id == "" {
		// GitHub keeps the space beside an image or a tag; other renderers drop it.
		h.Slug = o.unique(slug(string(b.phrase.shown)))
		if len(h.Text) < len(b.phrase.shown) {
			doc.Anchors = append(doc.Anchors, slug(h.Text))
		}
	}
	if n := len(doc.Headings); n > 0 {
		h.Jump = max(0, level-doc.Headings[n-1].Level)
	}
	h.Duplicate, o.texts[h.Text] = o.texts[h.Text], true
	doc.Headings = append(doc.Headings, h)
	doc.Anchors = append(doc.Anchors, h.Slug)

	before := b.totals()
	b.addProse()
	o.marks = append(o.marks, headingMark{before, b.totals()})
}

// cutHeadingID takes a closing {#id}, {: #id} or {#id .class} off a heading.
func cutHeadingID(p *phrase) string {
	if !strings.HasSuffix(p.String(), "}") {
		return ""
	}
	text := strings.TrimRight(p.masked(), " ")
	open := strings.LastIndexByte(text, '{')
	if open < 0 || !strings.HasSuffix(text, "}") {
		return ""
	}
	id := attributeID(text[open+1 : len(text)-1])
	if id != "" {
		p.truncate(open)
	}
	return id
}

func attributeID(attributes string) string {
	for field := range strings.FieldsSeq(strings.TrimPrefix(attributes, ":")) {
		if id, ok := strings.CutPrefix(field, "#"); ok {
			return id
		}
		if field[0] != '.' {
			break
		}
	}
	return ""
}

// slug is GitHub's anchor for a heading's text.
func slug(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', api.Unspaced(r), unicode.IsLetter(r), unicode.In(r, unicode.Nd, unicode.Pc, unicode.M, unicode.Nl, unicode.Other_Alphabetic):
			return unicode.ToLower(r)
		}
		return -1
	}, strings.ReplaceAll(text, "İ", "i\u0307")) // This is the one letter whose lower case is two characters.
}

func (o *outline) unique(base string) string {
	slug := base
	for {
		if _, taken := o.slugs[slug]; !taken {
			o.slugs[slug] = 0
			return slug
		}
		o.slugs[base]++
		slug = base + "-" + strconv.Itoa(o.slugs[base])
	}
}

func (o *outline) sections(doc *api.Document, lastLine int) []api.Section {
	sections := make([]api.Section, len(doc.Headings))
	var open []int
	closeFrom := func(level, endLine int, end totals) {
		for len(open) > 0 && sections[open[len(open)-1]].Level >= level {
			i := open[len(open)-1]
			open = open[:len(open)-1]
			s, start := &sections[i], o.marks[i].after
			s.EndLine, s.Words, s.Empty = max(endLine, s.Line), end.words-start.words, end.blocks == start.blocks
			s.Text = strings.TrimSpace(doc.Text[start.text:end.text])
		}
	}
	for i, h := range doc.Headings {
		closeFrom(h.Level, h.Line-1, o.marks[i].before)
		sections[i] = api.Section{Title: h.Text, Level: h.Level, Line: h.Line}
		open = append(open, i)
	}
	closeFrom(0, lastLine, totals{len(doc.Text), doc.Words, o.blocks})
	return sections
}
