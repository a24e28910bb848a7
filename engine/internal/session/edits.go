package session

import (
	"slices"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/facts"
)

// Edits are what a person has done to a model's document.
type Edits struct {
	// Wrote holds the source text of each sentence, heading or other piece that the person wrote or changed.
	Wrote []string
	// Removed holds the plain text of the sentences that the person deleted.
	Removed []string
}

// Any reports whether a person has changed the document.
func (e Edits) Any() bool { return len(e.Wrote)+len(e.Removed) > 0 }

// carryReview updates the review from the stage's last end to match the document's current text and digest.
// An unchanged piece keeps its entry. Any other piece counts as a person's edit, unless a model wrote the current file.
func (s *Stage) carryReview(output, text, digest string) (_ *journal.Review, edits Edits) {
	review, isModels, earlier := journal.Review{Path: output}, s.writtenBy(output, digest) >= 0, s.record.End.Reviews()
	if i := slices.IndexFunc(earlier, func(r *journal.Review) bool { return r.Path == output }); i >= 0 {
		review = *earlier[i]
	} else if isModels || s.Mode == workflow.Tools {
		return nil, edits
	}
	if !facts.IsProse(output) {
		return &review, edits
	}
	text = facts.UnixLines(text)
	pieces, _ := facts.Pieces(output, text, false)
	known, gone := map[string][]journal.Sentence{}, slices.Clone(review.Removed)
	for _, sentence := range review.Sentences {
		known[sentence.Text], gone = append(known[sentence.Text], sentence), append(gone, sentence.Text)
	}
	review.Sentences = nil
	present := map[string]bool{}
	for _, p := range pieces {
		source := text[p.Start:p.End]
		sentence := journal.NewSentence(p.Span, source, journal.Edited)
		if i := slices.IndexFunc(known[p.Text], sentence.HasSourceOf); i >= 0 {
			sentence = known[p.Text][i]
			sentence.Line, sentence.Column = p.Line, p.Column
		} else if isModels {
			sentence.Kind = journal.Unchecked
		}
		if sentence.Kind == journal.Edited {
			edits.Wrote = append(edits.Wrote, source)
		}
		review.Sentences, present[p.Text] = append(review.Sentences, sentence), true
	}
	if !isModels {
		review.Removed = slices.DeleteFunc(gone, func(text string) bool { return present[text] })
	}
	edits.Removed = review.Removed
	return &review, edits
}

// isEdited reports whether a review records a change that a person made.
func isEdited(review *journal.Review) bool {
	return review != nil && (len(review.Removed) > 0 || slices.ContainsFunc(review.Sentences, func(s journal.Sentence) bool {
		return s.Kind == journal.Edited
	}))
}
