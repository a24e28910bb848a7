package grounding

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
)

// reach is how many tokens on each side of a figure or a name say what it is about.
const reach = 24

// closeness says how much one token of a text bears on another.
func (t *text) closeness(i, j int) float64 {
	const perWord, acrossClauses, inRecord = 0.25, 0.5, 0.6
	a, b := t.tokens[i], t.tokens[j]
	closeness := 1 / (1 + perWord*math.Abs(a.place-b.place))
	switch isSpeaker := a.isName && a.clause == 0 && facts.OpensWithLabel(t.plain); {
	case t.isRecord, isSpeaker:
		return max(closeness, inRecord)
	case a.clause != b.clause, a.phrase != b.phrase:
		return closeness * acrossClauses
	}
	return closeness
}

// affinity says how far a token of the statement and one of a passage are about the same thing, by the words near both.
func (c *comparison) affinity(i int, o occurrence) (affinity float64) {
	const ofContext = 0.3
	from, to := c.extent(i)
	theirFrom, theirTo := o.extent(o.index)
	for n := max(0, i-reach); n < min(len(c.tokens), i+reach); n++ {
		tok, best := c.tokens[n], 0.0
		if tok.key == "" || from <= n && n < to || !o.hasNear(tok.key) {
			continue
		}
		if !o.keys[tok.key] {
			best = ofContext
		}
		for j := max(0, o.index-reach); j < min(len(o.tokens), o.index+reach); j++ {
			if o.tokens[j].key == tok.key && (j < theirFrom || j >= theirTo) {
				best = max(best, o.closeness(o.index, j))
			}
		}
		affinity += tok.size() * c.closeness(i, n) * best
	}
	return affinity
}

// rivalOf returns a token's rival, and their affinity. A rival is another figure, date or name that the nearest passages
// have in the token's place. One that the statement has too, in a place that suits it as well, does not count.
func (c *comparison) rivalOf(i int) (rival occurrence, most float64) {
	for o := range occurrences(slices.Concat(c.statement.Nearest, c.others)...) {
		if !c.mayRival(i, o) {
			continue
		}
		if affinity := c.affinity(i, o); affinity > most && !c.isTaken(o, i, affinity) {
			rival, most = o, affinity
		}
	}
	return rival, most
}

// mayRival reports an occurrence that is of a token's sort and says something else. A name is taken at its first word.
func (c *comparison) mayRival(i int, o occurrence) bool {
	own, theirs := c.tokens[i], o.tokens[o.index]
	// A bare number that ends a record, or that stands in data, may leave its unit to be understood.
	endsRecord := o.isRecord && o.index == len(o.tokens)-1 && strings.Contains(theirs.word, ".") == strings.Contains(own.word, ".")
	if endsRecord && theirs.figure.Unit == "" || c.isData() && own.figure.Unit == "" {
		own.figure.Unit = theirs.figure.Unit
	}
	if !isSameSort(own, theirs) || o.isInCode(o.index) != c.isInCode(i) || c.supports(o, i) {
		return false
	}
	from, to := o.extent(o.index)
	return !theirs.isName || from == o.index && !c.supports(occurrence{o.Passage, to - 1}, i)
}

// coverage is the share of the words in a token's clause that a passage has.
func (c *comparison) coverage(i int, p *Passage) float64 {
	from, to := c.clause(i)
	if c.isData() {
		from = max(0, from-2) // The key says what it is.
	}
	shared, all := 0.0, 0.0
	for _, tok := range c.tokens[from:to] {
		if !tok.isFigureOrDate() && !tok.isName {
			if all += tok.size(); p.keys[tok.key] {
				shared += tok.size()
			}
		}
	}
	return shared / max(all, 1)
}

// isTaken reports whether the statement mentions an occurrence elsewhere than at near, with at least this affinity.
func (c *comparison) isTaken(o occurrence, near int, affinity float64) bool {
	theirs := o.tokens[o.index]
	for i := max(0, near-2*reach); i < min(len(c.tokens), near+2*reach); i++ {
		if i != near && (c.repeats(i, o) || theirs.isName && c.tokens[i].key == theirs.key) && c.affinity(i, o) >= affinity {
			return true
		}
	}
	return false
}

// repeats reports whether a token is the figure, date or name of an occurrence.
func (c *comparison) repeats(i int, o occurrence) bool {
	return (c.tokens[i].isFigureOrDate() || c.tokens[i].isName) && c.supports(o, i)
}

const (
	// leastAffinity is a little more than one shared word gives, right beside both tokens.
	leastAffinity = 0.7
	// leastLead is what one shared word gives, a few words off.
	leastLead = 0.3
)

// comparePlace flags a token that the sources have, but say of something else.
func (c *comparison) comparePlace(kind Kind, i int, mentions []occurrence) {
	const leastShare = 0.2
	rival, affinity := c.rivalOf(i)
	// One shared word is enough only in a clause of few words.
	if affinity < leastLead || affinity < leastAffinity && c.coverage(i, rival.Passage) < 0.5 {
		return
	}
	isName := c.tokens[i].isName
	for _, o := range mentions {
		share := leastShare
		if o.Passage == rival.Passage && !c.keys[rival.tokens[rival.index].key] { // The sentence may say both things at once.
			share *= 2
		}
		isUnderstood := slices.Contains(rival.context, o.Passage) && (isName || o.Paragraph != rival.Paragraph)
		isSource := o.Passage != rival.Passage && o.Paragraph == rival.Paragraph && !isName && c.hasAllFigures(o.Passage)
		if isUnderstood || isSource || affinity-c.affinity(i, o)+c.swapLead(i, o, rival) < max(leastLead, share*affinity) {
			return
		}
	}
	c.flagRival(kind, i, rival)
}

// swapLead is positive if the token and its rival may have changed places. It says how much better the statement's own
// mention of the rival suits the token's place in the sources.
func (c *comparison) swapLead(i int, own, rival occurrence) float64 {
	for n := max(0, i-reach); n < min(len(c.tokens), i+reach); n++ {
		if n != i && c.repeats(n, rival) {
			return max(0, c.affinity(n, own)-c.affinity(n, rival))
		}
	}
	return 0
}

// hasAllFigures reports a passage that has each of the statement's several figures. It is their source, even if it
// leaves what they count to the sentence before it.
func (c *comparison) hasAllFigures(p *Passage) bool {
	count := 0
	for _, tok := range c.tokens[:min(len(c.tokens), 4*reach)] {
		if tok.kind == figureToken && !p.keys[tok.key] {
			return false
		} else if tok.kind == figureToken {
			count++
		}
	}
	return count > 1
}

func (c *comparison) flagRival(kind Kind, i int, rival occurrence) {
	from, to := c.extent(i)
	reason := fmt.Sprintf("it has %q where its source has %q", c.between(from, to), rival.written())
	c.flag(Flag{Kind: kind, Reason: reason, Passage: rival.Passage, Instead: rival.written()}, from, to)
}
