// Package claim checks one statement against its sources, for ask rules and
// for the writer alike. It scores the statement from the words that the sources
// share with it and from a model's odds of yes, and looks up its figures, code
// and names in the passages that it best matches. A model's yes never outweighs
// a particular that the sources lack.
package claim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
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

// FewWords is the reason for doubting a statement that has little in common with the sources.
const FewWords = "few of its words are in the sources"

// PlainNote tells a reader that scores were made with no log-probabilities.
const PlainNote = "the server gives no log-probabilities, so the scores use the model's plain yes or no"

// A Checker checks statements against one set of sources. It is not safe for concurrent use.
type Checker struct {
	Sources *Sources
	// Given is text, such as the task, whose words, names and figures need no source.
	Given string
	// Judge is nil to check only figures, code and names.
	Judge chat.Judge
	// Opening starts each question. If it has no notes, or they do not fit, the passages nearest to each statement stand in.
	Opening prompt.Opening
	// Preamble comes between the notes and the statement.
	Preamble  string
	Threshold float64
	// Drafting is for a writer, most of whose sentences are true. It spares the judge a statement whose every
	// word is in one passage, and makes a fault or a no a doubt however low the threshold is.
	Drafting bool
	// Plain is set once an answer has come with no log-probabilities.
	Plain bool

	givenPassage *Passage
}

// A Verdict is what the checker makes of a statement.
type Verdict struct {
	Kind string
	// Score runs from 0 to 1, and Overlap is the share of the statement's words that the sources have.
	Score, Overlap float64
	// Evidence has the passages that the statement best matches, the best first.
	Evidence []*Passage
	// Figured says that the best of them has one of the statement's figures.
	Figured bool
	// Reason says why it is doubted, and Disputed is any figure, code or name that the doubt is about.
	Reason, Disputed string
	// False reports a clear fault, and not just a doubt.
	False bool
	// Refuted says that the doubt rests on the model's no, and on no particular.
	Refuted bool
}

// Doubted reports whether the statement is a finding.
func (v Verdict) Doubted() bool { return v.Kind == Contradicted || v.Kind == Unverifiable }

func (c *Checker) given() *Passage {
	if c.givenPassage == nil {
		c.givenPassage = &Passage{}
		c.givenPassage.Words, c.givenPassage.amounts = read(c.Given)
	}
	return c.givenPassage
}

// A reading is all that can be told of a statement with no model.
type reading struct {
	Verdict
	text    string
	words   map[string]bool
	fault   *fault
	foreign bool // Foreign says that it is in another script than the sources, so words cannot be compared.
}

func (c *Checker) read(piece facts.Piece, markdown string) reading {
	if piece.Kind == facts.Code {
		return c.readCode(piece.Text)
	}
	words, amounts := read(piece.Text)
	r := reading{text: piece.Text, words: words, foreign: wording.IsChinese(piece.Text) != c.Sources.Chinese}
	r.Evidence = c.Sources.match(words, amounts)
	if !isClaim(piece, words, slices.ContainsFunc(amounts, func(a amount) bool { return !a.Casual() })) {
		r.Kind, r.Score, r.Evidence = NoClaim, 1, nil
		return r
	}
	if IsCourtesy(piece.Text) {
		r.words = withoutManners(words)
	}
	shared := 0
	for word := range r.words {
		if c.Sources.byWord[word] != nil || c.given().Words[word] {
			shared++
		}
	}
	r.Overlap = 1
	if len(r.words) > 0 {
		r.Overlap = float64(shared) / float64(len(r.words))
	}
	r.foreign = r.foreign && r.Overlap < 0.5
	if r.Evidence == nil && len(amounts) > 0 {
		r.Evidence = c.Sources.nearest(nil, amounts, 1)
	}
	r.Figured = len(r.Evidence) > 0 && slices.ContainsFunc(amounts, func(a amount) bool { return !a.Casual() && r.Evidence[0].has(a) })
	figures := c.figureFault(amounts, r.Evidence)
	if figures != nil && !figures.absent && r.foreign {
		figures = nil
	}
	r.fault = cmp.Or(c.codeFault(markdown), figures)
	if r.fault == nil && !r.foreign {
		r.fault = c.nameFault(piece.Text)
	}
	return r
}

// readCode wants each line of a block in the sources. One with a flag or name that they lack is false; any other is a doubt.
func (c *Checker) readCode(code string) reading {
	r := reading{text: code, fault: c.codeFault(code)}
	r.Kind, r.Score, r.Evidence = Supported, 1, c.Sources.Nearest(code, 1)
	for line := range strings.Lines(code) {
		line = squeeze(strings.TrimPrefix(strings.TrimSpace(line), "$ "))
		if !strings.Contains(c.Sources.text, line) {
			r.Kind, r.Score, r.Reason = Unverifiable, 0.25, fmt.Sprintf("the line %.80q is not in the sources", line)
		}
	}
	if r.fault != nil {
		r.Kind, r.Score, r.Reason, r.False = Unverifiable, 0, r.fault.reason, true
	}
	return r
}

// Glance is [Checker.Check] with no model: only a figure, code or a name can make a statement doubted.
func (c *Checker) Glance(piece facts.Piece, markdown string) Verdict {
	return c.settle(c.read(piece, markdown), nil)
}

// Check judges a piece of a document, whose source is markdown. The purpose names the model call.
func (c *Checker) Check(ctx context.Context, purpose string, piece facts.Piece, markdown string) (Verdict, error) {
	r := c.read(piece, markdown)
	if r.Kind != "" || c.Judge == nil || c.Drafting && r.isSettled() {
		return c.settle(r, nil), nil
	}
	answer, err := c.ask(ctx, purpose, r.text)
	if err != nil {
		return Verdict{}, err
	}
	c.Plain = c.Plain || answer.Plain
	return c.settle(r, &answer), nil
}

var denial = wording.Pattern(`(?i)\b(?:no|not|never|none|nothing|nobody|neither|without|cannot|un(?:able|available|affected))\b|n['’]t\b|[不没无未勿]|禁止`)

func (r reading) deniesAlike() bool {
	return denial().MatchString(r.text) == denial().MatchString(r.Evidence[0].Text)
}

// isSettled reports that a model has nothing to add: a particular is in no source, or one passage has all the words.
func (r reading) isSettled() bool {
	if r.fault != nil {
		return r.fault.absent
	}
	return len(r.Evidence) > 0 && wording.Shared(r.words, r.Evidence[0].Words) == 1 && r.deniesAlike()
}

func (c *Checker) ask(ctx context.Context, purpose, statement string) (Answer, error) {
	const excerpted = 8
	question := c.Preamble + "Statement: " + prompt.Inert(statement) + "\nDo the notes support everything in this statement? Answer Yes or No."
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

// closeMatch is the share of a statement's words that a passage must have to be about the same thing.
const closeMatch = 0.5

// settle turns a reading and any answer into a verdict.
func (c *Checker) settle(r reading, answer *Answer) Verdict {
	if r.Kind != "" {
		return r.Verdict
	}
	nearness := 0.0
	if len(r.Evidence) > 0 {
		nearness = wording.Shared(r.words, r.Evidence[0].Words)
	}
	v, denied := r.doubt(answer, nearness), answer != nil && answer.Odds < 0
	switch {
	case v.Score >= c.Threshold && (!c.Drafting || r.fault == nil && !denied), answer == nil && r.fault == nil:
		v.Kind, v.Reason, v.False, v.Refuted = Supported, "", false, false
	case r.fault != nil && r.fault.rival != nil && (denied || answer == nil):
		v.Kind = Contradicted
		v.Evidence = slices.Insert(slices.DeleteFunc(v.Evidence, func(p *Passage) bool { return p == r.fault.rival }), 0, r.fault.rival)
	case denied && nearness >= closeMatch && r.differsFrom(v.Evidence[0]):
		v.Kind = Contradicted
	default:
		v.Kind = Unverifiable
	}
	return v
}

// doubt scores a reading, and gives the strongest reason to doubt it. Nearness is the share of its words that its best passage has.
func (r reading) doubt(answer *Answer, nearness float64) Verdict {
	const faultFactor, mostWords, baseless, firm = 0.4, 0.7, 0.04, 0.5
	v, denied := r.Verdict, answer != nil && answer.Odds < 0
	v.Score = score(r, answer)
	switch f := r.fault; {
	case f != nil:
		v.False = f.absent || denied || f.isName && answer == nil || f.rival != nil && (nearness >= closeMatch || answer != nil && v.Score < DefaultThreshold)
		v.Score, v.Reason, v.Disputed = faultFactor*v.Score, f.reason, f.text
	case denied:
		v.Score, v.Reason = faultFactor*v.Score, "the model finds that the sources do not support it"
		v.False, v.Refuted = answer.Odds <= -firm, true
	case answer != nil && v.Overlap >= mostWords:
		v.Reason = "the model is unsure that the sources support it"
	default:
		v.Reason, v.False = FewWords, answer != nil && v.Score < baseless && v.Overlap < closeMatch && !v.Figured && nearness < closeMatch/2
	}
	v.Score = math.Round(1000*v.Score) / 1000
	return v
}

// differsFrom tells a statement that changes its passage, by a denial or a word for a word, from one that adds to it.
func (r reading) differsFrom(p *Passage) bool {
	own := len(r.words) - int(math.Round(wording.Shared(r.words, p.Words)*float64(len(r.words))))
	return !r.deniesAlike() || own <= 2 && wording.Shared(p.Words, r.words) < 1
}
