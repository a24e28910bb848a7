package journal

import (
	"cmp"
	"hash/crc32"
	"slices"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A Review is what is known of each sentence of a document that a model wrote.
type Review struct {
	Path      string     `json:"path"`
	Sentences []Sentence `json:"sentences"`
	// Repairs are the changes that were made to the model's draft, in order.
	Repairs []Repair `json:"repairs,omitempty"`
	// FirstDraft is the digest of the kept copy of the document before the repairs. It is empty if nothing was changed.
	FirstDraft string `json:"first_draft,omitempty"`
	// Removed holds the sentences that a person has deleted.
	Removed []string `json:"removed,omitempty"`
	// Unmet is in the journals of earlier releases, and lists demands of the task that their repairs could not meet.
	Unmet []string `json:"unmet,omitempty"`
	// Notes say how far the sentences were checked, where that is less than usual.
	Notes []string `json:"notes,omitempty"`
}

// These are the kinds of sentence. The judge adds two more: supported and contradicted.
const (
	NoClaim = "no claim"
	// Unverifiable is a claim that is flagged because little in the sources bears on it.
	Unverifiable = "unverifiable"
	// Unchecked is a claim that has no flag, and that no model has judged.
	Unchecked = "unchecked"
	// Flagged is a sentence that departs from its sources, and Accepted one whose flag a person has accepted.
	Flagged  = "flagged"
	Accepted = "accepted"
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
	Reason string `json:"reason,omitempty"`
	// Rank orders the reasons, from 1 for the likeliest fault.
	Rank  int    `json:"rank,omitempty"`
	Marks []Mark `json:"marks,omitempty"`
	// Nearest is the text of the first of Sources, and Basis a digest of the text of them all.
	Sources []Origin `json:"sources,omitempty"`
	Nearest string   `json:"nearest,omitempty"`
	Basis   string   `json:"basis,omitempty"`
	// CRC is a checksum of the sentence's source, which reveals an edit to its markup. It is 0 in the journals of earlier releases.
	CRC uint32 `json:"crc,omitempty"`
}

// A Mark is a run of a sentence's words that its nearest source sentences lack.
type Mark struct {
	Text string `json:"text"`
	// Offset counts the characters of the sentence before it.
	Offset int `json:"offset"`
	// Instead is the source's wording at that place, if known. Flagged says that the sentence is flagged for these words.
	Instead string `json:"instead,omitempty"`
	Flagged bool   `json:"flagged,omitempty"`
}

// Key identifies a sentence together with its sources. A person's acceptance of a flag holds while the key stays the same.
func (s Sentence) Key() string { return rules.Digest([]byte(s.Basis + s.Text))[:16] }

// AddNote adds a note unless the review has it.
func (r *Review) AddNote(note string) {
	if !slices.Contains(r.Notes, note) {
		r.Notes = append(slices.Clip(r.Notes), note)
	}
}

// Accepting returns the review without the flags of the sentences whose keys are accepted.
func (r *Review) Accepting(accepted map[string]bool) *Review {
	if r == nil || len(accepted) == 0 {
		return r
	}
	own := *r
	own.Sentences = slices.Clone(r.Sentences)
	for i, s := range own.Sentences {
		if s.Reason != "" && accepted[s.Key()] {
			own.Sentences[i].Kind, own.Sentences[i].Reason, own.Sentences[i].Rank, own.Sentences[i].Marks = Accepted, "", 0, nil
		}
	}
	return &own
}

// NewSentence returns the record of a piece of a document that has this source.
func NewSentence(piece api.Span, source, kind string) Sentence {
	return Sentence{Line: piece.Line, Column: piece.Column, Text: piece.Text, Kind: kind, CRC: crc32.ChecksumIEEE([]byte(source))}
}

// HasSourceOf reports whether a sentence has the same markup as an earlier sentence with the same text.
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
	// Subject is the pattern that matched, or the subject that the task says to leave out.
	// It is empty if the judge could not name the subjects.
	Subject string `json:"subject"`
	Pattern bool   `json:"pattern,omitempty"`
	// The rest is empty if nothing was found on the subject.
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
	Where  string `json:"where,omitempty"`
	Text   string `json:"text,omitempty"`
}

// Place says where a person can find the text.
func (w Withheld) Place() string { return facts.Place(w.Source, w.Line, w.Line, w.Where) }

// Doubts lists the sentences that a person should check, the likeliest fault first. A nil review has none.
func (r *Review) Doubts() (doubts []Sentence) {
	if r == nil {
		return nil
	}
	doubts = slices.DeleteFunc(slices.Clone(r.Sentences), func(s Sentence) bool { return s.Reason == "" })
	slices.SortStableFunc(doubts, ByDoubt)
	return doubts
}

// ByDoubt orders flagged sentences, the likeliest fault first.
func ByDoubt(a, b Sentence) int {
	return cmp.Or(a.Rank-b.Rank, cmp.Compare(*cmp.Or(a.Score, new(0.0)), *cmp.Or(b.Score, new(0.0))))
}
