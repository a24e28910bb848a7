package facts

import "strings"

// A sifter takes out of a phrase's prose all that is none: template tags, attribute lists, labels, paths and the like.
// This is the one place where they are told from prose, so that every fact, rule and repair agrees.
type sifter struct {
	*walker
	out *phrase
}

// sift does that to a phrase that has been read. In a heading nothing is taken out of view, since its text makes its anchor.
func (w *walker) sift(p *phrase) {
	if !w.maySift(p) {
		return
	}
	s := sifter{w, &w.spare}
	s.out.reset()
	for i, r := range p.runs {
		if i > 0 && p.runs[i-1].end < r.start {
			s.out.lineBreak()
		}
		if r.kind == proseRun {
			s.run(r.from-w.base, r.to-w.base, i+1 < len(p.runs) && p.runs[i+1].kind == literalRun && p.runs[i+1].from == r.to)
		} else {
			s.out.add(r.kind, string(p.shown[r.start:r.end]), r.from, r.to)
		}
	}
	*p, w.spare = w.spare, *p
}

// maySift is a quick test that spares most phrases. If no fact needs their text, only tags and attribute lists matter.
func (w *walker) maySift(p *phrase) bool {
	for _, r := range p.runs {
		text := w.src.text[r.from:r.to]
		if r.kind == proseRun && (strings.IndexByte(text, '{') >= 0 && (w.want.reading || !w.inHeading) || len(w.state.tagsIn(r.from-w.base, r.to-w.base)) > 0 || w.want.reading && (strings.ContainsAny(text, `[:/@\`) || text[0] == '-')) {
			return true
		}
	}
	return false
}

// run sifts the prose at body[start:end].
func (s sifter) run(start, end int, beforeCode bool) {
	for _, tag := range s.state.tagsIn(start, end) {
		s.text(start, max(start, tag.start), false)
		source := s.body[tag.start:tag.end]
		isVariable := strings.HasPrefix(source, "{{") && !strings.ContainsAny(source[2:3], "<%#")
		s.mark(max(start, tag.start), min(end, tag.end), isVariable)
		if tag.start >= start && linkTag().MatchString(source) {
			s.addLink("template", source, "", tag.start, tag.end, tag.start)
		}
		s.drawn = s.drawn || s.html.hider == "" && source[1] != '#' && !strings.Contains(source, "endcomment")
		start = min(end, tag.end)
	}
	s.text(start, end, beforeCode)
}

// text sifts body[start:end], which has no template tag.
func (s sifter) text(start, end int, beforeCode bool) {
	text, at := s.body[start:end], 0
	for m, found := nextMark(text, 0, beforeCode); found; m, found = nextMark(text, at, beforeCode) {
		s.prose(start+at, start+m.start)
		s.mark(start+m.start, start+m.end, m.shown)
		if text[m.start] == '{' && !s.inHeading {
			s.addAnchor(idIn(text[m.start:m.end]))
		}
		s.drawn = s.drawn || text[m.start] == '-' || text[m.start] == ':' // A snippet or a directive stands for content.
		at = m.end
	}
	s.prose(start+at, end)
}

func (s sifter) prose(start, end int) {
	s.out.add(proseRun, s.state.unescape(s.body[start:end]), s.base+start, s.base+end)
}

func (s sifter) mark(start, end int, shown bool) {
	text := s.body[start:end]
	s.addMarkup(start, end)
	if shown || s.inHeading {
		s.out.add(nameRun, text, s.base+start, s.base+end)
	} else if s.want.placeholders { // A placeholder in a tag's argument still reaches the reader.
		var unseen phrase
		unseen.add(nameRun, text, s.base+start, s.base+end)
		s.addSearchable(&unseen)
	}
}

func (w *walker) addMarkup(start, end int) {
	if w.want.prose {
		w.doc.Markup = append(w.doc.Markup, w.src.span(w.body[start:end], w.base+start, w.base+end))
	}
}

func (b *builder) addAnchor(id string) {
	if id != "" {
		b.doc.Anchors = append(b.doc.Anchors, strings.Clone(id))
	}
}
