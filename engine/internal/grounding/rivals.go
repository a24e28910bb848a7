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

// rivalOf returns what the nearest passages have in a token's place, if that is another figure, date or name, and its affinity.
// It passes over one that the statement has too, in a place that suits it as well.
func (c *comparison) rivalOf(i int) (rival occurrence, most float64) {
	for _, p := range slices.Concat(c.statement.Nearest, c.others) {
		for j, theirs := range p.tokens {
			o := occurrence{p, j}
			if from, to := p.extent(j); !c.mayRival(i, o) || p.isInCode(j) != c.isInCode(i) || theirs.isName && (from != j || c.supports(occurrence{p, to - 1}, i)) || c.supports(o, i) {
				continue
			}
			if affinity := c.affinity(i, o); affinity > most && !c.isTaken(o, i, affinity) {
				rival, most = o, affinity
			}
		}
	}
	return rival, most
}

// mayRival also lets a bare number of a record or of data stand for one with a unit.
func (c *comparison) mayRival(i int, o occurrence) bool {
	own, theirs := c.tokens[i], o.tokens[o.index]
	if o.isRecord && theirs.figure.Unit == "" && strings.Contains(theirs.word, ".") == strings.Contains(own.word, ".") && o.index == len(o.tokens)-1 || c.isData() && own.figure.Unit == "" {
		own.figure.Unit = theirs.figure.Unit
	}
	return isSameSort(own, theirs)
}

// coverage is the share of the words in a token's clause that a passage has.
func (c *comparison) coverage(i int, p *Passage) float64 {
	from, to := c.clause(i)
	if c.isData() {
		from = max(0, from-2) // The key says what it is.
	}
	shared, all := 0.0, 0.0
	for _, tok := range c.tokens[from:to] {
		if tok.kind <= hanToken && !tok.isName {
			if all += tok.size(); p.keys[tok.key] {
				shared += tok.size()
			}
		}
	}
	return shared / max(all, 1)
}

func (c *comparison) isTaken(o occurrence, near int, affinity float64) bool {
	for i := max(0, near-2*reach); i < min(len(c.tokens), near+2*reach); i++ {
		isParticular := c.tokens[i].kind >= figureToken || c.tokens[i].isName
		if i != near && (isParticular && c.supports(o, i) || o.tokens[o.index].isName && c.tokens[i].key == o.tokens[o.index].key) && c.affinity(i, o) >= affinity {
			return true
		}
	}
	return false
}

const (
	// leastAffinity is a little more than that of one shared word right beside both tokens.
	leastAffinity = 0.7
	// leastLead is that of one shared word a few words off.
	leastLead = 0.3
)

// comparePlace flags what the sources have, but of something else.
func (c *comparison) comparePlace(kind Kind, i int, holders []occurrence) {
	const leastShare = 0.2
	rival, affinity := c.rivalOf(i)
	if rival.Passage == nil || affinity < leastAffinity && (affinity < leastLead || c.coverage(i, rival.Passage) < 0.5) { // One word is enough only if there are few.
		return
	}
	for _, o := range holders {
		isUnderstood := slices.Contains(rival.context, o.Passage) && (c.tokens[i].isName || o.Paragraph != rival.Paragraph)
		share := leastShare
		if o.Passage == rival.Passage && !c.keys[rival.tokens[rival.index].key] { // The sentence may say both things in the words of one.
			share *= 2
		}
		if isUnderstood || affinity-c.affinity(i, o)+c.swapLead(i, o, rival) < max(leastLead, share*affinity) || o.Passage != rival.Passage && o.Paragraph == rival.Paragraph && !c.tokens[i].isName && c.hasAllFigures(o.Passage) {
			return
		}
	}
	c.flagRival(kind, i, rival)
}

// swapLead says how much better the statement's own mention of a rival suits the token's place in the sources, if it has one: the two may have changed places.
func (c *comparison) swapLead(i int, own, rival occurrence) float64 {
	for n := max(0, i-reach); n < min(len(c.tokens), i+reach); n++ {
		if tok := c.tokens[n]; n != i && (tok.kind >= figureToken || tok.isName) && c.supports(rival, n) {
			return max(0, c.affinity(n, own)-c.affinity(n, rival))
		}
	}
	return 0
}

// hasAllFigures reports a passage that has each of the statement's several figures. It is their source, even if it leaves what they count to the sentence before it.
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
