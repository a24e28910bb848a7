// Package claim asks a model whether the sources support a statement. It scores the statement from the model's odds of yes
// and from how package grounding compares it with them. A model's yes never outweighs a flag of that comparison.
package claim

import (
	"context"
	"errors"
	"math"
	"slices"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/facts"
)

// The kinds of verdict.
const (
	Supported    = "supported"
	Contradicted = "contradicted"
	Unverifiable = "unverifiable"
	NoClaim      = "no claim"
)

// DefaultThreshold is the score under which a statement is doubted.
const DefaultThreshold = 0.5

// PlainNote tells a reader that scores were made with no log-probabilities.
const PlainNote = "the server gives no log-probabilities, so the scores use the model's plain yes or no"

// A Checker checks statements against one set of sources. It is not safe for concurrent use.
type Checker struct {
	Sources *grounding.Sources
	Judge   chat.Judge
	// Opening starts each question. If it has no notes, or they do not fit, the passages nearest to each statement stand in.
	Opening prompt.Opening
	// Preamble comes between the notes and the statement.
	Preamble  string
	Threshold float64
	// Plain is set once an answer has come with no log-probabilities.
	Plain bool
}

// A Verdict is what the checker makes of a statement.
type Verdict struct {
	Kind string
	// Score runs from 0 to 1.
	Score float64
	// Evidence has the passages that the statement best matches, the best first.
	Evidence []*grounding.Passage
	// Reason says why it is doubted.
	Reason string
}

// Doubted reports whether the statement is a finding.
func (v Verdict) Doubted() bool { return v.Kind == Contradicted || v.Kind == Unverifiable }

// Check judges a statement of a document. The purpose names the model call.
func (c *Checker) Check(ctx context.Context, purpose string, s grounding.Statement) (Verdict, error) {
	if !s.IsClaim {
		return Verdict{Kind: NoClaim, Score: 1}, nil
	}
	answer, err := c.ask(ctx, purpose, s.Text)
	if err != nil {
		return Verdict{}, err
	}
	c.Plain = c.Plain || answer.Plain
	return c.settle(s, answer), nil
}

func (c *Checker) ask(ctx context.Context, purpose, statement string) (Answer, error) {
	const excerpted = 8
	question := c.Preamble + "Statement: " + prompt.Inert(statement) +
		"\nDo the notes support everything in this statement? Answer Yes or No."
	if c.Opening.Notes != nil {
		answer, err := Weigh(ctx, c.Judge, purpose, c.Opening.With(question))
		if !errors.Is(err, chat.ErrTooLong) {
			return answer, err
		}
		c.Opening.Notes = nil
	}
	opening := c.Opening
	opening.Notes = Excerpt(c.Sources.Nearest(statement, excerpted))
	if opening.Notes == nil {
		return Answer{Odds: -surest}, nil
	}
	return Weigh(ctx, c.Judge, purpose, opening.With(question))
}

// settle turns a comparison and an answer into a verdict. A statement is contradicted only if both speak against it,
// and a passage says otherwise.
func (c *Checker) settle(s grounding.Statement, answer Answer) Verdict {
	const doubtFactor, mostWords = 0.4, 0.7
	v := Verdict{Kind: Unverifiable, Score: score(s, answer), Evidence: s.Nearest}
	switch denied := answer.Odds < 0; {
	case len(s.Flags) > 0 && s.Flags[0].Kind != grounding.Wording:
		f := s.Flags[0]
		if v.Score, v.Reason = doubtFactor*v.Score, f.Reason; denied && f.Instead != "" {
			others := slices.DeleteFunc(slices.Clone(s.Nearest), func(p *grounding.Passage) bool { return p == f.Passage })
			v.Kind, v.Evidence = Contradicted, slices.Insert(others, 0, f.Passage)
		}
	case denied:
		v.Score, v.Reason = doubtFactor*min(v.Score, DefaultThreshold-0.01), "the model finds that the sources do not support it"
		if isChanged(s) {
			v.Kind = Contradicted
		}
	case s.Overlap >= mostWords:
		v.Reason = "the model is unsure that the sources support it"
	default:
		v.Reason = grounding.FewWords
	}
	if v.Score = math.Round(1000*v.Score) / 1000; v.Score >= c.Threshold {
		v.Kind, v.Reason = Supported, ""
	}
	return v
}

// isChanged reports a statement that is its passage but for a word or two, in whose place the passage has others.
func isChanged(s grounding.Statement) bool {
	const near = 0.5
	return s.Nearness >= near && len(s.Marks) == 1 && s.Marks[0].Instead != ""
}

// Excerpt returns passages as notes for a model, in source order.
func Excerpt(passages []*grounding.Passage) (notes []grounding.File) {
	passages = slices.SortedFunc(slices.Values(passages), func(a, b *grounding.Passage) int { return a.Order - b.Order })
	passages = slices.Compact(passages)
	for i, p := range passages {
		switch {
		case i == 0 || p.Path != passages[i-1].Path:
			notes = append(notes, grounding.File{Path: p.Path, Text: p.Source})
		case p.Paragraph == passages[i-1].Paragraph && p.Kind == facts.Sentence:
			notes[len(notes)-1].Text += " " + p.Source
		default:
			notes[len(notes)-1].Text += "\n" + p.Source
		}
	}
	return notes
}
