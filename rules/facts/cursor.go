package facts

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A Cursor converts between byte offsets and the lines and columns of findings, in a text with any line ends.
// It goes on from its last answer, so places that are asked for in order cost no more than one reading of the text.
type Cursor struct {
	text   string
	starts []int

	line, column, offset int
}

// NewCursor returns a cursor at the start of text.
func NewCursor(text string) *Cursor {
	c := &Cursor{text: text, starts: make([]int, 1, strings.Count(text, "\n")+1), line: 1, column: 1}
	if strings.Count(text, "\r") != strings.Count(text, "\r\n") { // A carriage return alone ends a line too.
		text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	}
	for at := lineEnd(text, 0); at > c.starts[len(c.starts)-1] && text[at-1] == '\n'; at = lineEnd(text, at) {
		c.starts = append(c.starts, at)
	}
	return c
}

// Offset returns the offset of a place. A column past the end of its line stands for that end, and a line past the last for the end of the text.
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
	line, _ = slices.BinarySearch(c.starts, offset+1)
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
	if line != c.line {
		c.line, c.column, c.offset = line, 1, c.starts[line-1]
	}
}
