package grounding

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"sluice.example/sluice/rules/wording"
)

// isRespelled reports a number that the sources have in another notation.
func (c *comparison) isRespelled(i int) bool {
	const most = 200
	tok, passages := c.tokens[i], c.statement.Nearest
	if c.is(i-1, wordToken) && c.sources.words[c.word(i-1)+tok.word] { // They join it to its word, as in python3.
		return true
	} else if c.statement.IsForeign || c.isData() { // These have no words by which to find their passage.
		passages = c.sources.Passages[:min(len(c.sources.Passages), most)]
	}
	return tok.month == 0 && slices.ContainsFunc(passages, func(p *Passage) bool {
		for j := range p.tokens {
			if c.isSameAmount(i, occurrence{p, j}) {
				return true
			}
		}
		return slices.ContainsFunc(p.idioms, func(f wording.Figure) bool { return f.Supports(tok.figure) || f.Converts(tok.figure) })
	})
}

// isSameAmount reports a figure in another unit, one whose unit the passage leaves to be understood, a percentage as a
// fraction, a month as a number, and a negative amount that accounts put in brackets.
func (c *comparison) isSameAmount(i int, o occurrence) bool {
	own, theirs := c.tokens[i], o.tokens[o.index]
	value, _ := own.amount()
	switch next := o.index + 1; {
	case theirs.kind == monthToken:
		return (c.isAfterDateMark(i) || c.isAfterDateMark(i+1)) && int(value) == theirs.month
	case !theirs.isQuantity():
		return false
	case own.figure.IsTime() && theirs.key != own.key:
		return theirs.figure.Supports(own.figure)
	case own.figure.Value == "-"+theirs.figure.Value:
		return strings.HasSuffix(o.gap(o.index), "(") && strings.HasPrefix(o.plain[theirs.end:], ")")
	case theirs.key == own.key && theirs.figure.Unit == "" && own.figure.Unit != "":
		return own.figure.Unit == "times" || !o.is(next, wordToken) || o.tokens[next].key == ""
	}
	return theirs.figure.Converts(own.figure) || theirs.figure.Unit == "%" && own.figure.Unit == "" && keyOf(100*value) == theirs.figure.Value
}

var scaled = wording.Pattern(`(?i)^\D*([\d.,]+) ?(万|亿|million|billion|thousand)`)

// isScaled reports a figure such as 120 万 whose scale a table gives once, in its header.
func (c *comparison) isScaled(i int) bool {
	match := scaled().FindStringSubmatch(c.of(c.tokens[i]))
	hasScale := func(p *Passage) bool { return strings.Contains(strings.ToLower(p.Text), match[2]) }
	isScaledRow := func(p *Passage) bool { return p.isRecord && (hasScale(p) || slices.ContainsFunc(p.context, hasScale)) }
	if match == nil || !slices.ContainsFunc(c.statement.Nearest, isScaledRow) {
		return false
	}
	own := c.tokens[i]
	defer func() { c.tokens[i] = own }()
	for c.tokens[i].figure = range wording.Figures(match[1]) {
		c.tokens[i].key = "#" + c.tokens[i].figure.Value
	}
	return c.mentions(i) != nil || c.isDerived(i)
}

// isWeekdayOfDate reports a weekday that is right for the date after it, in a year that the statement or its nearest passages give.
func (c *comparison) isWeekdayOfDate(i int) bool {
	around := c.around(i, 4)
	n, years := slices.IndexFunc(around, token.isDay), around
	for _, p := range c.statement.Nearest {
		years = slices.Concat(years, p.tokens)
	}
	return n >= 0 && slices.ContainsFunc(years, func(tok token) bool {
		year, _ := strconv.Atoi(tok.word)
		day, _ := strconv.Atoi(around[n].figure.Value)
		date := time.Date(year, time.Month(around[n].month), day, 0, 0, 0, 0, time.UTC)
		return len(tok.word) == len("2026") && year > 0 && strings.EqualFold(date.Weekday().String(), c.tokens[i].key)
	})
}

// isRegrouped reports a long number, such as a telephone's, whose digits a nearest passage groups in another way.
func (c *comparison) isRegrouped(i int) bool {
	const shortest = 7
	from, to := i, i+1
	isGroup := func(i int) bool {
		return c.is(i, figureToken) && c.is(i-1, figureToken) && strings.Trim(c.gap(i), " -()") == ""
	}
	for from > i-shortest && isGroup(from) {
		from--
	}
	for to < i+shortest && isGroup(to) {
		to++
	}
	bare := strings.NewReplacer(" ", "", "-", "", "(", "", ")", "").Replace
	written := c.between(from, to)
	digits := bare(written)
	regroups := func(p *Passage) bool {
		return !strings.Contains(p.Text, written) && strings.Contains(bare(p.Text), digits)
	}
	return len(digits) >= shortest && strings.Trim(digits, "0123456789") == "" && slices.ContainsFunc(c.statement.Nearest, regroups)
}
