package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/util"

	"sluice.example/sluice/rules/api"
)

// A walker hands the builder the blocks of goldmark's tree.
type walker struct {
	*builder
	state *parseState
	bytes []byte // This is the source in the form that goldmark wants.
	html  htmlState

	depth  int // This counts the nested inlines.
	inLink int
	// inAnchor and inCode are set between <a href> or <code> and its end tag.
	inHeading, inAnchor, inCode bool
	// These are the offsets at which the last emphasis and the last bare URL end.
	emphasisEnd, urlEnd int
	// showsContent says that the block being read shows more than text, such as an image.
	showsContent bool
	// stripped is the phrase that stripMarkup fills next.
	stripped phrase

	// These have the index of the waiver for each name that a comment has switched off, in Sluice's form and in Vale's.
	disabled, valeOff map[string]int
}

// readMarkdown reads the source from the offset body on.
func (b *builder) readMarkdown(body int) (err error) {
	defer recoverLimit(&err)
	w := walker{builder: b, bytes: util.StringToReadOnlyBytes(b.src.text), disabled: map[string]int{}, valeOff: map[string]int{}}
	w.state = &parseState{mdx: b.doc.Format == "mdx", flavor: b.flavor, skim: !b.want.allText}
	if b.want.links {
		b.doc.Links = slices.Grow(b.doc.Links, strings.Count(b.src.text, "]("))
	}
	w.blocks(w.state.parse(b.src.text, body))
	return nil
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

// countPhrase notes that the section has content, if the phrase just read shows anything.
func (w *walker) countPhrase() {
	if w.showsContent || isVisible(w.phrase.shown) {
		w.outline.blocks++
	}
}

// heading leaves a hidden heading out of the outline. A link may still lead to it.
func (w *walker) heading(n *ast.Heading) {
	hider := w.html.hider
	w.html.hider, w.inHeading = "", true
	w.read(n)
	w.inHeading = false
	if hider == "" {
		w.addHeading(n.Level, startOf(n))
		w.cutHeading(n)
		return
	}
	w.html.hider = hider
	id := cutHeadingID(&w.phrase)
	w.doc.Anchors = append(w.doc.Anchors, cmp.Or(id, Slug(w.phrase.String())))
	w.addSearchable(&w.phrase)
}

// startOf returns the offset of a block's first line. Goldmark places an underlined heading at its underline.
func startOf(n ast.BlockNode) int {
	if lines := n.Source(); len(lines) > 0 {
		return lines[0].Start
	}
	return n.Pos()
}

func (w *walker) paragraph(n *ast.Paragraph) {
	lines := n.Source()
	if len(lines) == 0 {
		return
	}
	start, end := lines[0].Start, len(strings.TrimRight(w.src.text[:lines[len(lines)-1].Stop], " \t\n"))
	w.read(n)
	w.countPhrase()
	w.addParagraph(start)
	item, inList := n.Parent().(*ast.ListItem)
	if !inList || n.PreviousSibling() != nil {
		w.cutParagraph(start, end, -1)
		return
	}
	w.cutParagraph(start, end, item.Pos())
	if w.want.listItems {
		span := w.nested(w.src.span(w.phrase.String(), item.Pos(), end))
		span.Marker = listMarker(w.src.text[item.Pos():])
		w.doc.ListItems = append(w.doc.ListItems, span)
	}
	if status, ok := extension.TaskStatusOf(item); ok && w.want.tasks {
		task := api.Task{Text: w.phrase.String(), Done: status != extension.TaskStatusActive, Line: w.src.line(item.Pos())}
		w.doc.Tasks = append(w.doc.Tasks, task)
	}
}

// listMarker returns the bullet or the number that an item opens with.
func listMarker(item string) string {
	item = strings.TrimLeft(item, " \t")
	digits := len(item) - len(strings.TrimLeft(item, "0123456789"))
	return item[:min(digits+1, len(item))]
}

func (w *walker) codeBlock(n *ast.CodeBlock) {
	if !w.want.codeBlocks {
		return
	}
	block := api.CodeBlock{
		Lang:   language(n.Info.Value(w.bytes)),
		Text:   w.codeText(n),
		Line:   w.src.line(n.Pos()),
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
	return strings.TrimSuffix(w.src.text[lines[0].Start:lines[len(lines)-1].Stop], "\n")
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
	table := api.Table{Line: w.src.line(header.Pos()), Header: w.row(header), Rows: [][]string{}}
	if body := header.NextSibling(); body != nil {
		for row := range body.Children() {
			table.Rows = append(table.Rows, w.row(row))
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
		w.startPhrase()
		w.markup(n.Pos(), n.end)
		w.countPhrase()
	case mathRole:
		w.countBlock()
	case containerRole:
		w.read(n) // This reads an admonition's title.
		w.addProse()
		w.blocks(n)
	}
}
