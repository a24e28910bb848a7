package draft

import (
	"context"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// revise asks the model to change the document as a person requested, and then restores any of the person's edits that were lost.
func (w *Writer) revise(ctx context.Context, results []rules.Result) (d document, err error) {
	d.text = w.Draft
	w.forgetRemoved()
	for _, part := range slices.Backward(w.partsToRevise()) {
		old := strings.TrimSpace(w.Draft[part.start:part.end])
		q := question{Broken: w.brokenRules(results), Heading: part.heading}
		q.Kept = slices.DeleteFunc(slices.Clone(w.Edits.Wrote), func(sentence string) bool { return !strings.Contains(old, sentence) })
		revised, err := w.askForDocument(ctx, "revise "+w.path(), w.followUp(old, w.instruction("revise", q)))
		if err != nil {
			return d, err
		}
		text := strings.TrimSpace(revised.text)
		if part.heading.Title != "" {
			text, _ = w.sectionIn(text, part.heading)
		}
		if d.cut = d.cut || revised.cut; text != "" {
			d.text = d.text[:part.start] + strings.Replace(w.Draft[part.start:part.end], old, text, 1) + d.text[part.end:]
		}
	}
	d.changes = []journal.Repair{{Kind: journal.Revised, Rule: session.HumanRule}}
	if facts.IsProse(w.path()) {
		w.restoreEdits(&d)
	}
	return d, nil
}

// forgetRemoved takes out of the notes the source of each sentence that a person has deleted or changed, so that the
// model does not bring the fact back.
func (w *Writer) forgetRemoved() {
	for _, sentence := range w.Edits.Removed {
		for _, p := range w.sources.Nearest(sentence, 1) {
			for i, note := range w.opening.Notes {
				w.opening.Notes[i].Text = strings.ReplaceAll(facts.UnixLines(note.Text), p.Source, "")
			}
		}
	}
}

// A part is the text of a document under one heading, or all of it.
type part struct {
	start, end int
	heading    workflow.Heading
}

// partsToRevise returns the sections that the request names.
// If it names none, a document that one call can write is revised whole, and a longer one a section at a time.
func (w *Writer) partsToRevise() []part {
	frontMatter, _ := facts.CutFrontMatter(w.Draft)
	doc, err := facts.Parse(w.path(), []byte(w.Draft), []string{"words"})
	if err != nil || !facts.IsMarkdown(w.path()) {
		return []part{{end: len(w.Draft)}}
	}
	headings := headingsOf(w.piecesOf(w.Draft))
	request := w.Brief.Rejection[strings.LastIndexByte(w.Brief.Rejection, '\n')+1:]
	var all, named []part
	for i, h := range headings {
		p := part{h.End, len(w.Draft), workflow.Heading{Title: h.Text, Level: h.Level}}
		if i+1 < len(headings) {
			p.end = headings[i+1].Start
		}
		if strings.TrimSpace(w.Draft[p.start:p.end]) == "" {
			continue
		}
		if all = append(all, p); h.Level > 1 && strings.Contains(strings.ToLower(request), strings.ToLower(h.Text)) {
			named = append(named, p)
		}
	}
	switch {
	case named != nil:
		return named
	case all != nil && !w.isShort(doc.Words):
		return all
	}
	return []part{{start: strings.Index(w.Draft, frontMatter) + len(frontMatter), end: len(w.Draft)}}
}

// piecesOf splits a text into pieces. It returns nil for a text that is past the parser's limits.
func (w *Writer) piecesOf(text string) []facts.Piece {
	pieces, _ := facts.Pieces(w.path(), text, false)
	return pieces
}

func headingsOf(pieces []facts.Piece) []facts.Piece {
	return slices.DeleteFunc(slices.Clone(pieces), func(p facts.Piece) bool { return p.Kind != facts.Heading })
}

// restoreEdits reapplies a person's edits to a revision. It deletes what they deleted.
// Each piece that they wrote replaces the model's rewording of it, or else goes after the closest match to the piece that preceded it.
func (w *Writer) restoreEdits(d *document) {
	change := func(start, end int, text string) {
		d.changes = append(d.changes, journal.Repair{
			Kind: journal.Restored, Rule: session.HumanRule, Before: d.text[start:end], After: strings.TrimSpace(text),
		})
		d.text = d.text[:start] + text + d.text[end:]
	}
	old := w.piecesOf(w.Draft)
	for i, p := range old {
		source := w.Draft[p.Start:p.End]
		if !slices.Contains(w.Edits.Wrote, source) || strings.Contains(d.text, source) {
			continue
		}
		now := w.piecesOf(d.text)
		if reworded, ok := counterpart(old, i, now); ok && !slices.Contains(w.Edits.Wrote, d.text[reworded.Start:reworded.End]) {
			change(reworded.Start, reworded.End, source)
		} else {
			at, text := w.placeFor(old, i, d.text, now)
			change(at, at, text)
		}
	}
	for _, p := range slices.Backward(w.piecesOf(d.text)) {
		if (p.Kind == facts.Sentence || p.Kind == facts.Heading) && w.isRemoved(p, old) &&
			!slices.Contains(w.Edits.Wrote, d.text[p.Start:p.End]) {
			start := p.Start
			if p.Item >= 0 && p.Start == p.Block && strings.HasPrefix(d.text[p.End:], "\n") {
				start = p.Item
			}
			if start = len(strings.TrimRight(d.text[:start], " \n")); strings.HasPrefix(d.text[p.End:], " ") {
				start, p.End = p.Start, p.End+1
			}
			change(start, p.End, "")
		}
	}
	d.text = strings.TrimSpace(d.text) + "\n"
}

// placeFor returns where old[i] belongs in a revision, whose pieces are now, and that piece with what must go around it.
func (w *Writer) placeFor(old []facts.Piece, i int, revision string, now []facts.Piece) (at int, text string) {
	p := old[i]
	text = w.Draft[strings.LastIndexByte(w.Draft[:p.Block], '\n')+1:p.Block] + w.Draft[p.Start:p.End]
	if i == 0 {
		return 0, text + "\n\n"
	}
	for j := i - 1; j >= 0; j-- {
		before, ok := mostLike(old[j], now)
		if source := w.Draft[old[j].Start:old[j].End]; strings.Count(revision, source) == 1 {
			before.End, ok = strings.Index(revision, source)+len(source), true
		}
		switch {
		case !ok:
		case j == i-1 && (old[j].Block == p.Block || old[j].Item >= 0 && p.Item >= 0 || p.Kind == facts.TableRow):
			return before.End, w.Draft[old[j].End:p.End]
		case j < i-1 && (i+1 == len(old) || old[i+1].Kind == facts.Heading):
			return sectionEnd(now, before.End), "\n\n" + text
		default:
			return before.End + strings.Index(revision[before.End:]+"\n\n", "\n\n"), "\n\n" + text
		}
	}
	return len(strings.TrimRight(revision, "\n")), "\n\n" + text
}

// sectionEnd returns where the last text before the next heading ends.
func sectionEnd(pieces []facts.Piece, at int) int {
	for _, p := range pieces {
		if p.Start >= at && p.Kind == facts.Heading {
			break
		}
		at = max(at, p.End)
	}
	return at
}

// isRemoved reports whether a piece of a revision is more like a sentence that a person deleted than any that they kept.
func (w *Writer) isRemoved(p facts.Piece, kept []facts.Piece) bool {
	most := 0.0
	for _, sentence := range w.Edits.Removed {
		most = max(most, likeness(p.Text, sentence))
	}
	return slices.Contains(w.Edits.Removed, p.Text) || most >= alike && !slices.ContainsFunc(kept, func(other facts.Piece) bool {
		return likeness(p.Text, other.Text) >= most
	})
}

// counterpart returns the piece of a revision that corresponds to old[i]. Headings are matched by position, if their number is unchanged.
func counterpart(old []facts.Piece, i int, now []facts.Piece) (facts.Piece, bool) {
	if headings := headingsOf(now); old[i].Kind == facts.Heading && len(headings) == len(headingsOf(old)) {
		return headings[len(headingsOf(old[:i]))], true
	}
	return mostLike(old[i], now)
}

// alike is the least likeness at which two sentences count as saying the same.
const alike = 0.5

// likeness returns the share of each text's terms that the other contains, averaged over the two.
func likeness(a, b string) float64 {
	own, other := wording.Terms(a), wording.Terms(b)
	return (wording.Shared(own, other) + wording.Shared(other, own)) / 2
}

// mostLike returns the piece that is most like p, if any is alike.
func mostLike(p facts.Piece, pieces []facts.Piece) (like facts.Piece, ok bool) {
	most := alike
	for _, other := range pieces {
		if shared := likeness(p.Text, other.Text); other.Kind == p.Kind && shared >= most {
			like, most, ok = other, shared, true
		}
	}
	return like, ok
}
