package facts

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"sluice.example/sluice/rules/api"
)

// emphasis reads italic, bold or struck-out text. An outer one is listed before those inside it.
func (w *walker) emphasis(n ast.Node) {
	if !w.want.emphasis {
		w.inlines(n)
		return
	}
	at, shown := len(w.doc.Emphasis), len(w.reading().shown)
	w.doc.Emphasis = append(w.doc.Emphasis, api.Emphasis{})
	w.inlines(n)
	p, marker := w.reading(), w.markerOf(n)
	start, end := w.emphasisRange(n)
	span := w.src.span(string(bytes.TrimSpace(p.shown[min(shown, len(p.shown)):])), w.base+start, w.base+end)
	w.doc.Emphasis[at] = api.Emphasis{Text: span.Text, Marker: marker, Strong: n.Kind() == ast.KindStrong, Line: span.Line, Column: span.Column, End: span.End}
}

func (w *walker) markerOf(n ast.Node) string {
	if source := w.body[n.Pos():]; n.Kind() == ast.KindStrong || strings.HasPrefix(source, "~~") {
		return source[:2]
	}
	return w.body[n.Pos():][:1]
}

// emphasisRange returns where emphasis stands with its marks. Goldmark gives every one that opens in the same run of marks that run's start.
func (w *walker) emphasisRange(n ast.Node) (start, end int) {
	start, marker := n.Pos(), w.markerOf(n)
	for outer := n.Parent(); outer.Pos() == n.Pos() && (outer.Kind() == ast.KindEmphasis || outer.Kind() == ast.KindStrong); outer = outer.Parent() {
		start += len(w.markerOf(outer))
	}
	end = start + len(marker)
	if runs := w.reading().runs; len(runs) > 0 {
		end = max(end, runs[len(runs)-1].to-w.base)
	}
	end = max(end, w.emphasisEnd, w.state.extents[n.LastChild()][1])
	w.emphasisEnd = end + max(0, strings.Index(w.body[end:], marker)) + len(marker)
	return start, min(w.emphasisEnd, len(w.body))
}
