package grounding

import (
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/wording"
)

// A force is what a modal verb says of an action.
type force int

const (
	plainly force = iota
	certain
	required
	advised
	allowed
	// either is "may", which allows a thing or says that it is possible.
	either
	possible
)

// An operator is the negation or modal verb that governs a word.
type operator struct {
	force   force
	negated bool
	// from is the index of its first word, or of the governed word if there is no operator.
	from int
}

var (
	forces = map[string]force{
		"will": certain, "won't": certain, "将": certain, "会": certain, "一定": certain,
		"must": required, "mustn't": required, "shall": required, "required": required,
		"必须": required, "务必": required, "须": required, "需要": required, "需": required, "要": required, "应": required,
		"should": advised, "shouldn't": advised, "建议": advised,
		"can": allowed, "cannot": allowed, "can't": allowed, "may": either, "allowed": allowed, "可以": allowed, "可": allowed, "能": allowed,
		"might": possible, "could": possible, "可能": possible, "也许": possible, "或许": possible,
	}
	isNegation = set("no not never cannot nobody nothing none neither nor without 不 没 没有 无 未 勿 禁止 严禁 无法 不得")
	// noNegation has the Chinese words that only start with a character of negation.
	noNegation = wording.Pattern(`^(?:不[同少仅断过便久错足满到超]|无论|未来)`)
	// negative matches every way of saying no that excuses a missing negation.
	negative = wording.Pattern(`(?i)\b(?:no|not|never|cannot|nobody|nothing|none|neither|nor|without|` +
		`un(?:\w+ed|\w+ble|necessary|less|til)|non\w+|prohibit\w*|ban\w*|forbid\w*|avoid\w*|refrain\w*|stop\w*|skip\w*|against|` +
		`omit\w*|prevent\w*|lack\w*|fail\w*|instead|rather|free|except\w*|exclu\w+|closed|only|impossible|suspend\w*|` +
		`cancel\w*|reject\w*|refus\w+|yet)\b|n['’]t\b|[不没无未勿禁免拒非别停仅只缺]`)
	hedge = wording.Pattern(`(?i)\b(?:may|might|could|can|possib\w+|potential\w*|risk\w*|perhaps|likely|if|sometimes)\b|可能|[或也]许|风险|如|若`)
)

// operatorOf returns what governs a word: the negations and modal verbs before it in its clause, with only grammar between.
func (t *text) operatorOf(i int) (op operator) {
	const longest = 5
	op.from, op.negated = i, t.isRecord && t.word(len(t.tokens)-1) == "false" // A setting that is off denies its key.
	for j := i - 1; j >= max(0, i-longest) && t.tokens[j].clause == t.tokens[i].clause; j-- {
		word := t.word(j)
		if pair := t.word(j-1) + word; t.isJoined(j) && isOperatorWord(pair) {
			word, j = pair, j-1
		} else if word == "to" && set("have has need needs")(t.word(j-1)) {
			word, j = "must", j-1
		} else if strings.HasSuffix(word, "'ll") {
			word = "will"
		}
		negates := (isNegation(word) || strings.HasSuffix(word, "n't")) &&
			t.word(j+1) != "only" && !noNegation().MatchString(t.plain[t.tokens[j].start:])
		force := forces[word]
		if word == "may" && t.word(j+1) == "be" {
			force = possible
		} else if t.word(j+1) == "you" && strings.HasSuffix(t.plain, "?") { // "Could you" makes a request.
			force = plainly
		}
		if t.tokens[j].kind == monthToken || force == plainly && !negates {
			if t.content(j, 1) == j && !strings.HasSuffix(word, "ly") && !set("longer yet still 再")(word) {
				break
			}
			continue
		}
		if op.negated = op.negated != negates; op.force == plainly || force == possible {
			op.force = force
		}
		op.from = j
	}
	return op
}

// isOperator reports a word that is part of a negation or a modal verb.
func (t *text) isOperator(i int) bool {
	word := t.word(i)
	return isOperatorWord(word) || t.isJoined(i) && isOperatorWord(t.word(i-1)+word) || t.isJoined(i+1) && isOperatorWord(word+t.word(i+1))
}

func isOperatorWord(word string) bool { return isNegation(word) || forces[word] != plainly }

// compareSense flags a negation, modal verb or condition that a passage does not put on the same words.
func (c *comparison) compareSense() {
	for i, tok := range c.tokens {
		if tok.key == "" || tok.isFigureOrDate() || c.content(i, 1) != i || c.isOperator(i) {
			continue
		}
		if o, ok := c.align(i); ok {
			c.compareOperators(i, o)
		}
	}
	c.compareDropped()
	c.compareAdded()
}

// align returns the same word in a passage that is about the same thing. Of several that fit nearly as well, it takes one that agrees.
func (c *comparison) align(i int) (best occurrence, ok bool) {
	const agreeing = 2.5
	most, own := -1.0, c.operatorOf(i)
	for o := range occurrences(c.statement.Nearest...) {
		if o.tokens[o.index].key != c.tokens[i].key {
			continue
		}
		affinity := c.affinity(i, o)
		if op := o.operatorOf(o.index); op.negated == own.negated && op.force == own.force {
			affinity = affinity*agreeing + 0.01
		}
		if affinity > most {
			best, most = o, affinity
		}
	}
	return best, most >= leastAffinity || most >= 0 && c.coverage(i, best.Passage) >= 0.5
}

func (c *comparison) compareOperators(i int, o occurrence) {
	own, theirs := c.operatorOf(i), o.operatorOf(o.index)
	verb := o.neighbour(o.index, -1)
	if !theirs.negated && verb >= max(0, o.index-2) && !c.keys[o.tokens[verb].key] && !c.isNegative(i) {
		if op := o.operatorOf(verb); op.negated { // What a source says not to do also goes for the thing that it is done to.
			theirs = op
		}
	}
	f, at := Flag{Kind: Sense, Passage: o.Passage}, stretch{own.from, i + 1}
	if c.isJoined(i + 1) {
		at.to++
	}
	if f.Instead = o.between(theirs.from, o.index+at.to-i); theirs.negated && theirs.from == o.index {
		f.Instead = o.between(0, len(o.tokens))
	}
	switch {
	case strings.Contains(c.between(at.from, at.to), "no longer") && set("was were")(o.word(o.index-1)):
		return
	case own.negated && !theirs.negated && !o.isNegative(o.index),
		theirs.negated && !own.negated && !c.isNegative(i):
	case own.negated || theirs.negated:
		return
	case theirs.force == possible && own.force == plainly && !hedge().MatchString(c.plain):
	case !slices.Contains(conflicts[theirs.force], own.force):
		return
	}
	f.Reason = fmt.Sprintf("it has %q where its source has %q", c.between(at.from, at.to), f.Instead)
	c.flag(f, at.from, at.to)
}

// isNegative reports any way of saying no in a word's clause, or in all of a Chinese sentence, whose clauses are short.
func (t *text) isNegative(i int) bool {
	return negative().MatchString(t.between(t.clause(i))) || t.word(len(t.tokens)-1) == "false" ||
		t.is(i, hanToken) && negative().MatchString(t.plain)
}

// conflicts has, for the force of a source's verb, the forces that change its meaning. The others only put it another way.
var conflicts = map[force][]force{
	required: {advised, allowed, either, possible},
	advised:  {required},
	allowed:  {required},
	either:   {required, certain},
	possible: {required, certain},
	certain:  {possible},
}
