package lsp

import (
	"math"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A document is an open file, as it is in the editor.
type document struct {
	uri     uri.URI
	path    string
	version int32
	text    string
	// checked is nil while it has to be checked again.
	checked *outcome
}

// pathOf resolves the links in a file's folder, as a project's own are.
func pathOf(name uri.URI) string {
	path := name.FsPath()
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(folder, filepath.Base(path))
	}
	return path
}

// places converts between offsets in a text, the places of findings, and a client's positions.
type places struct {
	text     string
	encoding protocol.PositionEncodingKind
	cursor   *facts.Cursor
	// The last offset that was converted and its position, so that a long line is not counted again for each finding on it.
	lastOffset int
	last       protocol.Position
}

func newPlaces(text string, encoding protocol.PositionEncodingKind) *places {
	return &places{text: text, encoding: encoding, cursor: facts.NewCursor(text)}
}

// width counts a text in the client's units.
func (p *places) width(text string) (n int) {
	switch p.encoding {
	case protocol.PositionEncodingKindUTF8:
		return len(text)
	case protocol.PositionEncodingKindUTF32:
		return utf8.RuneCountInString(text)
	}
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// offset takes a position past the end of its line for that end.
func (p *places) offset(position protocol.Position) int {
	at := p.cursor.Offset(int(position.Line)+1, 1)
	for left := int(position.Character); left > 0 && at < len(p.text) && p.text[at] != '\n' && p.text[at] != '\r'; {
		_, size := utf8.DecodeRuneInString(p.text[at:])
		left, at = left-p.width(p.text[at:at+size]), at+size
	}
	return at
}

func (p *places) position(offset int) protocol.Position {
	line, column := p.cursor.Position(offset)
	character := column - 1
	switch {
	case p.encoding == protocol.PositionEncodingKindUTF32:
	case int(p.last.Line) != line-1:
		character = p.width(p.text[max(0, strings.LastIndexAny(p.text[:offset], "\r\n")+1):offset])
	case offset >= p.lastOffset:
		character = int(p.last.Character) + p.width(p.text[p.lastOffset:offset])
	default:
		character = int(p.last.Character) - p.width(p.text[offset:p.lastOffset])
	}
	p.lastOffset, p.last = offset, protocol.Position{Line: uint32(line - 1), Character: uint32(character)}
	return p.last
}

func (p *places) between(start, end int) protocol.Range {
	return protocol.Range{Start: p.position(start), End: p.position(end)}
}

// at returns the offset of a finding's place, whose columns do not count a byte order mark.
func (p *places) at(line, column int) int {
	if line == 1 && column < math.MaxInt && strings.HasPrefix(p.text, "\ufeff") {
		column++
	}
	return p.cursor.Offset(line, column)
}

// span returns the offsets of a finding. One that is about the whole document has its first line.
func (p *places) span(f api.Finding) (start, end int) {
	start = p.at(f.Line, f.Column)
	if f.EndLine == 0 {
		return start, p.at(f.Line, math.MaxInt)
	}
	return start, max(start, p.at(f.EndLine, f.EndColumn))
}
