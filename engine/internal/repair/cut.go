package repair

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// split mends a paragraph or a line that is too long by breaking it, which changes no word.
func (r *run) split(ctx context.Context, v *version, f Finding, yield func(*version) bool) bool {
	unit, at := v.unit(f), v.rangeOf(f)
	if f.Excess == 0 || f.Where != "" || unit == nil || unit[0].Kind != facts.Sentence {
		return true
	}
	if line := v.source(at); f.Unit != "words" && f.Column == 1 && !strings.Contains(line, "\n") {
		// A rule may count characters or bytes.
		for _, width := range slices.Compact([]int{utf8.RuneCountInString(line) - f.Excess, len(line) - f.Excess}) {
			e := edit{span: at, text: wrap(line, width), targets: []Finding{f}}
			if !slices.Equal(skeleton(v.text), skeleton(v.text[:e.start]+e.text+v.text[e.end:])) {
				continue
			}
			if next := r.applyAndCheck(ctx, v, e); next != nil && next.improves(v, []edit{e}) {
				return yield(next)
			}
		}
	}
	if len(unit) < 2 || unit[0].Column > 1 {
		return true
	}
	for _, i := range slices.Compact([]int{len(unit) / 2, 1}) {
		e := edit{span: span{unit[i-1].End, unit[i].Start}, text: "\n\n", targets: []Finding{f}, around: spanOf(unit[i-1 : i+1]...)}
		if !r.offer(ctx, v, yield, e) {
			return false
		}
	}
	return true
}

// wrap breaks a line before words that start with a letter, and never inside code or a link.
func wrap(line string, width int) string {
	words := strings.SplitAfter(line, " ")
	indent := strings.Repeat(" ", max(0, strings.IndexFunc(line, func(r rune) bool { return !strings.ContainsRune(" -*+.)0123456789", r) })))
	var out strings.Builder
	current, open := "", false
	for _, word := range words {
		first, _ := utf8.DecodeRuneInString(word)
		if !open && unicode.IsLetter(first) && len(current) > len(indent) &&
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
func (r *run) deletePlaceholder(ctx context.Context, v *version, f Finding, yield func(*version) bool) bool {
	at := v.rangeOf(f)
	line := span{strings.LastIndexByte(v.text[:at.start], '\n') + 1, at.end + strings.IndexByte(v.text[at.end:]+"\n", '\n')}
	blank := v.source(at)
	if f.Unplaced || !isPlaceholder(blank) || strings.Trim(v.source(line), " *_") != blank {
		return true
	} else if r.Prompt != nil && !slices.ContainsFunc(r.Kept, func(own string) bool { return strings.Contains(own, blank) }) {
		r.offer(ctx, v, yield, edit{span: v.withGap(line), targets: []Finding{f}})
	}
	return false
}

// cut deletes the last sentences of paragraphs, the least informative first, until the excess is gone.
// It leaves at least half of the words.
func (r *run) cut(ctx context.Context, v *version, f Finding, yield func(*version) bool) bool {
	if f.Excess == 0 || r.Prompt == nil || !f.Unplaced && f.Where != api.Anywhere && v.isRewritable(f) {
		return true
	}
	least, count := api.CountWords(v.text)/2, v.counts[identity(f)]
	for next := v; ; {
		earlier := next
		for _, s := range r.cutCandidates(earlier, f) {
			next = r.applyAndCheck(ctx, earlier, edit{span: s, targets: []Finding{f}})
			if next != nil && next.weight(f) < earlier.weight(f) && api.CountWords(next.text) >= least {
				if _, brought := next.newFinding(earlier.counts, earlier.Waiting); !brought {
					break
				}
			}
			next = earlier
		}
		switch left := next.counts[identity(f)]; {
		case next == earlier: // Shorter sentences may do the rest.
			f.Excess = next.weight(f)
			return next == v || !next.isSlight(f) || yield(next)
		case left == 0, left < count && f.Where != api.Anywhere:
			return yield(next)
		}
	}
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
		spans, loss[s] = append(spans, s), float64(lost)/math.Max(1, float64(api.CountWords(p.Text)))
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
	start := strings.LastIndexByte(v.text[:p.Start], '\n') + 1
	whole := v.withGap(span{start, p.End})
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
