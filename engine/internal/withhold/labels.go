package withhold

import (
	"regexp"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A label is a heading, lead-in or column's name that a pattern of withhold matches. What stands under it is withheld too.
type label struct {
	pattern *regexp.Regexp
	// columns is nil unless it is in a header, whose cells the separator parts.
	columns   []int
	separator rune
}

// whole returns the pattern for which a passage under the label is withheld whole, or nil.
func (l label) whole() *regexp.Regexp {
	if l.columns != nil {
		return nil
	}
	return l.pattern
}

// matching returns the first pattern that matches a text, or nil.
func (w *Filter) matching(text string) *regexp.Regexp {
	if i := slices.IndexFunc(w.Patterns, func(re *regexp.Regexp) bool { return re.MatchString(text) }); i >= 0 {
		return w.Patterns[i]
	}
	return nil
}

// underLabels returns, by its index, the label that each passage stands under.
func (w *Filter) underLabels(name, text string, passages []facts.Piece) map[int]label {
	under := map[int]label{}
	for i, p := range passages {
		l := label{pattern: w.matching(p.Text), separator: facts.Separator(name)}
		var isUnder func(facts.Piece) bool
		switch {
		case l.pattern == nil || under[i].pattern != nil:
			continue
		case p.Kind == facts.Heading:
			isUnder = func(other facts.Piece) bool { return other.Kind != facts.Heading || other.Level > p.Level }
		case p.Kind == facts.TableHeader, i == 0 && l.separator != 0:
			isTable := p.Kind == facts.TableHeader
			if isUnder = func(other facts.Piece) bool { return !isTable || other.Kind == facts.TableRow }; isTable {
				l.separator = '|'
			}
			for n, cell := range facts.Cells(text[p.Start:p.End], l.separator) {
				if w.matching(cell) != nil {
					l.columns = append(l.columns, n)
				}
			}
			under[i] = l
		case wording.IsLeadIn(p.Text) && i+1 < len(passages):
			next := passages[i+1]
			isUnder = func(other facts.Piece) bool {
				isListed := next.Item >= 0 && other.Item >= 0 && (p.Item < 0 || other.Column > p.Column)
				return isListed || other.Block == next.Block && next.Item < 0 || next.Kind == facts.TableHeader && other.Kind == facts.TableRow
			}
		default:
			continue
		}
		for j := i + 1; j < len(passages) && isUnder(passages[j]); j++ {
			under[j] = l
		}
	}
	return under
}

// withoutColumns returns a row with some cells emptied, and passes each of those to a function.
func withoutColumns(row string, separator rune, columns []int, removed func(cell string)) string {
	cells := facts.Cells(row, separator)
	for i, cell := range cells {
		if slices.Contains(columns, i) {
			removed(strings.TrimSpace(cell))
			cells[i] = ""
		} else if strings.ContainsRune(cell, separator) {
			cells[i] = `"` + cell + `"`
		}
	}
	return strings.Join(cells, string(separator))
}
