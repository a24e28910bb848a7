package repair

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// split mends a paragraph or a line that is too long by breaking it, which changes no word.
func (s *search) split(ctx context.Context) {
	f := s.finding
	unit, at := s.unit(f), s.rangeOf(f)
	if f.Excess == 0 || f.Where != "" || unit == nil || unit[0].Kind != facts.Sentence {
		return
	}
	if line := s.source(at); f.Unit != "words" && f.Column == 1 && !strings.Contains(line, "\n") {
		// A rule may count characters or bytes.
		for _, width := range slices.Compact([]int{utf8.RuneCountInString(line) - f.Excess, len(line) - f.Excess}) {
			e := edit{span: at, text: wrap(line, width), targets: []Finding{f}}
			if next := s.attemptWithinBlocks(ctx, e); next != nil && next.improves(s.version, []edit{e}) {
				s.submit(ctx, next)
				return
			}
		}
	}
	if len(unit) > 1 && unit[0].Column <= 1 {
		for _, i := range slices.Compact([]int{len(unit) / 2, 1}) {
			s.offer(ctx, edit{span: span{unit[i-1].End, unit[i].Start}, text: "\n\n", around: spanOf(unit[i-1 : i+1]...)})
		}
	}
}

// wrap breaks a line before words that start with a letter, and never inside code or a link.
func wrap(line string, width int) string {
	indent := strings.Repeat(" ", max(0, strings.IndexFunc(line, func(r rune) bool { return !strings.ContainsRune(" -*+.)0123456789", r) })))
	var out strings.Builder
	current, open := "", false
	for word := range strings.SplitAfterSeq(line, " ") {
		if !open && unicode.IsLetter(wording.FirstRune(word)) && len(current) > len(indent) &&
			utf8.RuneCountInString(current+strings.TrimRight(word, " ")) > width {
			out.WriteString(strings.TrimRight(current, " ") + "\n")
			current = indent
		}
		current += word
		open = strings.Count(current, "`")%2 == 1 || strings.Count(current, "[") > strings.Count(current, "]")
	}
	return out.String() + current
}

// isPlaceholder reports whether a text is in square brackets, which stand for something that its writer did not know.
func isPlaceholder(text string) bool {
	return strings.HasPrefix(text, "[") && strings.Index(text, "]") == len(text)-1
}

// deletePlaceholder deletes a placeholder that is alone on its line, such as [Your Name], from a draft.
// No later move is tried, since the model could only invent what belongs there.
func (s *search) deletePlaceholder(ctx context.Context) {
	at := s.rangeOf(s.finding)
	blank, line := s.source(at), span{s.lineStart(at.start), at.end + strings.IndexByte(s.text[at.end:]+"\n", '\n')}
	s.isClosed = !s.finding.Unplaced && isPlaceholder(blank) && strings.Trim(s.source(line), " *_") == blank
	if s.isClosed && s.isDraft() && !slices.ContainsFunc(s.Kept, func(own string) bool { return strings.Contains(own, blank) }) {
		s.offer(ctx, edit{span: s.withGap(line)})
	}
}

// cut deletes the last sentences of paragraphs, the least informative first, until the excess is gone.
// It leaves at least half of the words.
func (s *search) cut(ctx context.Context) {
	f, id := s.finding, identity(s.finding)
	if f.Excess == 0 || !s.isDraft() || !f.Unplaced && f.Where != api.Anywhere && s.isRewritable(f) {
		return
	}
	v := s.version
	for next := s.cutSentence(ctx, v); next != nil; next = s.cutSentence(ctx, v) {
		if v = next; v.counts[id] == 0 || v.counts[id] < s.counts[id] && f.Where != api.Anywhere {
			s.submit(ctx, v)
			return
		}
	}
	f.Excess = v.weight(f)
	if v != s.version && v.isSlight(f) { // Shorter sentences may do the rest.
		s.submit(ctx, v)
	}
}

// cutSentence returns a version less the first candidate whose loss reduces the finding and brings no other, or else nil.
func (s *search) cutSentence(ctx context.Context, v *version) *version {
	for _, at := range s.cutCandidates(v, s.finding) {
		next, _ := s.try(ctx, v, edit{span: at, targets: []Finding{s.finding}})
		if next.reduces(v, s.finding) && api.CountWords(next.text) >= api.CountWords(s.text)/2 && !next.brings(v) {
			return next
		}
	}
	return nil
}

// cutCandidates lists the removable sentences, starting with those that lose the fewest source terms and figures for each word saved.
func (r *run) cutCandidates(v *version, target Finding) (spans []span) {
	const figureWorth = 3
	pieces, needed := v.pieces(), wording.Terms(r.known())
	uses, figures := map[string]int{}, map[string]int{}
	for _, p := range pieces {
		for term := range wording.Terms(p.Text) {
			uses[term]++
		}
		for f := range wording.Figures(p.Text) {
			figures[f.Value]++
		}
	}
	loss := map[span]float64{}
	for i, p := range pieces {
		s, ok := v.removable(i, !target.isLength())
		if !ok || slices.Contains(r.Kept, v.source(spanOf(p))) {
			continue
		}
		lost := 0
		for term := range wording.Terms(p.Text) {
			if needed[term] && uses[term] == 1 {
				lost++
			}
		}
		for f := range wording.Figures(p.Text) {
			if !f.Casual() && figures[f.Value] == 1 {
				lost += figureWorth
			}
		}
		spans, loss[s] = append(spans, s), float64(lost)/float64(max(1, api.CountWords(p.Text)))
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(loss[a], loss[b]), b.start-a.start) })
	return spans
}

// removable returns the span to delete with piece i, and whether that is safe. Only the last sentence of a block can go, and not if other
// text depends on it: the opening, a greeting or signature, a lead-in, a question or its answer, a section's only text, or a numbered step.
// The last step may go if byCount is set, which means that the rule counts items and not length.
func (v *version) removable(i int, byCount bool) (span, bool) {
	pieces := v.pieces()
	p, next := pieces[i], facts.Piece{Kind: facts.Heading, Item: -1, Block: -1}
	if i+1 < len(pieces) {
		next = pieces[i+1]
	}
	source := v.source(spanOf(p))
	if i == 0 || p.Kind != facts.Sentence || next.Block == p.Block || !isBalanced(source) ||
		wording.IsLeadIn(p.Text) || wording.IsQuestion(p.Text) && i+1 < len(pieces) {
		return span{}, false
	}
	previous := pieces[i-1]
	if previous.Block == p.Block {
		return span{previous.End, p.End}, wording.IsEnded(p.Text) && !wording.IsQuestion(previous.Text)
	}
	isIntroduced := previous.Kind == facts.Heading || !wording.IsEnded(previous.Text) && previous.Item < 0 || wording.IsQuestion(previous.Text)
	whole := v.withGap(span{v.lineStart(p.Start), p.End})
	if p.Item < 0 {
		return whole, wording.IsEnded(p.Text) && !isIntroduced && (next.Kind == facts.Sentence && next.Item < 0 || next.Kind == facts.Heading)
	}
	isNumbered := strings.ContainsAny(v.text[p.Item:p.Start], "0123456789")
	hasChildren := next.Column > p.Column
	return whole, !hasChildren && (next.Item < 0 && !isIntroduced && (byCount || !isNumbered) || next.Item >= 0 && !isNumbered)
}

func isBalanced(markdown string) bool {
	return strings.Count(markdown, "**")%2 == 0 && strings.Count(markdown, "`")%2 == 0 &&
		strings.Count(markdown, "[") == strings.Count(markdown, "]")
}
