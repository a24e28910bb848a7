package grounding

import (
	"fmt"
	"slices"

	"sluice.example/sluice/rules/wording"
)

var (
	condition = wording.Pattern(`(?i)^(?:if|unless|provided|in case|in the event|contingent|subject to|as long as|only if)\b|` +
		`^(?:如果|如遇|假如|除非|一旦|万一|若|如[有需无未不]|要是)|的话$|^[^是]*的$`)
	// limited matches every way in which a source says that something holds only at times.
	limited = wording.Pattern(`(?i)\b(?:if|unless|provided|in case|contingent|subject to|long as|when\w*|while|once|until|after|` +
		`should a|otherwise|or|only)\b|[如若时后遇凡]|的话|的，|除非|一旦|万一|否则|期间`)
	// qualified matches the further ways in which a writer may keep such a limit.
	qualified = wording.Pattern(`(?i)\b(?:event|case|where|whether|upon|should|would|any|who|that|with|without|for)\b|情况`)
	// need matches a condition that is about the reader, and so adds nothing to a fact.
	need = wording.Pattern(`(?i)\b(?:question|quer|need|wish|want|like|prefer|interest|concern|help|assist|issue|problem|unsure|` +
		`haven't|necessary|possible)|疑问|需要|问题|如需`)
)

// conditionOf returns the first clause that states a condition, unless that is the whole text or is about the reader.
func (t *text) conditionOf() (_ stretch, ok bool) {
	for i := range t.tokens {
		if i > 0 && t.tokens[i].clause == t.tokens[i-1].clause {
			continue
		}
		if from, to := t.clause(i); condition().MatchString(t.between(from, to)) {
			return stretch{from, to}, to-from < len(t.tokens) && !need().MatchString(t.between(from, to))
		}
	}
	return stretch{}, false
}

// shares returns how much of the content inside a stretch, and outside it, some other texts have.
func (t *text) shares(s stretch, others ...*text) (inside, outside float64) {
	var all, shared [2]float64
	for i, tok := range t.tokens {
		side := 0
		if i < s.from || i >= s.to {
			side = 1
		}
		if all[side] += tok.size(); slices.ContainsFunc(others, func(other *text) bool { return other.keys[tok.key] }) {
			shared[side] += tok.size()
		}
	}
	if shared[1] < 2 {
		shared[1] = 0
	}
	return shared[0] / max(all[0], 1), shared[1] / max(all[1], 1)
}

// These are shares of a clause's content.
const little, most = 0.34, 0.6

// compareDropped flags a passage's condition that the statement leaves out.
func (c *comparison) compareDropped() {
	if limited().MatchString(c.plain) || qualified().MatchString(c.plain) {
		return
	}
	for _, p := range c.statement.Nearest {
		theirs, ok := p.conditionOf()
		if !ok {
			continue
		}
		inside, _ := p.shares(theirs, c.heading, c.previous, c.text)
		if _, outside := p.shares(theirs, c.text); inside < little && outside >= most {
			text := p.between(theirs.from, theirs.to)
			c.add(Flag{Kind: Sense, Reason: fmt.Sprintf("it leaves out the condition %q", text), Passage: p, Instead: text})
		}
	}
}

// compareAdded flags a condition that is not in the passage which has most of the rest of the statement.
func (c *comparison) compareAdded() {
	own, ok := c.conditionOf()
	if !ok {
		return
	}
	var best *Passage
	top := little
	for _, p := range c.statement.Nearest {
		if _, outside := c.shares(own, p.text); outside > top {
			best, top = p, outside
		}
	}
	if best == nil || limited().MatchString(best.plain) {
		return
	}
	context := []*text{best.text}
	for _, other := range best.context {
		context = append(context, other.text)
	}
	if inside, _ := c.shares(own, context...); inside < little {
		reason := fmt.Sprintf("its source does not have the condition %q", c.between(own.from, own.to))
		c.flag(Flag{Kind: Sense, Reason: reason, Passage: best}, own.from, own.to)
	}
}
