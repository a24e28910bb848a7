package facts

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	extast "github.com/yuin/goldmark/v2/extension/ast"

	"sluice.example/sluice/rules/api"
)

// read fills the phrase from a block's inlines, noting links and images on the way.
func (w *walker) read(block ast.Node) {
	w.startPhrase()
	w.inlines(block)
	w.stripMarkup(&w.phrase)
	w.endPhrase()
}

func (w *walker) inlines(parent ast.Node) {
	w.depth++
	if w.depth > maxDepth {
		refuse("line %d nests emphasis or images more than %d deep; flatten it", w.src.line(max(0, parent.Pos())), maxDepth)
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		w.inline(node)
	}
	w.depth--
}

func (w *walker) inline(node ast.Node) {
	switch n := node.(type) {
	case *ast.Text:
		at := n.Value.Index()
		w.plainText(at.Start, at.Stop)
		if n.SoftLineBreak() || n.HardLineBreak() {
			w.target().lineBreak()
		}
	case *ast.CodeSpan:
		w.codeSpan(n)
	case *ast.Link:
		w.link(n)
	case *ast.Image:
		w.image(n)
	case *ast.AutoLink:
		label := n.Label.Value(w.bytes)
		w.target().add(literalRun, label, n.Pos(), n.Pos())
		w.addLink("autolink", n.Destination.Value(w.bytes), label, n.Pos(), n.Pos()+len(label)+len("<>"), n.Pos()+1)
	case *ast.RawHTML:
		if lines := n.Value.Indices(); len(lines) > 0 {
			w.markup(lines[0].Start, lines[len(lines)-1].Stop)
		}
	case *ast.Emphasis, *ast.Strong, *extast.Strikethrough:
		w.emphasis(n)
	case ast.BlockNode: // An admonition's body follows its title.
	default:
		w.inlines(n)
	}
}

// codeSpan reads inline code or a formula.
func (w *walker) codeSpan(n *ast.CodeSpan) {
	code, at := n.Value.Value(w.bytes), w.state.extents[n]
	w.target().add(literalRun, code, at.Start, at.Stop)
	if isFormula := w.src.text[at.Start] == '$'; w.want.codeSpans && !isFormula {
		w.doc.CodeSpans = append(w.doc.CodeSpans, w.src.verbatim(code, at.Start, at.Stop))
	}
}

func (w *walker) link(n *ast.Link) {
	start, runs, end := len(w.phrase.shown), len(w.phrase.runs), w.state.extents[n].Stop
	w.inLink++
	w.inlines(n)
	if w.inLink--; len(w.phrase.shown) == start { // A site fills its text in.
		w.gaps = append(w.gaps, n.Pos())
	}
	if w.want.allText && isOwnLabel(w.src.text[n.Pos():max(n.Pos(), end)]) {
		w.addMarkup(n.Pos(), end)
		for i := runs; i < len(w.phrase.runs); i++ {
			if w.phrase.runs[i].kind == proseRun {
				w.phrase.runs[i].kind = nameRun
			}
		}
	}
	if w.want.links {
		kind := "inline"
		if n.Reference != nil {
			kind = "reference"
		}
		text := string(bytes.TrimSpace(w.phrase.shown[start:]))
		w.addLink(kind, n.Destination.Value(w.bytes), text, n.Pos(), end, n.Destination.Index().Start)
	}
}

// isOwnLabel reports whether a link is written [label] or [label][], so that a change to its text would lose its definition.
func isOwnLabel(link string) bool {
	return strings.HasSuffix(link, "][]") || strings.HasSuffix(link, "]") && !strings.Contains(link, "][")
}

func (w *walker) image(n *ast.Image) {
	outer := w.phrase
	w.phrase = phrase{}
	w.inLink++
	w.inlines(n)
	w.inLink--
	w.addImage(api.Image{URL: n.Destination.Value(w.bytes), Alt: w.phrase.String()}, n.Pos(), w.state.extents[n].Stop)
	w.phrase, w.showsContent = outer, w.showsContent || w.html.hider == ""
}

// addLink records the link at source[start:end]. Target is where its URL should stand.
func (w *walker) addLink(kind, url, text string, start, end, target int) {
	if !w.want.links {
		return
	}
	line, column := w.src.Position(start)
	link := api.Link{Kind: kind, URL: url, Text: text, Line: line, Column: column, External: external(url)}
	switch {
	case url == "" || target < 0 || !strings.HasPrefix(w.src.text[target:], url):
	case start <= target && target < end:
		link.Target = w.src.place(target)
	default:
		definitions := *w.src // A copy leaves the cursor on this line, which may be long.
		link.Target = definitions.place(target)
	}
	link.End = w.src.place(end)
	w.doc.Links = append(w.doc.Links, link)
}

func (w *walker) addImage(image api.Image, start, end int) {
	if w.want.images {
		image.Line, image.Column = w.src.Position(start)
		image.External, image.End = external(image.URL), w.src.place(end)
		w.doc.Images = append(w.doc.Images, image)
	}
}

// plainText adds source[start:end], with bare URLs as links. Goldmark's own
// extension misses a URL that follows a Chinese character, and halves its speed.
func (w *walker) plainText(start, end int) {
	start = max(start, w.urlEnd)
	if w.inCode && start < end {
		w.target().add(literalRun, unescape(w.src.text[start:end]), start, end)
		return
	}
	for start < end {
		from, to := end, end
		if w.inLink == 0 && !w.inAnchor {
			from, to = findURL(w.state.text, start, end)
		}
		w.target().add(proseRun, unescape(w.src.text[start:from]), start, from)
		if from < to {
			url := w.src.text[from:to]
			w.target().add(literalRun, url, from, to)
			switch {
			case w.html.lines != nil: // No renderer makes a link of it in an HTML block.
			case url[0] == 'w':
				w.addLink("bare", "http://"+url, url, from, to, -1)
			default:
				w.addLink("bare", url, url, from, to, from)
			}
			w.urlEnd = to
		}
		start = to
	}
}

// emphasis reads italic, bold or struck-out text. An outer emphasis is listed before any inside it.
func (w *walker) emphasis(n ast.Node) {
	if !w.want.emphasis {
		w.inlines(n)
		return
	}
	at, shown := len(w.doc.Emphasis), len(w.target().shown)
	w.doc.Emphasis = append(w.doc.Emphasis, api.Emphasis{})
	w.inlines(n)
	p, marker := w.target(), w.markerOf(n)
	start, end := w.emphasisRange(n)
	span := w.src.span(string(bytes.TrimSpace(p.shown[min(shown, len(p.shown)):])), start, end)
	w.doc.Emphasis[at] = api.Emphasis{
		Text: span.Text, Marker: marker, Strong: n.Kind() == ast.KindStrong, Line: span.Line, Column: span.Column, End: span.End,
	}
}

func (w *walker) markerOf(n ast.Node) string {
	if source := w.src.text[n.Pos():]; n.Kind() == ast.KindStrong || strings.HasPrefix(source, "~~") {
		return source[:2]
	}
	return w.src.text[n.Pos():][:1]
}

// emphasisRange returns where emphasis stands, with its marks. Goldmark gives all the emphases that open in one run of
// marks the start of that run.
func (w *walker) emphasisRange(n ast.Node) (start, end int) {
	isEmphasis := func(n ast.Node) bool { return n.Kind() == ast.KindEmphasis || n.Kind() == ast.KindStrong }
	start, marker := n.Pos(), w.markerOf(n)
	for outer := n.Parent(); outer.Pos() == n.Pos() && isEmphasis(outer); outer = outer.Parent() {
		start += len(w.markerOf(outer))
	}
	end = start + len(marker)
	if runs := w.target().runs; len(runs) > 0 {
		end = max(end, runs[len(runs)-1].to)
	}
	end = max(end, w.emphasisEnd, w.state.extents[n.LastChild()].Stop)
	w.emphasisEnd = end + max(0, strings.Index(w.src.text[end:], marker)) + len(marker)
	return start, min(w.emphasisEnd, len(w.src.text))
}
