package repair

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// place inserts a literal that needs no words around it: an opening, an ending, or a heading over text that lacks one.
// It skips a draft so short that the literal would be most of it.
func (s *search) place(ctx context.Context) {
	const few = 8
	f := s.finding
	pieces := s.within(s.rangeOf(f))
	if !s.isDraft() || f.Wanted == "" || len(pieces) == 0 || api.CountWords(s.text) < min(api.CountWords(f.Wanted), few) {
		return
	}
	switch literal, whole := s.spelled(f.Wanted), s.trimmed(s.rangeOf(f)); {
	case isHeading(literal):
		s.placeHeading(ctx, literal)
	case f.Where == api.AtStart:
		s.placeOpening(ctx, literal, whole, pieces[0])
	case f.Where == api.AtEnd:
		s.placeEnding(ctx, literal, whole, pieces)
	}
}

// insertBreak puts a line such as *** between two paragraphs, where it is farthest from any other.
func (s *search) insertBreak(ctx context.Context) {
	line := s.finding.Wanted
	if !s.isDraft() || s.finding.Shortfall == 0 || !slices.Equal(skeleton("\n"+line), []facts.BlockKind{facts.BreakBlock}) {
		return
	}
	at, farthest := 0, 0
	for i, p := range s.pieces() {
		if i == 0 || p.Item >= 0 || !strings.HasSuffix(s.text[:p.Start], "\n\n") || !wording.IsEnded(s.pieces()[i-1].Text) {
			continue
		}
		above := s.text[strings.LastIndex(s.text[:p.Start], line)+1 : p.Start]
		below, _, _ := strings.Cut(s.text[p.Start:], line)
		if words := min(api.CountWords(above), api.CountWords(below)); words > farthest {
			at, farthest = p.Start, words
		}
	}
	if farthest > 0 {
		s.offer(ctx, insertion(at, line+"\n\n"))
	}
}

func isHeading(text string) bool {
	return strings.HasPrefix(text, "#") && strings.HasPrefix(strings.TrimLeft(text, "#"), " ")
}

// spelled returns a lower-case literal in the case that the task or the sources use, since its rule may ignore case.
func (r *run) spelled(literal string) string {
	own := regexp.MustCompile(`(?i)` + regexp.QuoteMeta(strings.ToValidUTF8(literal, ""))).FindString(r.known())
	if own != "" && literal == strings.ToLower(literal) {
		return own
	}
	return literal
}

// placeHeading inserts a heading above the document's opening sentences, if no heading but the title comes before them.
func (s *search) placeHeading(ctx context.Context, heading string) {
	end := len(s.text)
	if s.finding.Where == api.Before {
		end = s.rangeOf(s.finding).start
	}
	above := s.within(span{0, end})
	if len(above) > 0 && above[0].Kind == facts.Heading && strings.HasPrefix(s.source(spanOf(above[0])), "# ") {
		above = above[1:]
	}
	first := slices.IndexFunc(above, func(p facts.Piece) bool { return p.Kind == facts.Sentence && wording.IsEnded(p.Text) })
	if first >= 0 && !slices.ContainsFunc(above, func(p facts.Piece) bool { return p.Kind == facts.Heading }) {
		s.offer(ctx, insertion(s.lineStart(above[first].Block), heading+"\n\n"))
	}
}

// placeOpening starts a span with a literal: in place of the model's paraphrase of it, or else before the text.
// A literal that is only the start of a sentence is left to the model.
func (s *search) placeOpening(ctx context.Context, literal string, whole span, first facts.Piece) {
	switch words := api.CountWords(literal); {
	case words == 0:
		s.offer(ctx, insertion(whole.start, literal))
	case wording.IsEnded(literal), strings.HasSuffix(literal, ","), words >= 6:
		if s.isParaphrase(first, literal) {
			s.offer(ctx, edit{span: span{whole.start, first.End}, text: literal})
		}
		s.offer(ctx, insertion(whole.start, literal+"\n\n"))
		s.offer(ctx, insertion(whole.start, literal+" "))
	}
}

// placeEnding ends a span with a literal, removing the model's paraphrase of it.
func (s *search) placeEnding(ctx context.Context, literal string, whole span, pieces []facts.Piece) {
	if api.CountWords(literal) == 0 {
		s.offer(ctx, insertion(whole.end, literal))
		return
	}
	if last := (span{s.lineStart(whole.end), whole.end}); last.start > whole.start && s.isSignature(s.source(last), literal) {
		s.offer(ctx, edit{span: last, text: literal})
	}
	var before []edit
	for i, p := range slices.Backward(pieces) {
		if !s.isParaphrase(p, literal) {
			continue
		}
		if i == len(pieces)-1 {
			edits := []edit{{span: span{p.Start, whole.end}, text: literal}}
			if quoted := s.source(whole); strings.Count(quoted, `"`) == 2 && quoted[0] == '"' && strings.HasSuffix(quoted, `"`) && i > 0 {
				edits = slices.Insert(edits, 0, edit{span: span{whole.start, whole.start + 1}}) // The closing quotation mark is replaced too.
			}
			s.offer(ctx, edits...)
		} else if p.Item < 0 {
			before = []edit{{span: s.withGap(spanOf(p))}}
		}
		break
	}
	joints := []string{"\n\n", " "}
	if pieces[0].Block == pieces[len(pieces)-1].Block {
		slices.Reverse(joints)
	}
	for _, joint := range joints {
		s.offer(ctx, append(before, insertion(whole.end, joint+literal))...)
	}
}

// isSignature reports whether a model's last line stands in for a short literal: the line contains the same words, or is a
// placeholder in brackets.
func (r *run) isSignature(line, literal string) bool {
	standsIn := isPlaceholder(line) && !wording.IsEnded(literal)
	isKept := slices.ContainsFunc(r.Kept, func(own string) bool { return strings.Contains(own, line) })
	return !isKept && (standsIn || len(wording.Terms(line)) > 0 && maps.Equal(wording.Terms(line), wording.Terms(literal)))
}

// isParaphrase reports whether a sentence of the model's says what a literal does, and little else.
func (s *search) isParaphrase(p facts.Piece, literal string) bool {
	const most = 0.6
	own, wanted := wording.Terms(p.Text), wording.Terms(literal)
	return p.Kind == facts.Sentence && !slices.Contains(s.Kept, s.source(spanOf(p))) &&
		wording.Shared(own, wanted) >= most && wording.Shared(wanted, own) >= most
}

func (v *version) trimmed(s span) span {
	text := v.source(s)
	s.start += len(text) - len(strings.TrimLeft(text, " \n"))
	return span{s.start, s.start + len(strings.Trim(text, " \n"))}
}
