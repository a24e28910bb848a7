package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/util"

	"sluice.example/sluice/rules/api"
)

// A walker hands the builder the blocks of goldmark's tree, whose offsets
// count from base, the end of the front matter.
type walker struct {
	*builder
	base  int
	body  string
	bytes []byte // Bytes is body again, in the form that goldmark wants.
	state *parseState

	depth  int // Depth is that of the inlines.
	inLink int
	// inAnchor and inCode are set between <a href> or <code> and its end tag.
	inAnchor, inCode bool
	emphasisEnd      int // This is the offset in body at which the last emphasis ends.
	urlEnds          int // This is the offset in body at which the last bare URL ends.
	// drawn says that the block being read shows more than text, such as an image.
	drawn    bool
	html     htmlState
	disabled map[string]disabling
	// valeOff has, for each name that a Vale comment has switched off, the index of its waiver.
	valeOff map[string]int
	// inHeading is set while a heading is read, and spare is the phrase that a sifter fills next.
	inHeading bool
	spare     phrase
}

func (b *builder) readMarkdown(base int) (err error) {
	defer recoverLimit(&err)
	body := b.src.text[base:]
	w := walker{builder: b, base: base, body: body, bytes: util.StringToReadOnlyBytes(body)}
	w.state = newParseState(body, b.doc.Format == "mdx", b.flavor.NoTemplates)
	w.state.skim, w.state.tagsEndHTML = !b.want.reading, b.flavor.TagsEndHTML
	if b.want.links {
		b.doc.Links = slices.Grow(b.doc.Links, strings.Count(body, "]("))
	}
	w.blocks(w.state.parse())
	return nil
}

// A limitError is raised as a panic, since goldmark's hooks cannot fail.
type limitError struct{ error }

func refuse(format string, args ...any) {
	panic(limitError{fmt.Errorf(format, args...)})
}

func recoverLimit(err *error) {
	switch r := recover().(type) {
	case nil:
	case limitError:
		*err = r.error
	default:
		*err = fmt.Errorf("the Markdown parser failed (%v); please report this file", r)
	}
}

func (w *walker) blocks(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		w.block(node)
	}
}

func (w *walker) block(node ast.Node) {
	switch n := node.(type) {
	case *ast.Heading:
		w.heading(n)
	case *ast.Paragraph:
		w.paragraph(n)
	case *ast.CodeBlock:
		w.countBlock()
		w.codeBlock(n)
	case *extast.Table:
		w.countBlock()
		w.table(n)
	case *ast.HTMLBlock:
		if lines := n.Value.Segments(); len(lines) > 0 {
			w.htmlBlock(lines)
		}
	case *dialectBlock:
		w.dialectBlock(n)
	case *ast.List:
		w.lists++
		w.blocks(n)
		w.lists--
	case *ast.Blockquote:
		w.quotes++
		w.blocks(n)
		w.quotes--
	default:
		w.blocks(n)
	}
}

// countBlock notes that the section has content, unless the block is hidden.
func (w *walker) countBlock() {
	if w.html.hider == "" {
		w.outline.blocks++
	}
}

// heading leaves a hidden one out of the outline. A link may still lead to it.
func (w *walker) heading(n *ast.Heading) {
	hider := w.html.hider
	w.html.hider, w.inHeading = "", true
	w.read(n)
	w.inHeading = false
	if hider == "" {
		w.addHeading(n.Level, w.headingStart(n))
		w.cutHeading(n)
		return
	}
	w.html.hider = hider
	id := cutHeadingID(&w.phrase)
	w.doc.Anchors = append(w.doc.Anchors, cmp.Or(id, Slug(w.phrase.String())))
	w.addSearchable(&w.phrase)
}

// headingStart is the first line of a heading's text, even when it is underlined.
func (w *walker) headingStart(n *ast.Heading) int {
	if lines := n.Source(); len(lines) > 0 {
		return w.base + lines[0].Start
	}
	return w.base + n.Pos()
}

func (w *walker) paragraph(n *ast.Paragraph) {
	if len(n.Source()) == 0 {
		return
	}
	w.read(n)
	if w.drawn || isVisible(w.phrase.shown) {
		w.outline.blocks++
	}
	w.addParagraph(w.base + n.Source()[0].Start)
	w.cutMarkdownParagraph(n)

	item, inList := n.Parent().(*ast.ListItem)
	if !inList || n.PreviousSibling() != nil {
		return
	}
	if w.want.listItems {
		span := w.nested(w.src.span(w.phrase.String(), w.base+item.Pos(), w.base+w.paragraphEnd(n)))
		span.Marker = listMarker(w.body[item.Pos():])
		w.doc.ListItems = append(w.doc.ListItems, span)
	}
	if !w.want.tasks {
		return
	}
	if status, ok := extension.TaskStatusOf(item); ok {
		task := api.Task{Text: w.phrase.String(), Done: status != extension.TaskStatusActive, Line: w.src.line(w.base + item.Pos())}
		w.doc.Tasks = append(w.doc.Tasks, task)
	}
}

// listMarker returns the bullet or the number that an item opens with.
func listMarker(item string) string {
	item = strings.TrimLeft(item, " \t")
	digits := len(item) - len(strings.TrimLeft(item, "0123456789"))
	return item[:min(digits+1, len(item))]
}

func (w *walker) paragraphEnd(n *ast.Paragraph) int {
	return len(strings.TrimRight(w.body[:n.Source()[len(n.Source())-1].Stop], " \t\n"))
}

func (w *walker) codeBlock(n *ast.CodeBlock) {
	if !w.want.codeBlocks {
		return
	}
	block := api.CodeBlock{
		Lang:   language(n.Info.Value(w.bytes)),
		Text:   w.codeText(n),
		Line:   w.src.line(w.base + n.Pos()),
		Fenced: n.CodeBlockKind == ast.CodeBlockKindFenced,
	}
	w.cutCode(n, block)
	block.Unclosed = block.Fenced && !w.state.closedFences[n]
	w.doc.CodeBlocks = append(w.doc.CodeBlocks, block)
}

// codeText shares the source's memory when no prefix was taken off the lines.
func (w *walker) codeText(n *ast.CodeBlock) string {
	lines := n.Value.Segments()
	if len(lines) == 0 {
		return ""
	}
	for i, line := range lines {
		if line.Padding > 0 || i > 0 && line.Start != lines[i-1].Stop {
			return strings.TrimSuffix(n.Value.Str(w.bytes), "\n")
		}
	}
	return strings.TrimSuffix(w.body[lines[0].Start:lines[len(lines)-1].Stop], "\n")
}

// language takes "rust" from "rust,ignore", "js{1,3}" or "{.js}".
func language(info string) string {
	info = strings.TrimLeft(info, "{. ")
	if end := strings.IndexAny(info, " \t,{}:["); end >= 0 {
		info = info[:end]
	}
	if strings.Contains(info, "=") { // An attribute such as title="x" is no language.
		return ""
	}
	return info
}

func (w *walker) table(n *extast.Table) {
	header := n.FirstChild()
	table := api.Table{Line: w.src.line(w.base + header.Pos()), Header: w.row(header), Rows: [][]string{}}
	w.cutLines(TableHeader, strings.Join(table.Header, "; "), table.Line, table.Line)
	if body := header.NextSibling(); body != nil {
		for row := body.FirstChild(); row != nil; row = row.NextSibling() {
			if cells := w.row(row); w.want.tables {
				table.Rows = append(table.Rows, cells)
				w.cutRow(w.base+row.Pos(), table.Header, cells)
			}
		}
	}
	if w.want.tables {
		w.doc.Tables = append(w.doc.Tables, table)
	}
}

func (w *walker) row(row ast.Node) (cells []string) {
	for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
		w.read(cell)
		w.addProse()
		if w.want.tables {
			cells = append(cells, w.phrase.String())
		}
		if p := &w.phrase; w.want.cells && len(p.runs) > 0 {
			_, isBody := row.Parent().(*extast.TableBody)
			span := w.spanOf(p, 0, len(p.shown))
			w.doc.Cells = append(w.doc.Cells, api.Cell{Text: p.String(), Header: !isBody, Line: span.Line, Column: span.Column, End: span.End})
		}
	}
	return cells
}

func (w *walker) dialectBlock(n *dialectBlock) {
	switch n.role {
	case markupRole:
		w.markupBlock(n.Pos(), n.end)
	case mathRole:
		w.countBlock()
	case containerRole:
		w.read(n) // This reads an admonition's title.
		w.addProse()
		w.blocks(n)
	case scriptRole:
	}
}

func (w *walker) markupBlock(start, end int) {
	if w.markup(start, end) {
		w.outline.blocks++
	}
}
