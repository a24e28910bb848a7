package facts

import (
	"html"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/wording"
)

// A PieceKind tells the pieces of a file apart.
type PieceKind int

// The kinds of piece.
const (
	Sentence PieceKind = iota
	Heading
	TableHeader
	// A TableRow has the text "header: cell; header: cell".
	TableRow
	// Code is a whole code block. Its text has no fences.
	Code
	// A Field is a line of front matter or of a data file. In a JSON document it is one value, with its key.
	Field
	// Markup is any other line that has words: HTML, a comment, an import or a link's definition.
	// Its text is what it has outside tags and comments, which may be nothing.
	Markup
)

// A Piece is the smallest part of a file that can be read, or replaced, alone.
type Piece struct {
	// Span has the text as a reader sees it. For a sentence, it is what the sentences fact has.
	api.Span
	Kind PieceKind
	// Start and End are byte offsets into the text. A sentence includes its emphasis and links; other pieces are whole lines.
	Start, End int
	// Block is the offset at which a sentence's paragraph starts. For other pieces it is Start.
	Block int
	// Item is the offset of the marker of the list item that its paragraph opens, or -1.
	Item int
	// Level is a heading's, from 1 to 6.
	Level int
	// Where is the page, time or heading of a passage of a converted source.
	Where string
}

// Pieces cuts a file's text, which must have Unix line ends, into pieces in source order.
// With rough, a sentence may start in lower case, as it often does in notes.
func Pieces(name, text string, rough bool) ([]Piece, error) {
	if len(text) > MaxSize {
		return nil, ErrTooLarge
	}
	b := newBuilder(name, text, []string{"tables", "code_blocks"})
	b.want.pieces, b.want.rough = true, rough
	body := len(text)
	switch b.doc.Format {
	case "markdown", "mdx":
		body = b.readFrontMatter()
		if err := b.readMarkdown(body); err != nil {
			return nil, err
		}
		for _, table := range b.doc.Tables {
			b.cutTable(table)
		}
	case "text":
		if dataformat.IsSeparated(name) && !rough {
			return b.rows(name), nil
		}
		b.readText()
	case "json":
		if root := Places(name, text); root != nil && !rough {
			return b.values(root), nil
		}
	}
	return b.withOtherLines(body), nil
}

// cutParagraph adds the sentences of the phrase just read, which share the source's [from, to) between them.
func (b *builder) cutParagraph(from, to, item int) {
	if !b.want.pieces || b.phrase.String() == "" {
		return
	}
	p, first := &b.phrase, len(b.pieces)
	for start, end := range sentences(p.masked(literalRun, nameRun), b.want.rough) {
		piece := Piece{Span: b.spanOf(p, start, end), Start: from, End: to, Block: from, Item: item}
		if n := len(b.pieces); n > first {
			previous := &b.pieces[n-1]
			previous.End, piece.Start = b.boundary(previous.Start, min(p.offset(start, b.src.text), to))
		}
		b.pieces = append(b.pieces, piece)
	}
}

// boundary returns where the sentence that starts at from ends, and where the next starts, given the offset of the next
// one's first character. Markup between them stays on its own side of any white space. With no white space, it closes
// what the first sentence has open.
func (b *builder) boundary(from, next int) (end, start int) {
	text := b.src.text[from:max(from, next)]
	opened := strings.TrimRight(text, "*_~[<!")
	if trimmed := strings.TrimRight(opened, " \t\n"); trimmed != opened {
		if quoted := strings.TrimRight(trimmed, "> \t"); strings.HasSuffix(quoted, "\n") {
			trimmed = strings.TrimRight(quoted, " \t\n")
		}
		return from + len(trimmed), from + len(opened)
	}
	if strings.Count(opened, "**")%2 == 1 && strings.HasPrefix(text[len(opened):], "**") {
		opened += "**"
	}
	return from + len(opened), from + len(opened)
}

func (w *walker) cutHeading(n *ast.Heading) {
	if !w.want.pieces {
		return
	}
	h := w.doc.Headings[len(w.doc.Headings)-1]
	last := h.Line
	if n.HeadingKind == ast.HeadingKindSetext {
		last += len(n.Source())
	}
	w.cutLines(Heading, h.Text, h.Line, last)
	w.pieces[len(w.pieces)-1].Level = h.Level
}

func (w *walker) cutCode(n *ast.CodeBlock, block api.CodeBlock) {
	last := block.Line + len(n.Value.Segments()) - 1
	if block.Fenced {
		last++
	}
	if w.state.closedFences[n] {
		last++
	}
	w.cutLines(Code, block.Text, block.Line, last)
}

func (b *builder) cutTable(table api.Table) {
	b.cutLines(TableHeader, strings.Join(table.Header, "; "), table.Line, table.Line)
	for i, cells := range table.Rows {
		parts := make([]string, min(len(cells), len(table.Header)))
		for n := range parts {
			parts[n] = strings.TrimPrefix(table.Header[n]+": "+cells[n], ": ")
		}
		b.cutLines(TableRow, strings.Join(parts, "; "), table.Line+2+i, table.Line+2+i)
	}
}

func (b *builder) cutLines(kind PieceKind, text string, first, last int) {
	if !b.want.pieces {
		return
	}
	start := b.src.starts[first-1]
	lines := b.src.text[start:wording.LineEnd(b.src.text, b.src.starts[min(last, b.src.lastLine())-1])]
	b.pieces = append(b.pieces, Piece{
		Span: api.Span{Text: text, Line: first, Column: 1}, Kind: kind,
		Start: start, End: start + len(strings.TrimRight(lines, " \t\n")), Block: start, Item: -1,
	})
}

// anyMarkup matches comments, template tags, HTML tags, imports, exports, ::: lines and link definitions.
var anyMarkup = wording.Pattern(`(?s)<!--.*?(?:-->|$)|\{/\*.*?\*/\}|\{\{.*?\}\}|\{%.*?%\}|\{:[^}\n]*\}|` +
	`<(?:script|style)\b.*?</(?:script|style)>|</?[a-zA-Z][^<>]*>|(?m:^(?:import |export |:::| {0,3}\[[^\]\n]+\]: )[^\n]*)`)

// withOtherLines adds a piece for each line with words that no piece touches. A line before the offset body is a field.
func (b *builder) withOtherLines(body int) []Piece {
	found, text, at := b.pieces, b.src.text, 0
	b.pieces = nil
	blank := func(markup string) string { return " " + strings.Repeat("\n", strings.Count(markup, "\n")) }
	fill := func(to int) {
		gap := text[at:to]
		shown := strings.Split(anyMarkup().ReplaceAllStringFunc(gap, blank), "\n")
		for i, line := range strings.Split(gap, "\n") {
			number := b.src.line(at) + i
			switch {
			case api.CountWords(line) == 0:
			case b.src.starts[number-1] < body:
				b.cutLines(Field, strings.TrimSpace(line), number, number)
			default:
				b.cutLines(Markup, html.UnescapeString(strings.Join(strings.Fields(shown[i]), " ")), number, number)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Piece) int { return a.Start - b.Start })
	for _, piece := range found {
		if start := b.src.starts[b.src.line(piece.Start)-1]; start > at {
			fill(start)
		}
		b.pieces = append(b.pieces, piece)
		if piece.End > at {
			at = wording.LineEnd(text, piece.End-1)
		}
	}
	fill(len(text))
	return b.pieces
}

// values returns a piece for each string, number and boolean of a JSON text. Its text has no escapes.
func (b *builder) values(root *dataformat.Place) (pieces []Piece) {
	text := b.src.text
	root.Leaves(func(_ []string, leaf *dataformat.Place) {
		value := text[leaf.From:leaf.To]
		if value[0] == '"' {
			value = `"` + strings.Join(strings.Fields(dataformat.CellOf(value)), " ") + `"`
		}
		if value != "null" && api.CountWords(value) > 0 {
			shown := strings.Join(append(strings.Fields(text[leaf.Start:leaf.From]), value), " ")
			span := b.src.span(shown, leaf.Start, leaf.To)
			pieces = append(pieces, Piece{Span: span, Kind: Field, Start: leaf.Start, End: leaf.To, Block: leaf.Start, Item: -1})
		}
	})
	return pieces
}
