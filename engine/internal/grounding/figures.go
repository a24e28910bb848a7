package grounding

import (
	"iter"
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

// occurrences yields each token of some passages.
func occurrences(passages ...*Passage) iter.Seq[occurrence] {
	return func(yield func(occurrence) bool) {
		for _, p := range passages {
			for i := range p.tokens {
				if !yield(occurrence{p, i}) {
					return
				}
			}
		}
	}
}

// extent returns the tokens of the figure, date or name that has a token.
func (t *text) extent(i int) (from, to int) {
	tok := t.tokens[i]
	if tok.isName {
		return t.nameRun(i)
	}
	for _, j := range []int{i + 1, i - 1, i + 2} {
		if tok.isDay() && t.is(j, monthToken) && t.tokens[j].month == tok.month && (j != i+2 || t.word(i+1) == "of") {
			if isDaySuffix(t.word(i + 1)) {
				return j, i + 2
			}
			return min(i, j), max(i, j) + 1
		}
	}
	return i, i + 1
}

// supports reports whether a token of a passage says what a token of the statement does.
func (c *comparison) supports(o occurrence, i int) bool {
	own, theirs := c.tokens[i], o.tokens[o.index]
	switch {
	case own.isName && own.kind == hanToken:
		return strings.HasPrefix(o.plain[theirs.start:], c.name(i))
	case own.isName:
		from, to := c.nameRun(i)
		return slices.ContainsFunc(c.tokens[from:to], func(tok token) bool { return tok.key == theirs.key })
	case own.kind != figureToken || theirs.key != own.key:
		return theirs.key == own.key
	case !theirs.figure.Supports(own.figure), own.letter() != "" && theirs.letter() != "" && own.letter() != theirs.letter():
		return false
	case own.month == 0 || theirs.month > 0:
		return own.month == 0 || own.month == theirs.month
	}
	// A day with no month that can be read, as in "the 9th", may be of any.
	isOrdinal := theirs.end > theirs.figure.End || isDaySuffix(o.word(o.index+1))
	return isOrdinal || !c.sources.useLanguage(c.language) || o.hasBeside(o.index, own.month)
}

// letter returns the letter that is joined to a number, as in seat 14C, or "".
func (t token) letter() string {
	if t.kind == figureToken && t.end == t.figure.End+1 {
		return t.word[len(t.word)-1:]
	}
	return ""
}

// hasBeside reports whether a number stands next to a token in a date such as 9/3, where either may be the month.
func (t *text) hasBeside(i, number int) bool {
	is := func(j int) bool {
		return t.isAfterDateMark(max(i, j)) && t.tokens[j].figure.Value == strconv.Itoa(number)
	}
	return is(i-1) || is(i+1)
}

// isInCode reports digits that are joined to a word, as in v2.
func (t *text) isInCode(i int) bool { return t.is(i-1, wordToken) && t.gap(i) == "" }

// isSameSort reports whether one token could stand in the place of another.
func isSameSort(a, b token) bool {
	if a.isName || b.isName {
		return a.isName && b.isName
	}
	return a.kind == b.kind && a.isFigureOrDate() && (a.month > 0) == (b.month > 0) &&
		a.figure.Unit == b.figure.Unit && a.figure.IsTime() == b.figure.IsTime()
}

// mentions returns where the sources say what a token does, in the nearest passages first.
func (c *comparison) mentions(i int) (found []occurrence) {
	const most = 12
	nearest := c.statement.Nearest
	others := slices.DeleteFunc(slices.Clone(c.sources.with(c.tokens[i].key)), func(p *Passage) bool { return slices.Contains(nearest, p) })
	for o := range occurrences(slices.Concat(nearest, others)...) {
		if len(found) < most && c.supports(o, i) {
			found = append(found, o)
		}
	}
	return found
}

func (c *comparison) isGiven(i int) bool {
	for o := range occurrences(c.sources.given) {
		if c.supports(o, i) {
			return true
		}
	}
	return false
}

// compareFigures looks up each figure, date and weekday.
func (c *comparison) compareFigures() {
	for i, tok := range c.tokens {
		from, to := c.extent(i)
		isItsDay := func(day token) bool { return day.kind == figureToken && day.month == tok.month }
		isInDate := tok.kind == monthToken && slices.ContainsFunc(c.around(i, 2), isItsDay)
		if !tok.isFigureOrDate() || isInDate || c.isData() && !c.isValue(i) || c.isGiven(i) {
			continue
		}
		kind := Figures
		if tok.kind != figureToken || tok.month > 0 {
			kind = Dates
		}
		switch mentions := c.mentions(i); {
		case tok.kind == figureToken && tok.figure.Casual() && tok.month == 0:
			c.compareCount(i, mentions)
		case mentions != nil:
			found := Flag{Kind: kind, Text: c.between(from, to), Passage: mentions[0].Passage, start: c.tokens[from].start}
			c.statement.found = append(c.statement.found, found)
			if !c.statement.IsForeign && c.statement.IsClaim {
				c.comparePlace(kind, i, mentions)
			}
		case !c.isImplied(i):
			c.flagAbsent(kind, from, to)
		}
	}
}

// isImplied reports a figure or a date that no source has as such, but that follows from them.
func (c *comparison) isImplied(i int) bool {
	if c.tokens[i].kind == figureToken {
		return c.isRespelled(i) || c.isRegrouped(i) || c.isDerived(i) || c.isScaled(i)
	}
	// The names of months and days cannot be read in an unknown language.
	isUnreadable := c.language != another && !c.sources.useLanguage(english) && !c.sources.useLanguage(chinese)
	return isUnreadable || c.tokens[i].kind == weekdayToken && c.isWeekdayOfDate(i)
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

// compareCount flags a number in words only if a source counts the same thing otherwise, since it may be the writer's own count.
func (c *comparison) compareCount(i int, mentions []occurrence) {
	countsTheSame := func(o occurrence) bool {
		own, theirs := c.content(i+1, 1), o.content(o.index+1, 1)
		return own >= 0 && theirs >= 0 && c.tokens[own].key == o.tokens[theirs].key
	}
	rival, affinity := c.rivalOf(i)
	if affinity >= leastAffinity+leastLead && countsTheSame(rival) && !slices.ContainsFunc(mentions, countsTheSame) && !c.isDerived(i) {
		c.flagRival(Figures, i, rival)
	}
}
