package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sluice.example/sluice/rules/api"
)

// An outline tracks the headings of a document and what lies between them.
type outline struct {
	marks  []headingMark
	blocks int // This counts the content blocks so far.
	texts  map[string]bool
	// These say how often each slug has been numbered: slugs for GitHub's, and anchors for the site's own.
	slugs, anchors map[string]int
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
	id := cutHeadingID(&b.phrase)
	h := api.Heading{Level: level, Text: b.phrase.String(), Slug: id, Line: b.src.line(offset)}
	if id == "" {
		h.Slug = unique(o.slugs, Slug(string(b.phrase.shown)), "-")
	}
	h.Anchor = h.Slug
	switch {
	case id != "":
	case b.flavor.Slug != nil:
		h.Anchor = unique(o.anchors, b.flavor.Slug(h.Text), cmp.Or(b.flavor.Separator, "-"))
	case len(h.Text) < len(b.phrase.shown): // GitHub keeps the space beside an image or a tag, and other renderers drop it.
		doc.Anchors = append(doc.Anchors, Slug(h.Text))
	}
	if n := len(doc.Headings); n > 0 {
		h.Jump = max(0, level-doc.Headings[n-1].Level)
	}
	h.Duplicate, o.texts[h.Text] = o.texts[h.Text], true
	doc.Headings = append(doc.Headings, h)
	doc.Anchors = append(doc.Anchors, h.Anchor)

	before := b.totals()
	b.addProse()
	o.marks = append(o.marks, headingMark{before, b.totals()})
}

// cutHeadingID takes a closing attribute list, such as {#id .class}, off a heading. It returns the id, if there is one.
func cutHeadingID(p *phrase) string {
	if !strings.HasSuffix(p.String(), "}") {
		return ""
	}
	text := strings.TrimRight(p.masked(literalRun), " ")
	open := strings.LastIndexByte(text, '{')
	if open < 0 || !strings.HasSuffix(text, "}") || open > 0 && text[open-1] == '{' {
		return ""
	}
	list := text[open:]
	if !strings.HasPrefix(strings.TrimLeft(list, "{ "), "#") && attributeList().FindString(list) != list {
		return ""
	}
	p.truncate(len(strings.TrimRight(text[:open], " ")))
	return idIn(list)
}

// Slug returns GitHub's anchor for a heading's text, before any number that a repeat gets.
func Slug(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', api.Unspaced(r), unicode.IsLetter(r),
			unicode.In(r, unicode.Nd, unicode.Pc, unicode.M, unicode.Nl, unicode.Other_Alphabetic):
			return unicode.ToLower(r)
		}
		return -1
	}, strings.ReplaceAll(text, "İ", "i\u0307")) // This is the one letter whose lower case is two characters.
}

// unique returns a slug that is not yet taken, numbered if need be, and marks it as taken.
func unique(taken map[string]int, base, separator string) string {
	slug := base
	for {
		if _, is := taken[slug]; !is && (slug != "" || separator == "-") {
			taken[slug] = 0
			return slug
		}
		taken[base]++
		slug = base + separator + strconv.Itoa(taken[base])
	}
}

// sections takes linear time, since a heading lies in the sections of at most five others.
func (b *builder) sections() []api.Section {
	headings, marks := b.doc.Headings, b.outline.marks
	sections := make([]api.Section, len(headings))
	for i, h := range headings {
		start, end, endLine := marks[i].after, b.totals(), b.src.lastLine()
		if n := slices.IndexFunc(headings[i+1:], func(next api.Heading) bool { return next.Level <= h.Level }); n >= 0 {
			end, endLine = marks[i+1+n].before, headings[i+1+n].Line-1
		}
		sections[i] = api.Section{
			Title: h.Text, Level: h.Level, Line: h.Line, EndLine: max(endLine, h.Line),
			Text: strings.TrimSpace(b.doc.Text[start.text:end.text]), Words: end.words - start.words, Empty: end.blocks == start.blocks,
		}
	}
	return sections
}
