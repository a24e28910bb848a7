package engine

import (
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// carryReview brings the review of a stage's last end up to date with its output as it is now.
// A sentence that is still there keeps what is known of it, and any other is a person's.
func (s scope) carryReview(draft []byte) *journal.Review {
	earlier := &journal.Review{Path: s.Outputs[0]}
	if s.record.End != nil && s.record.End.Review != nil {
		earlier = s.record.End.Review
	} else if !facts.IsProse(s.Outputs[0]) || s.writtenBy(s.Outputs[0], rules.Digest(draft)) >= 0 {
		return nil
	}
	text, _ := s.text(draft) // The gate reports a file that cannot be read.
	name := s.Outputs[0]
	if !facts.IsMarkdown(name) {
		name += ".md"
	}
	pieces, _ := facts.Pieces(name, text, false)
	known := map[string]journal.Sentence{}
	for _, sentence := range earlier.Sentences {
		known[sentence.Text] = sentence
	}
	review := *earlier
	review.Sentences = nil
	for _, p := range pieces {
		if p.Kind == facts.Heading || p.Kind == facts.Field || p.Text == "" {
			continue
		}
		sentence, ok := known[p.Text]
		if !ok {
			sentence = journal.Sentence{Text: p.Text, Kind: journal.Edited}
		}
		sentence.Line, sentence.Column = p.Line, p.Column
		review.Sentences = append(review.Sentences, sentence)
	}
	if s.writtenBy(s.Outputs[0], rules.Digest(draft)) < 0 {
		review.Unmet = nil // A person has the document as they want it.
	}
	return &review
}

// editsIn lists the sentences that a person wrote.
func editsIn(review *journal.Review) (texts []string) {
	if review == nil {
		return nil
	}
	for _, sentence := range review.Sentences {
		if sentence.Kind == journal.Edited {
			texts = append(texts, sentence.Text)
		}
	}
	return texts
}
