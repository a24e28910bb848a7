package grounding

import (
	"slices"
	"strconv"
	"strings"
)

// An occurrence is a token of a passage.
type occurrence struct {
	*Passage
	index int
}

// written returns the whole figure, date or name.
func (o occurrence) written() string { return o.between(o.extent(o.index)) }

// extent returns the tokens of the figure, date or name that has a token.
func (t *text) extent(i int) (from, to int) {
	tok := t.tokens[i]
	if tok.isName {
		return t.nameRun(i)
	}
	if tok.kind == figureToken && tok.month > 0 {
		for _, j := range []int{i + 1, i - 1, i + 2} {
			if j >= 0 && j < len(t.tokens) && t.tokens[j].kind == monthToken && t.tokens[j].month == tok.month && (j != i+2 || t.word(i+1) == "of") {
				if t.word(i+1) == "日" || t.word(i+1) == "号" {
					return j, i + 2
				}
				return min(i, j), max(i, j) + 1
			}
		}
	}
	return i, i + 1
}

// supports reports whether a token of a passage says what one of the statement does.
func (c *comparison) supports(o occurrence, i int) bool {
	own, theirs := c.tokens[i], o.tokens[o.index]
	switch {
	case own.isName && own.kind == hanToken:
		return strings.HasPrefix(o.plain[theirs.start:], c.name(i))
	case own.isName:
		from, to := c.nameRun(i)
		return slices.ContainsFunc(c.tokens[from:to], func(tok token) bool { return tok.key == theirs.key })
	case own.kind != figureToken:
		return theirs.key == own.key
	case theirs.key != own.key || !theirs.figure.Supports(own.figure), c.letter(i) != "" && o.letter(o.index) != "" && c.letter(i) != o.letter(o.index):
		return false
	}
	// A day with no month that can be read, as in "the 9th", may be of any.
	isLooseDay := theirs.month == 0 && (!c.sources.speak(c.language) || theirs.end > theirs.figure.End || o.word(o.index+1) == "日" || o.word(o.index+1) == "号")
	if own.month > 0 && theirs.month == 0 && o.isInShortDate(o.index) && o.hasBeside(o.index, own.month) {
		return true
	}
	return own.month == 0 || own.month == theirs.month || isLooseDay
}

// letter returns the one that is joined to a number, as in seat 14C, or "".
func (t *text) letter(i int) string {
	if tok := t.tokens[i]; tok.kind == figureToken && tok.end == tok.figure.End+1 {
		return tok.word[len(tok.word)-1:]
	}
	return ""
}

// isInShortDate reports a number of a date such as 9/3 or 9.3.26.
func (t *text) isInShortDate(i int) bool {
	return isDateMark(t.gap(i)) && i > 0 || i+1 < len(t.tokens) && isDateMark(t.gap(i+1))
}

// hasBeside reports whether a number stands next to a token in a date such as 9/3, where either may be the month.
func (t *text) hasBeside(i, number int) bool {
	is := func(j int) bool {
		return j >= 0 && j < len(t.tokens) && isDateMark(t.gap(max(i, j))) && t.tokens[j].figure.Value == strconv.Itoa(number)
	}
	return is(i-1) || is(i+1)
}

// isInCode reports digits that are joined to a word, as in v2.
func (t *text) isInCode(i int) bool {
	return i > 0 && t.gap(i) == "" && t.tokens[i-1].kind == wordToken
}

// isSameSort reports whether one token could stand in the place of another.
func isSameSort(a, b token) bool {
	if a.isName || b.isName {
		return a.isName && b.isName
	}
	return a.kind == b.kind && a.kind >= figureToken && a.figure.Unit == b.figure.Unit && a.figure.IsTime() == b.figure.IsTime() && (a.month > 0) == (b.month > 0)
}

// holders returns where the sources say what a token does, in the nearest passages first.
func (c *comparison) holders(i int) (found []occurrence) {
	const most, commonest = 12, 200
	others := c.sources.byKey[c.tokens[i].key]
	for n, p := range slices.Concat(c.statement.Nearest, others[:min(len(others), commonest)]) {
		for j := range p.tokens {
			if o := (occurrence{p, j}); len(found) < most && (n < len(c.statement.Nearest) || !slices.Contains(c.statement.Nearest, p)) && c.supports(o, i) {
				found = append(found, o)
			}
		}
	}
	return found
}

func (c *comparison) isGiven(i int) bool {
	for j := range c.sources.given.tokens {
		if c.supports(occurrence{c.sources.given, j}, i) {
			return true
		}
	}
	return false
}

// compareFigures looks up each figure, date and weekday.
func (c *comparison) compareFigures() {
	for i, tok := range c.tokens {
		from, to := c.extent(i)
		isInDate := tok.kind == monthToken && slices.ContainsFunc(c.tokens[max(0, i-2):min(len(c.tokens), i+2)], func(day token) bool { return day.kind == figureToken && day.month == tok.month })
		if tok.kind < figureToken || isInDate || c.isData() && !c.isValue(i) || c.isGiven(i) {
			continue
		}
		kind := Figures
		if tok.kind != figureToken || tok.month > 0 {
			kind = Dates
		}
		switch holders := c.holders(i); {
		case tok.kind == figureToken && tok.figure.Casual() && tok.month == 0:
			c.compareCount(i, holders)
		case holders != nil:
			c.statement.Found = append(c.statement.Found, Flag{Kind: kind, Text: c.between(from, to), Passage: holders[0].Passage, start: c.tokens[from].start})
			if !c.statement.IsForeign && c.statement.IsClaim {
				c.comparePlace(kind, i, holders)
			}
		case !c.isImplied(i):
			c.flagAbsent(kind, from, to)
		}
	}
}

// isImplied reports a figure or a date that no source has as such, but that follows from them. Nothing can be said of a month or a day if their language is unknown.
func (c *comparison) isImplied(i int) bool {
	if c.tokens[i].kind == figureToken {
		return c.isRespelled(i) || c.isRegrouped(i) || c.isDerived(i) || c.isScaled(i)
	}
	return c.language != another && !c.sources.speak(english) && !c.sources.speak(chinese) || c.tokens[i].kind == weekdayToken && c.isWeekdayOfDate(i)
}

// flagAbsent flags some tokens that no source has, with any rival of the name or figure among them.
func (c *comparison) flagAbsent(kind Kind, from, to int) {
	f := Flag{Kind: kind, Reason: kind.absence(c.between(from, to)), IsAbsent: true}
	at := from + max(0, slices.IndexFunc(c.tokens[from:to], func(tok token) bool { return tok.kind == figureToken }))
	if rival, affinity := c.rivalOf(at); affinity >= leastLead {
		f.Passage, f.Instead = rival.Passage, rival.written()
	}
	c.flag(f, from, to)
}

// compareOwner flags a name that the sources have, but for another job.
func (c *comparison) compareOwner(from int) {
	if holders := c.holders(from); holders != nil && c.statement.IsClaim && !c.isGiven(from) {
		c.comparePlace(Names, from, holders)
	}
}

// compareCount flags a number in words only if a source counts the same thing otherwise, since it may be the writer's own count.
func (c *comparison) compareCount(i int, holders []occurrence) {
	counts := func(o occurrence) bool {
		own, theirs := c.content(i+1, 1), o.content(o.index+1, 1)
		return own >= 0 && theirs >= 0 && c.tokens[own].key == o.tokens[theirs].key
	}
	if rival, affinity := c.rivalOf(i); affinity >= leastAffinity+leastLead && counts(rival) && !slices.ContainsFunc(holders, counts) && !c.isDerived(i) {
		c.flagRival(Figures, i, rival)
	}
}
