package journal

import (
	"cmp"
	"hash/crc32"
	"slices"

	"sluice.example/sluice/rules/api"
)

// A Review is what is known of each sentence of a document that a model wrote.
type Review struct {
	Path      string     `json:"path"`
	Sentences []Sentence `json:"sentences"`
	// Repairs are the changes that were made to the model's draft, in order.
	Repairs []Repair `json:"repairs,omitempty"`
	// FirstDraft is the digest of the document before them, which is kept. It is empty if nothing was changed.
	FirstDraft string `json:"first_draft,omitempty"`
	// Removed has the sentences that a person has taken out.
	Removed []string `json:"removed,omitempty"`
	// Unmet is in the journals of earlier releases, and lists demands of the task that their repairs could not meet.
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
	// CRC is a checksum of its source, by which an edit of its markup is seen. It is 0 in the journals of earlier releases.
	CRC uint32 `json:"crc,omitempty"`
}

// NewSentence returns the record of a piece of a document that has this source.
func NewSentence(piece api.Span, source, kind string) Sentence {
	return Sentence{Line: piece.Line, Column: piece.Column, Text: piece.Text, Kind: kind, CRC: crc32.ChecksumIEEE([]byte(source))}
}

// HasSourceOf reports whether a sentence is written as an earlier one of the same text was.
func (s Sentence) HasSourceOf(earlier Sentence) bool { return earlier.CRC == 0 || earlier.CRC == s.CRC }

// A Repair is one change to a draft, with the rule whose finding it mends.
type Repair struct {
	Kind   string `json:"kind"`
	Rule   string `json:"rule,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// The kinds of repair.
const (
	// Replaced is a change that needed no model.
	Replaced  = "replaced"
	Rewritten = "rewritten"
	Cut       = "cut"
	Added     = "added"
	// Redrafted and Revised are changes to the whole document, for a rule and for a person.
	Redrafted = "redrafted"
	Revised   = "revised"
	// Restored is a person's edit that a revision had lost.
	Restored = "restored"
)

// Withheld is text of a source that the writer was not shown.
type Withheld struct {
	// Subject is the pattern that it matches, or what the task says to leave out. It is empty if the judge could not say what that is.
	Subject string `json:"subject"`
	Pattern bool   `json:"pattern,omitempty"`
	// The rest is empty if nothing was found on the subject.
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
	Text   string `json:"text,omitempty"`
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
