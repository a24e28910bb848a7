package draft

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// restoreEdits reapplies a person's edits to a revision.
func (w *Writer) restoreEdits(d *document) {
	old := w.piecesOf(w.Draft)
	restored := w.restoreWritten(d, old)
	deleted := w.deletions(old)
	w.remove(d, old, func(p facts.Piece) bool {
		return w.isRemoved(p, old) || bringsBack(p.Text, deleted) || w.isSplitFrom(d.text, p, restored)
	})
	d.text = strings.TrimSpace(d.text) + "\n"
}

// restore replaces a range of the text on a person's behalf, and records that.
func (d *document) restore(start, end int, text string) {
	d.changes = append(d.changes, journal.Repair{
		Kind: journal.Restored, Rule: session.HumanRule, Before: d.text[start:end], After: strings.TrimSpace(text),
	})
	d.text = d.text[:start] + text + d.text[end:]
}

// restoreWritten puts each piece that a person wrote in place of the model's rewording of it, or else after the closest
// match to the piece that preceded it. It returns the source of each piece that it restores.
func (w *Writer) restoreWritten(d *document, old []facts.Piece) (restored []string) {
	for i, p := range old {
		source := w.Draft[p.Start:p.End]
		if !slices.Contains(w.Edits.Wrote, source) || strings.Contains(d.text, source) {
			continue
		}
		now := w.piecesOf(d.text)
		if reworded, ok := counterpart(old, i, now); ok && !slices.Contains(w.Edits.Wrote, d.text[reworded.Start:reworded.End]) {
			d.restore(reworded.Start, reworded.End, w.originalsOf(reworded, now, old, i))
		} else {
			at, text := w.placeFor(old, i, d.text, now)
			d.restore(at, at, text)
		}
		restored = append(restored, source)
	}
	return restored
}

// isSplitFrom reports whether a new sentence stands beside a restored piece, and has only its terms. The model split that piece.
func (w *Writer) isSplitFrom(text string, p facts.Piece, restored []string) bool {
	before, after, terms := strings.TrimRight(text[:p.Start], " "), strings.TrimLeft(text[p.End:], " "), wording.Terms(p.Text)
	return slices.ContainsFunc(restored, func(whole string) bool {
		isBeside := strings.HasSuffix(before, whole) || strings.HasPrefix(after, whole)
		return isBeside && len(terms) > 0 && wording.Shared(terms, wording.Terms(whole)) == 1 && !strings.Contains(w.Draft, text[p.Start:p.End])
	})
}

// remove takes out each unwanted sentence or heading, unless a person wrote it. Any other facts in it get their old words back.
func (w *Writer) remove(d *document, old []facts.Piece, isUnwanted func(facts.Piece) bool) {
	now := w.piecesOf(d.text)
	laterBlock := -1 // This is the block of the nearest later piece that stays.
	for i, p := range slices.Backward(now) {
		isProse := p.Kind == facts.Sentence || p.Kind == facts.Heading
		isOwn := func(sentence string) bool { return strings.Contains(d.text[p.Start:p.End], sentence) }

		if !isProse || slices.ContainsFunc(w.Edits.Wrote, isOwn) || !isUnwanted(p) {
			laterBlock = p.Block
			continue
		}
		now[i].Text = w.originalsOf(p, now, old, -1)
		if now[i].Text != "" {
			d.restore(p.Start, p.End, now[i].Text)
			laterBlock = p.Block
			continue
		}
		isAlone := p.Start == p.Block && laterBlock != p.Block
		if isAlone && p.Item >= 0 {
			p.Start = p.Item
			d.text = d.text[:p.End] + renumbered(d.text[p.End:], d.text[strings.LastIndexByte(d.text[:p.Item], '\n')+1:p.Block])
		}
		start, end := len(strings.TrimRight(d.text[:p.Start], " \n")), len(d.text)-len(strings.TrimLeft(d.text[p.End:], " \n"))
		// The space on one side goes too. The break that stays is the larger, so that no two blocks are joined.
		if laterBlock == p.Block || isAlone && strings.Count(d.text[start:p.Start], "\n") > strings.Count(d.text[p.End:end], "\n") {
			d.restore(p.Start, end, "")
		} else {
			d.restore(start, p.End, "")
		}
	}
}

// originalsOf returns the source of the old pieces whose facts only one piece of a revision has, so that they can take its place.
// That always includes old[own], unless own is -1.
func (w *Writer) originalsOf(merged facts.Piece, now, old []facts.Piece, own int) (text string) {
	var known map[string]bool
	if own >= 0 {
		known = wording.Terms(old[own].Text)
	}
	previous := -1
	for i, p := range old {
		terms := newTerms(p.Text, known)
		says := func(other facts.Piece) bool {
			return other.Kind == p.Kind && len(terms) > 0 && wording.Shared(terms, wording.Terms(other.Text)) >= alike
		}
		saysToo := func(other facts.Piece) bool { return other.Start != merged.Start && says(other) }
		if i != own && (p.Kind != facts.Sentence || !says(merged) || slices.ContainsFunc(now, saysToo)) {
			continue
		}
		isItem := p.Item >= 0 && p.Start == p.Block
		switch {
		case previous >= 0 && (previous == i-1 || isItem):
			text += w.Draft[old[i-1].End:p.Start]
		case previous >= 0 && !wording.IsChinese(p.Text):
			text += " "
		case previous < 0 && isItem && merged.Item < 0 && merged.Start == merged.Block:
			text += w.Draft[p.Item:p.Start]
		}
		text, previous = text+w.Draft[p.Start:p.End], i
	}
	return text
}

// A deletion is what a person took out with a sentence: the figures and terms that neither the document nor their request has.
type deletion struct {
	figures []wording.Figure
	terms   map[string]bool
}

func (w *Writer) deletions(kept []facts.Piece) (all []deletion) {
	texts := []string{w.Brief.Rejection}
	for _, p := range kept {
		texts = append(texts, p.Text)
	}
	rest := strings.Join(texts, "\n")
	figures, terms := slices.Collect(wording.Figures(rest)), wording.Terms(rest)
	isKept := func(f wording.Figure) bool { return f.Casual() || slices.ContainsFunc(figures, f.Supports) }
	for _, sentence := range w.Edits.Removed {
		all = append(all, deletion{slices.DeleteFunc(slices.Collect(wording.Figures(sentence)), isKept), newTerms(sentence, terms)})
	}
	return all
}

// bringsBack reports whether a text has a figure of some deletion, or all of its terms if there are several.
func bringsBack(text string, deleted []deletion) bool {
	figures, terms := slices.Collect(wording.Figures(text)), wording.Terms(text)
	isInText := func(gone wording.Figure) bool {
		return slices.ContainsFunc(figures, func(f wording.Figure) bool { return f.Value == gone.Value && f.Unit == gone.Unit })
	}
	return slices.ContainsFunc(deleted, func(d deletion) bool {
		return slices.ContainsFunc(d.figures, isInText) || len(d.terms) > 1 && wording.Shared(d.terms, terms) == 1
	})
}

// newTerms returns the terms of a text that are not known.
func newTerms(text string, known map[string]bool) map[string]bool {
	terms := wording.Terms(text)
	maps.DeleteFunc(terms, func(term string, _ bool) bool { return known[term] })
	return terms
}

var itemNumber = wording.Pattern(`^([ >]*)(\d{1,9})([.)] )`)

// renumbered closes the gap in a list's numbers. It takes the text after an item that is deleted, and that item's marker.
func renumbered(after, marker string) string {
	deleted := itemNumber().FindStringSubmatch(marker)
	if deleted == nil {
		return after
	}
	number, _ := strconv.Atoi(deleted[2])
	lines := strings.SplitAfter(after, "\n")
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(line, deleted[1]+strconv.Itoa(number+1)+deleted[3]); ok {
			lines[i] = deleted[1] + strconv.Itoa(number) + deleted[3] + rest
			number++
		} else if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, deleted[1]+" ") {
			break
		}
	}
	return strings.Join(lines, "")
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
