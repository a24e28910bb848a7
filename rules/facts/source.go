package facts

import (
	"slices"
	"strings"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
)

// A source is decoded text with Unix line ends. It turns offsets into positions.
type source struct {
	text   string
	starts []int // Starts has the offset of each line, and is built on first use.

	// The last column computed, so that a long line is not counted again for each link on it.
	lastLine, lastOffset, lastColumn int
}

// UnixLines makes each line end a line feed.
func UnixLines(s string) string {
	if strings.IndexByte(s, '\r') < 0 {
		return s
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

func (s *source) lineStarts() []int {
	if s.starts == nil {
		s.starts = make([]int, 1, strings.Count(s.text, "\n")+1)
		for at := lineEnd(s.text, 0); at < len(s.text); at = lineEnd(s.text, at) {
			s.starts = append(s.starts, at)
		}
	}
	return s.starts
}

func (s *source) line(offset int) int {
	if n := s.lastLine; 0 < n && n < len(s.starts) && s.starts[n-1] <= offset && offset < s.starts[n] {
		return n
	}
	line, _ := slices.BinarySearch(s.lineStarts(), offset+1)
	return line
}

func (s *source) position(offset int) (line, column int) {
	offset = min(offset, len(s.text))
	line = s.line(offset)
	if line != s.lastLine {
		s.lastLine, s.lastOffset, s.lastColumn = line, s.starts[line-1], 1
	}
	if offset >= s.lastOffset {
		s.lastColumn += utf8.RuneCountInString(s.text[s.lastOffset:offset])
	} else {
		s.lastColumn -= utf8.RuneCountInString(s.text[offset:s.lastOffset])
	}
	s.lastOffset = offset
	return line, s.lastColumn
}

func (s *source) place(offset int) (p api.Position) {
	p.Line, p.Column = s.position(offset)
	return p
}

// span places a text that came from the source's [from, to).
func (s *source) span(text string, from, to int) api.Span {
	line, column := s.position(from)
	return api.Span{Text: text, Line: line, Column: column, End: s.place(to)}
}

func (s *source) lines() []api.Span {
	lines := make([]api.Span, 0, len(s.lineStarts()))
	for line := range strings.Lines(s.text) {
		lines = append(lines, api.Span{Text: strings.TrimSuffix(line, "\n"), Line: len(lines) + 1, Column: 1, Verbatim: true})
	}
	return lines
}

// lineEnd returns the offset just past the line that holds offset at.
func lineEnd(s string, at int) int {
	if n := strings.IndexByte(s[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(s)
}

// verbatim is like span, for a text that is no prose.
func (s *source) verbatim(text string, from, to int) api.Span {
	span := s.span(text, from, to)
	span.Verbatim = true
	return span
}
