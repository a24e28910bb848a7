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
func (r *run) place(ctx context.Context, v *version, f Finding, yield func(*version) bool) bool {
	const few = 8
	pieces := v.within(v.rangeOf(f))
	if r.Prompt == nil || f.Wanted == "" || len(pieces) == 0 || api.CountWords(v.text) < min(api.CountWords(f.Wanted), few) {
		return true
	}
	var choices [][]edit
	switch literal := r.spelled(f.Wanted); {
	case isHeading(literal):
		choices = v.headingEdits(f, literal)
	case f.Where == api.AtStart:
		choices = r.openingEdits(v, f, literal, pieces[0])
	case f.Where == api.AtEnd:
		choices = r.endingEdits(v, f, literal, pieces)
	}
	for _, edits := range choices {
		for i := range edits {
			edits[i].targets = []Finding{f}
		}
		if !r.offer(ctx, v, yield, edits...) {
			return false
		}
	}
	return true
}

// insertBreak puts a line such as *** between two paragraphs, where it is farthest from any other.
func (r *run) insertBreak(ctx context.Context, v *version, f Finding, yield func(*version) bool) bool {
	if r.Prompt == nil || f.Shortfall == 0 || !slices.Equal(skeleton("\n"+f.Wanted), []facts.BlockKind{facts.BreakBlock}) {
		return true
	}
	at, farthest := 0, 0
	for i, p := range v.pieces() {
		if i == 0 || p.Item >= 0 || !strings.HasSuffix(v.text[:p.Start], "\n\n") || !wording.IsEnded(v.pieces()[i-1].Text) {
			continue
		}
		above := v.text[strings.LastIndex(v.text[:p.Start], f.Wanted)+1 : p.Start]
		below, _, _ := strings.Cut(v.text[p.Start:], f.Wanted)
		if words := min(api.CountWords(above), api.CountWords(below)); words > farthest {
			at, farthest = p.Start, words
		}
	}
	return farthest == 0 || r.offer(ctx, v, yield, edit{span: span{at, at}, text: f.Wanted + "\n\n", targets: []Finding{f}})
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

// headingEdits inserts a heading above the document's opening sentences, if no heading but the title comes before them.
func (v *version) headingEdits(f Finding, heading string) [][]edit {
	end := len(v.text)
	if f.Where == api.Before {
		end = v.rangeOf(f).start
	}
	above := v.within(span{0, end})
	if len(above) > 0 && above[0].Kind == facts.Heading && strings.HasPrefix(v.source(spanOf(above[0])), "# ") {
		above = above[1:]
	}
	first := slices.IndexFunc(above, func(p facts.Piece) bool { return p.Kind == facts.Sentence && wording.IsEnded(p.Text) })
	if first < 0 || slices.ContainsFunc(above, func(p facts.Piece) bool { return p.Kind == facts.Heading }) {
		return nil
	}
	at := strings.LastIndexByte(v.text[:above[first].Block], '\n') + 1
	return [][]edit{{{span: span{at, at}, text: heading + "\n\n"}}}
}

// openingEdits returns the ways to start the text with a literal: in place of the model's paraphrase of it, or else before the text.
// A literal that is only the start of a sentence is left to the model.
func (r *run) openingEdits(v *version, f Finding, literal string, first facts.Piece) (choices [][]edit) {
	whole := v.trimmed(v.rangeOf(f))
	at := span{whole.start, whole.start}
	switch {
	case api.CountWords(literal) == 0:
		return [][]edit{{{span: at, text: literal}}}
	case !wording.IsEnded(literal) && !strings.HasSuffix(literal, ",") && api.CountWords(literal) < 6:
		return nil
	case r.isAttempt(v, first, literal):
		choices = append(choices, []edit{{span: span{whole.start, first.End}, text: literal}})
	}
	return append(choices, []edit{{span: at, text: literal + "\n\n"}}, []edit{{span: at, text: literal + " "}})
}

// endingEdits returns the ways to end the text with a literal, removing the model's paraphrase of it.
func (r *run) endingEdits(v *version, f Finding, literal string, pieces []facts.Piece) (choices [][]edit) {
	whole := v.trimmed(v.rangeOf(f))
	at := span{whole.end, whole.end}
	if api.CountWords(literal) == 0 {
		return [][]edit{{{span: at, text: literal}}}
	}
	last := span{whole.start + strings.LastIndexByte(v.source(whole), '\n') + 1, whole.end}
	if last.start > whole.start && r.isSignature(v.source(last), literal) {
		choices = append(choices, []edit{{span: last, text: literal}})
	}
	var before []edit
	for i, p := range slices.Backward(pieces) {
		if !r.isAttempt(v, p, literal) {
			continue
		}
		if i == len(pieces)-1 {
			edits := []edit{{span: span{p.Start, whole.end}, text: literal}}
			if quoted := v.source(whole); strings.Count(quoted, `"`) == 2 && quoted[0] == '"' && strings.HasSuffix(quoted, `"`) && i > 0 {
				edits = slices.Insert(edits, 0, edit{span: span{whole.start, whole.start + 1}}) // The closing quotation mark is replaced too.
			}
			choices = append(choices, edits)
		} else if p.Item < 0 {
			before = []edit{{span: v.withGap(spanOf(p))}}
		}
		break
	}
	joints := []string{"\n\n", " "}
	if pieces[0].Block == pieces[len(pieces)-1].Block {
		slices.Reverse(joints)
	}
	for _, joint := range joints {
		choices = append(choices, append(slices.Clip(before), edit{span: at, text: joint + literal}))
	}
	return choices
}

// isSignature reports whether a model's last line stands in for a short literal: the line contains the same words, or is a
// placeholder in brackets.
func (r *run) isSignature(line, literal string) bool {
	standsIn := isPlaceholder(line) && !wording.IsEnded(literal)
	isKept := slices.ContainsFunc(r.Kept, func(own string) bool { return strings.Contains(own, line) })
	return !isKept && (standsIn || len(wording.Terms(line)) > 0 && maps.Equal(wording.Terms(line), wording.Terms(literal)))
}

// isAttempt reports whether a sentence of the model's says what a literal does, and little else.
func (r *run) isAttempt(v *version, p facts.Piece, literal string) bool {
	const most = 0.6
	own, wanted := wording.Terms(p.Text), wording.Terms(literal)
	return p.Kind == facts.Sentence && !slices.Contains(r.Kept, v.source(spanOf(p))) &&
		wording.Shared(own, wanted) >= most && wording.Shared(wanted, own) >= most
}

func (v *version) trimmed(s span) span {
	text := v.source(s)
	s.start += len(text) - len(strings.TrimLeft(text, " \n"))
	return span{s.start, s.start + len(strings.Trim(text, " \n"))}
}
