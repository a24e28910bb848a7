package journal

import (
	"cmp"
	"slices"
)

// A Review is what is known of each sentence of a document that a model wrote.
type Review struct {
	Path      string     `json:"path"`
	Sentences []Sentence `json:"sentences"`
	// Repairs are the changes that were made to the model's draft, in order.
	Repairs []Repair `json:"repairs,omitempty"`
	// Unmet lists the task's demands of form that no repair could meet.
	Unmet []string `json:"unmet,omitempty"`
	// Notes say how far the sentences were checked, where that is less than usual.
	Notes []string `json:"notes,omitempty"`
}

// The kinds of sentence beside those of the claim checker, which are supported, contradicted, unverifiable and no claim.
const (
	// Unchecked is a claim that no model has judged.
	Unchecked = "unchecked"
	// Edited is a sentence that a person wrote or changed.
	Edited = "edited"
)

// A Sentence is a sentence, table row or code block of a document, with the source lines that it best matches.
type Sentence struct {
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Text   string `json:"text"`
	Kind   string `json:"kind"`
	// Score says how well the sources support it, from 0 to 1. It is nil if it was not scored.
	Score *float64 `json:"score,omitempty"`
	// Reason says why a person should check it. It is empty for a sentence that is not in doubt.
	Reason  string   `json:"reason,omitempty"`
	Sources []Origin `json:"sources,omitempty"`
}

// A Repair is one change to a draft. Its kind is rewritten, quoted, dropped, withheld, moved, added, cut or reshaped.
type Repair struct {
	Kind string `json:"kind"`
	// Before is the text that was there. After is the new text, the new heading of a paragraph that moved, or the demand that was met.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Doubts lists the sentences that a person should check, the least supported first. A nil review has none.
func (r *Review) Doubts() (doubts []Sentence) {
	if r == nil {
		return nil
	}
	doubts = slices.DeleteFunc(slices.Clone(r.Sentences), func(s Sentence) bool { return s.Reason == "" })
	slices.SortStableFunc(doubts, func(a, b Sentence) int { return cmp.Compare(*cmp.Or(a.Score, new(0.0)), *cmp.Or(b.Score, new(0.0))) })
	return doubts
}
