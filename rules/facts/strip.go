package facts

import (
	"slices"
	"strings"
)

// stripMarkup takes out of a phrase's prose all that is no prose: template tags, attribute lists, labels, paths and the like.
// This is the one place where they are told from prose, so that every fact, rule and repair agrees.
func (w *walker) stripMarkup(p *phrase) {
	if !slices.ContainsFunc(p.runs, w.mayHaveMarkup) {
		return
	}
	w.stripped.reset()
	for i, r := range p.runs {
		if i > 0 && p.runs[i-1].end < r.start {
			w.stripped.lineBreak()
		}
		if r.kind == proseRun {
			beforeCode := i+1 < len(p.runs) && p.runs[i+1].kind == literalRun && p.runs[i+1].from == r.to
			w.stripTags(r.from, r.to, beforeCode)
		} else {
			w.stripped.add(r.kind, string(p.shown[r.start:r.end]), r.from, r.to)
		}
	}
	*p, w.stripped = w.stripped, *p
}

// mayHaveMarkup is a quick test that spares most runs. If no fact needs their text, only tags and attribute lists matter.
func (w *walker) mayHaveMarkup(r run) bool {
	text := w.src.text[r.from:r.to]
	return r.kind == proseRun && (len(w.state.tagsIn(r.from, r.to)) > 0 ||
		strings.IndexByte(text, '{') >= 0 && (w.want.allText || !w.inHeading) ||
		w.want.allText && (strings.ContainsAny(text, `[:/@\`) || text[0] == '-'))
}

// stripTags copies the prose at [start, end), less its template tags and marks.
func (w *walker) stripTags(start, end int, beforeCode bool) {
	for _, tag := range w.state.tagsIn(start, end) {
		w.stripMarks(start, max(start, tag.start), false)
		source := w.src.text[tag.start:tag.end]
		isVariable := strings.HasPrefix(source, "{{") && !strings.ContainsAny(source[2:3], "<%#")
		w.addMark(max(start, tag.start), min(end, tag.end), isVariable)
		if tag.start >= start && linkTag().MatchString(source) {
			w.addLink("template", source, "", tag.start, tag.end, tag.start)
		}
		w.showsContent = w.showsContent || w.html.hider == "" && source[1] != '#' && !strings.Contains(source, "endcomment")
		start = min(end, tag.end)
	}
	w.stripMarks(start, end, beforeCode)
}

// stripMarks copies the prose at [start, end), which has no template tag, less its marks.
func (w *walker) stripMarks(start, end int, beforeCode bool) {
	text, at := w.src.text[start:end], 0
	copyTo := func(to int) { w.stripped.add(proseRun, unescape(text[at:to]), start+at, start+to) }
	for m, found := nextMark(text, 0, beforeCode); found; m, found = nextMark(text, at, beforeCode) {
		copyTo(m.start)
		w.addMark(start+m.start, start+m.end, m.shown)
		if text[m.start] == '{' && !w.inHeading {
			w.addAnchor(idIn(text[m.start:m.end]))
		}
		w.showsContent = w.showsContent || text[m.start] == '-' || text[m.start] == ':' // A snippet or a directive stands for content.
		at = m.end
	}
	copyTo(len(text))
}

// addMark keeps a mark in view if it is shown, or if it is in a heading, whose whole text makes its anchor.
func (w *walker) addMark(start, end int, shown bool) {
	w.addMarkup(start, end)
	if shown || w.inHeading {
		w.stripped.add(nameRun, w.src.text[start:end], start, end)
	} else if w.want.placeholders { // A placeholder in a tag's argument still reaches the reader.
		var hidden phrase
		hidden.add(nameRun, w.src.text[start:end], start, end)
		w.addSearchable(&hidden)
	}
}

func (w *walker) addMarkup(start, end int) {
	if w.want.prose {
		w.doc.Markup = append(w.doc.Markup, w.src.span(w.src.text[start:end], start, end))
	}
}

func (b *builder) addAnchor(id string) {
	if id != "" {
		b.doc.Anchors = append(b.doc.Anchors, strings.Clone(id))
	}
}
