package withhold

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A layout is a source's text with its passages.
type layout struct {
	text     string
	passages []facts.Piece
	isProse  bool
	// isRow says that each line is a column's name and value, or else goes on with the value above.
	isRow bool
}

// matches maps the index of each withheld passage to its pattern. A match in a label, such as a heading, also withholds the text under it.
func (w *Filter) matches(l layout) map[int]*workflow.Pattern {
	found, covered := map[int]*workflow.Pattern{}, 0
	hasTitles := sync.OnceValue(l.hasTitles)
	for i, p := range l.passages {
		pattern := cmp.Or(w.Patterns.Match(p.Text), w.Patterns.Match(l.source(p)))
		if pattern == nil || p.Start < covered {
			continue
		}
		found[i], covered = pattern, l.endUnder(i)
		if l.isProse && l.isTitle(p) && hasTitles() {
			covered = max(covered, l.until(i, func(other facts.Piece) bool { return other.Kind == facts.Heading || l.opensTitle(other) }))
		}
		end := max(covered, l.endOfValue(i, w.Patterns)) // A value may itself be a label, so it is still matched.
		for j := i + 1; j < len(l.passages) && l.passages[j].Start < end; j++ {
			found[j] = pattern
		}
	}
	if !l.isProse {
		return found
	}
	l.spread(found)
	for i := 1; i < len(l.passages); i++ { // A short line ends a passage, and may cut a phrase in two.
		a, b := l.passages[i-1], l.passages[i]
		if a.Block == b.Block && !wording.IsEnded(a.Text) && found[i-1] == nil && found[i] == nil {
			pattern := cmp.Or(w.Patterns.Match(a.Text+" "+b.Text), w.Patterns.Match(a.Text+b.Text))
			found[i-1], found[i] = pattern, pattern
		}
	}
	return found
}

// spread withholds all of a sentence that short lines have cut into passages, if any part of it is withheld.
// Lines make one sentence if only the last has a full stop, and all but the first start in lower case.
func (l layout) spread(found map[int]*workflow.Pattern) {
	var pattern *workflow.Pattern
	first := 0
	for i, p := range l.passages {
		if i == 0 || p.Block != l.passages[i-1].Block || wording.IsEnded(l.passages[i-1].Text) ||
			!unicode.IsLower(wording.FirstRune(p.Text)) || l.isNumbered(p.Start) || l.isRow && strings.Contains(p.Text, ": ") {
			first, pattern = i, nil
		}
		pattern = cmp.Or(pattern, found[i])
		if pattern != nil && wording.IsEnded(p.Text) {
			for j := first; j <= i; j++ {
				found[j] = cmp.Or(found[j], pattern)
			}
		}
	}
}

// endOfValue returns the end of the line that goes on from a matched label, as in "Salary: agreed. It is 52,000.", or that
// answers a question. It returns 0 for any other passage.
func (l layout) endOfValue(i int, patterns workflow.Patterns) int {
	p := l.passages[i]
	parts := labelEnd().Split(p.Text, 2)
	switch {
	case wording.IsQuestion(p.Text) && i+1 < len(l.passages) && l.passages[i+1].Kind != facts.Heading:
		p = l.passages[i+1]
	case len(parts) < 2 || api.CountWords(parts[0]) > longestLabel || patterns.Match(parts[0]) == nil:
		return 0
	}
	_, end := l.lineAt(p.End)
	return end
}

// until returns the start of the first passage after the one at i that stops accepts, or else the end of the text.
func (l layout) until(i int, stops func(facts.Piece) bool) int {
	for _, other := range l.passages[i+1:] {
		if stops(other) {
			return other.Start
		}
	}
	return len(l.text)
}

func (l layout) source(p facts.Piece) string { return l.text[p.Start:p.End] }

// endUnder returns the offset at which the text under a passage ends. That is 0 if the passage labels nothing.
func (l layout) endUnder(i int) int {
	p, rest := l.passages[i], l.passages[i+1:]
	if len(rest) == 0 {
		return 0
	}
	next, depth := rest[0], l.indent(p.Start)
	if p.Kind == facts.Sentence && l.isProse {
		depth = l.indent(p.Block)
	}
	isLabel := p.Kind == facts.TableHeader || l.isLeadIn(p) || l.isTitle(p)
	switch {
	case p.Kind == facts.Heading:
		return l.until(i, func(other facts.Piece) bool { return other.Kind == facts.Heading && other.Level <= p.Level })
	case l.isNested(next, p, depth) && (isLabel || next.Item >= 0 || !l.isProse):
		return l.until(i, func(other facts.Piece) bool { return !l.isNested(other, p, depth) })
	case p.Item >= 0 && p.Start == p.Block && next.Block == p.Block && isBare(p.Text): // The item's first line is its title.
		return l.until(i, func(other facts.Piece) bool { return other.Block != p.Block })
	case !isLabel, p.Item >= 0 && next.Item >= 0, next.Kind == facts.Heading:
		return 0
	}
	// The next block runs to a blank line, and a list goes on past one.
	last := next
	if !wording.IsLeadIn(p.Text) && l.isLeadIn(p) { // That block has begun in this passage.
		last = p
	}
	return l.until(i, func(other facts.Piece) bool {
		isApart := blankLine().MatchString(l.text[min(last.End, other.Start):other.Start])
		last = other
		return other.Kind == facts.Heading || isApart && (!l.isItem(next) || !l.isItem(other) && l.indent(other.Start) <= depth)
	})
}

// isNested reports whether a passage is indented below a key, or is in a key's list, which YAML need not indent.
func (l layout) isNested(p, key facts.Piece, depth int) bool {
	indent := l.indent(p.Start)
	return indent > depth || indent == depth && !l.isProse && strings.HasPrefix(p.Text, "- ") && l.isLeadIn(key)
}

var (
	blankLine = wording.Pattern(`\n\s*\n`)
	year      = wording.Pattern(`\b20\d\d\b`)
	labelEnd  = wording.Pattern(`[:：】]| [-–—] `)
	// number matches the number of an item that Markdown does not take for one.
	number = wording.Pattern(`^(?:[(（](?:\d+|[a-z一二三四五六七八九十]{1,3})[)）]|\d+[、）]|[a-z]\)|[①-⑳•])`)
)

// lineAt returns the start and end of the line that contains an offset. The search is bounded, since a very long line is not a label.
func (l layout) lineAt(at int) (start, end int) {
	const reach = 1000
	from := max(0, at-reach)
	line, _, _ := strings.Cut(l.text[at:min(at+reach, len(l.text))], "\n")
	return from + strings.LastIndexByte(l.text[from:at], '\n') + 1, at + len(line)
}

func (l layout) isNumbered(at int) bool { return number().MatchString(l.text[at:]) }

func (l layout) isItem(p facts.Piece) bool { return p.Item >= 0 || l.isNumbered(p.Block) }

func (l layout) indent(at int) int {
	start, end := l.lineAt(at)
	return end - start - len(strings.TrimLeft(l.text[start:end], " \t"))
}

// isLeadIn reports whether a passage, or its first line, ends in a colon.
func (l layout) isLeadIn(p facts.Piece) bool {
	first, _, _ := strings.Cut(l.source(p), "\n")
	return wording.IsLeadIn(p.Text) || wording.IsLeadIn(strings.TrimRight(first, " *_"))
}

// longestLabel is in words.
const longestLabel = 8

// isBare reports whether a text is short, is no sentence and contains no value, such as a figure.
func isBare(text string) bool {
	return api.CountWords(text) <= longestLabel && !wording.IsEnded(text) &&
		!strings.ContainsAny(year().ReplaceAllString(text, ""), ":：=0123456789")
}

// isTitle reports whether a passage is on a bare line that opens a block.
func (l layout) isTitle(p facts.Piece) bool {
	start, end := l.lineAt(p.Start)
	opens := start == 0 || strings.HasSuffix(l.text[:start], "\n\n")
	return opens && p.Item < 0 && isBare(l.text[start:end])
}

func (l layout) opensTitle(p facts.Piece) bool {
	return p.Kind == facts.Sentence && p.Start == p.Block && l.isTitle(p)
}

// hasTitles reports whether a source has several plain titles, which then divide it as headings would.
func (l layout) hasTitles() bool {
	first := slices.IndexFunc(l.passages, l.opensTitle)
	return first >= 0 && slices.ContainsFunc(l.passages[first+1:], l.opensTitle)
}
