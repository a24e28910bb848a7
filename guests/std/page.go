package main

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/guests/sdk"
)

// hidden stands in a page's prose for each byte of code or markup.
const hidden = '\x00'

// A page is a document's source, in which offsets and positions convert.
type page struct {
	raw    string
	starts []int // Starts has the offset of each line.

	// The last place converted, so that a long line is not counted again for each word on it.
	line, column, offset int
}

func newPage(raw string) *page {
	p := &page{raw: strings.ReplaceAll(strings.ReplaceAll(raw, "\r\n", "\n"), "\r", "\n")}
	at := 0
	for line := range strings.SplitSeq(p.raw, "\n") {
		p.starts, at = append(p.starts, at), at+len(line)+1
	}
	return p
}

func (p *page) startLine(line int) { p.line, p.column, p.offset = line, 1, p.starts[line-1] }

func (p *page) offsetOf(line, column int) int {
	line = min(max(line, 1), len(p.starts))
	if line != p.line || column < p.column {
		p.startLine(line)
	}
	for ; p.column < column && p.offset < len(p.raw); p.column++ {
		_, size := utf8.DecodeRuneInString(p.raw[p.offset:])
		p.offset += size
	}
	return p.offset
}

// span is raw[from:to] and its place.
func (p *page) span(from, to int) sdk.Span {
	if line, _ := slices.BinarySearch(p.starts, from+1); line != p.line || from < p.offset {
		p.startLine(line)
	}
	p.column, p.offset = p.column+utf8.RuneCountInString(p.raw[p.offset:from]), from
	return sdk.Span{Text: p.raw[from:to], Line: p.line, Column: p.column}
}

// prose is the source with all but its prose and white space hidden, so that offsets still hold.
func (p *page) prose(runs []sdk.Span) string {
	out := []byte(p.raw)
	for i, c := range out {
		if c != ' ' && c != '\n' {
			out[i] = hidden
		}
	}
	for _, run := range runs {
		copy(out[p.offsetOf(run.Line, run.Column):], run.Text)
	}
	return string(out)
}

// lower is strings.ToLower, less the few letters whose length it would change.
func lower(s string) string {
	return strings.Map(func(r rune) rune {
		if l := unicode.ToLower(r); utf8.RuneLen(l) == utf8.RuneLen(r) {
			return l
		}
		return r
	}, s)
}
