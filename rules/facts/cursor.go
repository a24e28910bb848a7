package facts

import (
	"slices"
	"strings"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// A Cursor converts between byte offsets and the lines and columns of findings, in a text with any line ends.
// It goes on from its last answer, so places that are asked for in order cost no more than one reading of the text.
type Cursor struct {
	text string
	// starts has the offset of each line, even an empty one after the last line end.
	starts []int
	// These are the place of the last answer.
	atLine, column, offset int
}

// NewCursor returns a cursor at the start of text.
func NewCursor(text string) *Cursor {
	c := &Cursor{text: text, starts: make([]int, 1, strings.Count(text, "\n")+1), atLine: 1, column: 1}
	if n := strings.Count(text, "\r"); n > 0 && n != strings.Count(text, "\r\n") { // A carriage return alone ends a line too.
		text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	}
	for at := wording.LineEnd(text, 0); at > c.starts[len(c.starts)-1] && text[at-1] == '\n'; at = wording.LineEnd(text, at) {
		c.starts = append(c.starts, at)
	}
	return c
}

// Offset returns the offset of a place. A column past the end of its line stands for that end, and a line past the last
// for the end of the text.
func (c *Cursor) Offset(line, column int) int {
	if line > len(c.starts) {
		return len(c.text)
	}
	c.enter(max(line, 1))
	for ; c.column > max(column, 1); c.column-- {
		_, size := utf8.DecodeLastRuneInString(c.text[:c.offset])
		c.offset -= size
	}
	for ; c.column < column && c.offset < len(c.text) && c.text[c.offset] != '\n' && c.text[c.offset] != '\r'; c.column++ {
		_, size := utf8.DecodeRuneInString(c.text[c.offset:])
		c.offset += size
	}
	return c.offset
}

// Position returns the line and column of an offset.
func (c *Cursor) Position(offset int) (line, column int) {
	if line = c.atLine; offset < c.starts[line-1] || line < len(c.starts) && offset >= c.starts[line] {
		line, _ = slices.BinarySearch(c.starts, offset+1)
	}
	c.enter(line)
	if offset >= c.offset {
		c.column += utf8.RuneCountInString(c.text[c.offset:offset])
	} else {
		c.column -= utf8.RuneCountInString(c.text[offset:c.offset])
	}
	c.offset = offset
	return line, c.column
}

func (c *Cursor) enter(line int) {
	if line != c.atLine {
		c.atLine, c.column, c.offset = line, 1, c.starts[line-1]
	}
}

// line returns the line of an offset, and does not move the cursor.
func (c *Cursor) line(offset int) int {
	line, _ := slices.BinarySearch(c.starts, min(offset+1, max(1, len(c.text))))
	return line
}

func (c *Cursor) lastLine() int { return c.line(len(c.text)) }

func (c *Cursor) place(offset int) (p api.Position) {
	p.Line, p.Column = c.Position(min(offset, len(c.text)))
	return p
}

// span places a text that came from the offsets [from, to).
func (c *Cursor) span(text string, from, to int) api.Span {
	start := c.place(from)
	return api.Span{Text: text, Line: start.Line, Column: start.Column, End: c.place(to)}
}

// verbatim is like span, for a text that is no prose.
func (c *Cursor) verbatim(text string, from, to int) api.Span {
	span := c.span(text, from, to)
	span.Verbatim = true
	return span
}

// UnixLines makes each line end a line feed.
func UnixLines(s string) string {
	if strings.IndexByte(s, '\r') < 0 {
		return s
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
