package draft

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// What a sentence is worth to the task, for one that tells no fact of its own. A fact is worth its importance, which is at least 0.
const (
	unsupported = iota - 3
	repeated
	pleasantry
	// indispensable is for what the document's form needs, and for its one apology or thanks.
	indispensable = 100
)

func (w *Writer) worth(p piece) float64 {
	v, source := w.verdict(p), w.sourceOf(p)
	switch {
	case w.theirs[p.raw], p.Kind == facts.Code, p.Kind == facts.TableHeader:
		return indispensable
	case claim.IsCourtesy(p.Text) && claim.IsEnded(p.Text) && len(claim.NewPassage(p.Text).Figures()) == 0:
		if w.isOnlyCourtesy(p) {
			return indispensable
		}
		return pleasantry
	case v.Kind == claim.NoClaim:
		return indispensable
	case !w.sourced() || !w.isDrawn():
		// With nothing to go by, the end of the longest paragraph goes first.
		return -float64(p.End - p.block.start)
	case source == nil || v.Doubted() && len(claim.NewPassage(p.Text).Figures()) == 0:
		return unsupported
	case w.isToldElsewhere(claim.NewPassage(p.Text), p):
		return repeated
	}
	// The sentence's own figures count, and not those of its source that it has left out.
	worth := w.importance(claim.NewPassage(p.Text))
	if p.Item >= 0 && w.isDemandedItem(p.block) {
		worth += 2
	}
	return worth
}

// isDemandedItem reports an item of a list that the task asks for, which is taken to be the last one that meets the demand.
func (w *Writer) isDemandedItem(b *block) bool {
	return slices.ContainsFunc(w.task.lists, func(l listDemand) bool { return slices.Contains(lastRun(l.items(w.doc), w.doc), b) })
}

// isOnlyCourtesy reports whether no other sentence apologises, thanks or congratulates as this one does.
func (w *Writer) isOnlyCourtesy(p piece) bool {
	return slices.ContainsFunc(courtesies, func(pair [2]func() *regexp.Regexp) bool {
		return pair[1]().MatchString(p.Text) && !slices.ContainsFunc(w.doc.pieces, func(other piece) bool { return other.Start < p.Start && pair[1]().MatchString(other.Text) })
	})
}

// spareWords counts those that could be cut with no fact lost.
func (w *Writer) spareWords() (words int) {
	for _, p := range w.doc.pieces {
		if w.worth(p) < 0 {
			words += api.CountWords(p.Text)
		}
	}
	return words
}

// trim cuts the sentences that matter least to the task, the later first, until the document is short enough.
func (w *Writer) trim(ctx context.Context) error {
	if !w.isLong(w.doc) || len(w.Outline.Headings) == 0 && !w.isDrawn() {
		return nil
	}
	worths, pieces := map[string]float64{}, slices.Clone(w.doc.pieces)
	for _, p := range pieces {
		worths[p.raw] = w.worth(p)
	}
	slices.Reverse(pieces)
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(worths[a.raw], worths[b.raw]) })
	for _, old := range pieces {
		p, ok := w.doc.find(old.raw)
		if !w.isLong(w.doc) || worths[old.raw] == indispensable {
			break
		}
		// Of two sentences that repeat each other, only one may go.
		if ok && (worths[p.raw] != repeated || w.worth(p) == repeated) && w.doc.words-api.CountWords(p.Text) >= w.Demands.MinWords {
			if err := w.drop(ctx, cutOut, p); err != nil {
				return err
			}
		}
	}
	return nil
}
