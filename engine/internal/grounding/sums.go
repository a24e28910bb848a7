package grounding

import (
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"sluice.example/sluice/rules/wording"
)

// sums has the totals of the sources' columns, each with the keys of the rows that add up to it. The empty key stands for all rows.
type sums map[string][]string

func keyOf(value float64) string { return strconv.FormatFloat(math.Round(value*1e3)/1e3, 'f', -1, 64) }

// amount returns the value of a figure that can be added up. A time counts minutes, and a date days.
func (t token) amount() (float64, bool) {
	if t.kind != figureToken {
		return 0, false
	} else if t.figure.IsTime() {
		return float64(t.figure.Minutes()), true
	}
	value, err := strconv.ParseFloat(t.figure.Value, 64)
	if t.month > 0 {
		value = float64(time.Date(1, time.Month(t.month), int(value), 0, 0, 0, 0, time.UTC).YearDay())
	}
	return value, err == nil
}

// newSums adds up, in each list, table or paragraph, the figures that have one unit and one place from the end of their row.
func newSums(passages []*Passage) func() sums {
	type column struct {
		table     *Passage
		path      string
		unit, key string
		place     int
	}
	return sync.OnceValue(func() sums {
		totals, rows := map[column]float64{}, map[column]int{}
		for _, p := range passages {
			col, places := column{path: p.Path}, map[string]int{}
			for _, above := range p.context {
				if above.Paragraph != p.Paragraph {
					col.table = above
				}
			}
			for _, tok := range slices.Backward(p.tokens) {
				value, ok := tok.amount()
				if !ok || !tok.isQuantity() {
					continue
				}
				col.unit, col.key = tok.figure.Unit, ""
				col.place, places[col.unit] = places[col.unit], places[col.unit]+1
				// A unit's figures are also added up wherever they stand.
				anywhere := col
				anywhere.place = -1
				if col.unit != "" {
					totals[anywhere], rows[anywhere] = totals[anywhere]+value, rows[anywhere]+1
				}
				totals[col], rows[col] = totals[col]+value, rows[col]+1
				for col.key = range p.keys {
					totals[col], rows[col] = totals[col]+value, rows[col]+1
				}
			}
		}
		all := sums{}
		for col, total := range totals {
			if rows[col] > 1 {
				all[keyOf(total)] = append(all[keyOf(total)], col.key)
			}
		}
		return all
	})
}

// arithmetic matches the words with which a text says that it has added or subtracted.
var arithmetic = wording.Pattern(`(?i)\b(?:total\w*|sum|altogether|combined|overall|in all|more|less|fewer|increas\w+|decreas\w+|` +
	`ris\w+|rose|fell|up|down|by|remain\w*|left|before|previous\w*|difference|extra|additional|sav\w+|over|under|last\w+|took|` +
	`later|earlier|after|other|rest)\b|[共总增减剩余多少差省]|合计|原[有来]|历时|持续`)

// isDerived reports a figure that is a sum, a difference or a product of the sources' figures. If a source has another
// in its place, the statement must say that it has worked it out.
func (c *comparison) isDerived(i int) bool {
	tok := c.tokens[i]
	value, ok := tok.amount()
	if !ok || !tok.isQuantity() {
		return false
	}
	isSaid := arithmetic().MatchString(c.plain)
	if _, affinity := c.rivalOf(i); affinity >= 2*leastLead && !isSaid && !c.isSumOfRows(value) {
		return false
	}
	operands := c.operands(i)
	for n, a := range operands {
		for _, b := range operands[:n] {
			if isSameSort(a, b) && isSumOrDifference(tok, value, a, b) || isProduct(tok, value, a, b) {
				return true
			}
		}
	}
	return c.isSumOfRows(value) || slices.Contains(c.sources.sums()[keyOf(value)], "")
}

// isSumOfRows reports the total of the rows that have one of the statement's words. A small whole number is too often one by chance.
func (c *comparison) isSumOfRows(value float64) bool {
	const small = 20
	isNamed := func(key string) bool { return c.keys[key] }
	return (value > small || value != math.Trunc(value)) && slices.ContainsFunc(c.sources.sums()[keyOf(value)], isNamed)
}

// operands returns the figures of the nearest passages and the sentences beside them. It adds any figure near the token
// in its own document that a source has.
func (c *comparison) operands(i int) (operands []token) {
	const most = 30
	for _, p := range c.statement.Nearest {
		for _, near := range c.sources.Passages[max(0, p.Order-1):min(len(c.sources.Passages), p.Order+2)] {
			if near.Paragraph == p.Paragraph {
				operands = append(operands, near.tokens...)
			}
		}
	}
	for _, tok := range slices.Concat(c.around(i, reach), c.previous.tokens) {
		if c.sources.byKey[tok.key] != nil && !slices.ContainsFunc(operands, func(other token) bool { return other.key == tok.key }) {
			operands = append(operands, tok)
		}
	}
	operands = slices.DeleteFunc(operands, func(tok token) bool { return tok.kind != figureToken })
	return operands[:min(len(operands), most)]
}

// isSumOrDifference takes two figures of one sort. Times and dates give only a length of time.
func isSumOrDifference(claim token, value float64, a, b token) bool {
	x, okA := a.amount()
	y, okB := b.amount()
	difference, unit := math.Abs(x-y), claim.figure.Unit
	switch {
	case !okA || !okB:
		return false
	case a.figure.IsTime():
		const halfDay = 720
		minutes := value * map[string]float64{"minute": 1, "hour": 60}[unit]
		return minutes > 0 && (minutes == difference || minutes == halfDay-difference || minutes == halfDay+difference)
	case a.month > 0:
		return unit == "day" && (value == difference || value == difference+1) || unit == "week" && 7*value == difference
	case unit == "year" && a.figure.Unit == "":
		return value == difference && x > 1000
	}
	return (unit == a.figure.Unit || unit == "" || a.figure.Unit == "") && (keyOf(value) == keyOf(x+y) || keyOf(value) == keyOf(difference))
}

// isProduct reports a price times a count. A small one is too often that by chance.
func isProduct(claim token, value float64, a, b token) bool {
	const small = 100
	x, _ := a.amount()
	y, _ := b.amount()
	return value > small && a.isQuantity() && b.isQuantity() && x > 1 && y > 1 && keyOf(x*y) == keyOf(value) &&
		slices.Contains([]string{"", a.figure.Unit, b.figure.Unit}, claim.figure.Unit)
}
