package facts

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	extast "github.com/yuin/goldmark/v2/extension/ast"

	"sluice.example/sluice/rules/api"
)

// read fills the phrase from a block's inlines, noting links and images on the way.
func (w *walker) read(block ast.Node) {
	w.startPhrase()
	w.inlines(block)
	w.sift(&w.phrase)
	w.endPhrase()
}

func (w *walker) inlines(parent ast.Node) {
	w.depth++
	if w.depth > maxDepth {
		refuse("line %d nests emphasis or images more than %d deep; flatten it", w.src.line(w.base+max(0, parent.Pos())), maxDepth)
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
			w.reading().lineBreak()
		}
	case *ast.CodeSpan:
		w.codeSpan(n)
	case *ast.Link:
		w.link(n)
	case *ast.Image:
		w.image(n)
	case *ast.AutoLink:
		label, start := n.Label.Value(w.bytes), w.base+n.Pos()
		w.reading().add(literalRun, label, start, start)
		w.addLink("autolink", n.Destination.Value(w.bytes), label, n.Pos(), n.Pos()+len(label)+len("<>"), n.Pos()+1)
	case *ast.RawHTML:
		if lines := n.Value.Indices(); len(lines) > 0 {
			w.drawn = w.markup(lines[0].Start, lines[len(lines)-1].Stop) || w.drawn
		}
	case *dialectInline:
		if n.role == mathRole {
			w.reading().add(literalRun, w.body[n.Pos():n.end], w.base+n.Pos(), w.base+n.end)
		} else {
			w.drawn = w.markup(n.Pos(), n.end) || w.drawn
		}
	case *ast.Emphasis, *ast.Strong, *extast.Strikethrough:
		w.emphasis(n)
	case ast.BlockNode: // An admonition's body follows its title.
	default:
		w.inlines(n)
	}
}

func (w *walker) codeSpan(n *ast.CodeSpan) {
	code := n.Value.Value(w.bytes)
	start, end := w.base+w.state.extents[n][0], w.base+w.state.extents[n][1]
	w.reading().add(literalRun, code, start, end)
	if w.want.codeSpans {
		w.doc.CodeSpans = append(w.doc.CodeSpans, w.src.verbatim(code, start, end))
	}
}

func (w *walker) link(n *ast.Link) {
	start, runs := len(w.phrase.shown), len(w.phrase.runs)
	w.inLink++
	w.inlines(n)
	if w.inLink--; len(w.phrase.shown) == start { // A site fills its text in.
		w.gaps = append(w.gaps, w.base+n.Pos())
	}
	if end := w.state.extents[n][1]; w.want.reading && isOwnLabel(w.body[n.Pos():max(n.Pos(), end)]) {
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
		w.addLink(kind, n.Destination.Value(w.bytes), string(bytes.TrimSpace(w.phrase.shown[start:])), n.Pos(), w.state.extents[n][1], n.Destination.Index().Start)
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
	w.addImage(api.Image{URL: n.Destination.Value(w.bytes), Alt: w.phrase.String()}, n.Pos(), w.state.extents[n][1])
	w.phrase, w.drawn = outer, w.drawn || w.html.hider == ""
}

// addLink records the link at body[start:end]. Target is where its URL should stand.
func (w *walker) addLink(kind, url, text string, start, end, target int) {
	if !w.want.links {
		return
	}
	line, column := w.src.position(w.base + start)
	link := api.Link{Kind: kind, URL: url, Text: text, Line: line, Column: column, External: external(url)}
	switch {
	case url == "" || target < 0 || !strings.HasPrefix(w.body[target:], url):
	case start <= target && target < end:
		link.Target = w.src.place(w.base + target)
	default:
		definitions := *w.src // A copy leaves the source's place on this line, which may be long.
		link.Target = definitions.place(w.base + target)
	}
	link.End = w.src.place(w.base + end)
	w.doc.Links = append(w.doc.Links, link)
}

func (w *walker) addImage(image api.Image, start, end int) {
	if w.want.images {
		image.Line, image.Column = w.src.position(w.base + start)
		image.External, image.End = external(image.URL), w.src.place(w.base+end)
		w.doc.Images = append(w.doc.Images, image)
	}
}

// external reports whether a URL has a scheme or a host.
func external(url string) bool {
	for i, c := range []byte(url) {
		switch {
		case c == ':':
			return i > 0
		case isLetter(c), i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		default:
			return strings.HasPrefix(url, "//")
		}
	}
	return false
}

// plainText adds body[start:end], with bare URLs as links. Goldmark's own
// extension misses a URL that follows a Chinese character, and halves its speed.
func (w *walker) plainText(start, end int) {
	start = max(start, w.urlEnds)
	if w.inCode && start < end {
		w.reading().add(literalRun, w.state.unescape(w.body[start:end]), w.base+start, w.base+end)
		return
	}
	for start < end {
		from, to := end, end
		if w.inLink == 0 && !w.inAnchor {
			from, to = findURL(w.state.text, start, end)
		}
		w.reading().add(proseRun, w.state.unescape(w.body[start:from]), w.base+start, w.base+from)
		if from < to {
			url := w.body[from:to]
			w.reading().add(literalRun, url, w.base+from, w.base+to)
			switch {
			case w.html.lines != nil: // No renderer makes a link of it in an HTML block.
			case url[0] == 'w':
				w.addLink("bare", "http://"+url, url, from, to, -1)
			default:
				w.addLink("bare", url, url, from, to, from)
			}
			w.urlEnds = to
		}
		start = to
	}
}

// findURL finds the first URL that starts in text[start:end]. It may run past
// end, since the parser cuts text at underscores and the like.
func findURL(text string, start, end int) (from, to int) {
	if piece := text[start:end]; len(piece) < 256 && !strings.Contains(piece, "://") && !strings.Contains(piece, "www.") {
		return end, end
	}
	for from = start; from < end; from++ {
		if c := text[from]; c != 'h' && c != 'w' || from > 0 && (isLetter(text[from-1]) || isDigit(text[from-1]) || strings.IndexByte("./-@", text[from-1]) >= 0) {
			continue
		}
		for _, prefix := range [...]string{"https://", "http://", "www."} {
			if host, ok := strings.CutPrefix(text[from:], prefix); ok && host != "" && (isLetter(host[0]) || isDigit(host[0])) {
				return from, from + urlLength(text[from:])
			}
		}
	}
	return end, end
}

func urlLength(text string) int {
	if end := strings.IndexFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("<>\"`|]", r) || r >= utf8.RuneSelf && unicode.IsPunct(r)
	}); end >= 0 {
		text = text[:end]
	}
	unmatched := strings.Count(text, ")") - strings.Count(text, "(")
	for {
		text = strings.TrimRight(text, "?!.,:;*_~'")
		if unmatched <= 0 || !strings.HasSuffix(text, ")") {
			return len(text)
		}
		text, unmatched = text[:len(text)-1], unmatched-1
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
