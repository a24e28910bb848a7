package withhold

import (
	"cmp"
	"strings"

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
}

// matches maps the index of each withheld passage to its pattern. A match in a label, such as a heading, also withholds the text under it.
func (w *Filter) matches(l layout) map[int]*workflow.Pattern {
	found, covered := map[int]*workflow.Pattern{}, 0
	for i, p := range l.passages {
		pattern := cmp.Or(w.Patterns.Match(p.Text), w.Patterns.Match(l.source(p)))
		if pattern == nil || p.Start < covered {
			continue
		}
		found[i], covered = pattern, l.endUnder(i)
		for j := i + 1; j < len(l.passages) && l.passages[j].Start < covered; j++ {
			found[j] = pattern
		}
	}
	for i := 1; i < len(l.passages) && l.isProse; i++ { // A short line ends a passage, and may cut a phrase in two.
		a, b := l.passages[i-1], l.passages[i]
		if a.Block == b.Block && !wording.IsEnded(a.Text) && found[i-1] == nil && found[i] == nil {
			pattern := cmp.Or(w.Patterns.Match(a.Text+" "+b.Text), w.Patterns.Match(a.Text+b.Text))
			found[i-1], found[i] = pattern, pattern
		}
	}
	return found
}

func (l layout) source(p facts.Piece) string { return l.text[p.Start:p.End] }

// endUnder returns the offset at which the text under a passage ends. That is 0 if the passage labels nothing.
func (l layout) endUnder(i int) int {
	p, rest := l.passages[i], l.passages[i+1:]
	if len(rest) == 0 {
		return 0
	}
	until := func(stops func(facts.Piece) bool) int {
		for _, other := range rest {
			if stops(other) {
				return other.Start
			}
		}
		return len(l.text)
	}
	next, depth := rest[0], l.indent(p.Start)
	if p.Kind == facts.Sentence && l.isProse {
		depth = l.indent(p.Block)
	}
	isLabel := p.Kind == facts.TableHeader || l.isLeadIn(p) || l.isTitle(p)
	switch {
	case p.Kind == facts.Heading:
		return until(func(other facts.Piece) bool { return other.Kind == facts.Heading && other.Level <= p.Level })
	case l.indent(next.Start) > depth && (isLabel || next.Item >= 0 || !l.isProse):
		return until(func(other facts.Piece) bool { return l.indent(other.Start) <= depth })
	case !isLabel, p.Item >= 0 && next.Item >= 0, next.Kind == facts.Heading:
		return 0
	}
	// The next block runs to a blank line, and a list goes on past one.
	last := next
	return until(func(other facts.Piece) bool {
		isApart := blankLine().MatchString(l.text[min(last.End, other.Start):other.Start])
		last = other
		return other.Kind == facts.Heading || isApart && (next.Item < 0 || other.Item < 0 && l.indent(other.Start) <= depth)
	})
}

var (
	blankLine = wording.Pattern(`\n\s*\n`)
	year      = wording.Pattern(`\b20\d\d\b`)
)

// lineAt returns the start and end of the line that contains an offset. The search is bounded, since a very long line is not a label.
func (l layout) lineAt(at int) (start, end int) {
	const reach = 1000
	from := max(0, at-reach)
	line, _, _ := strings.Cut(l.text[at:min(at+reach, len(l.text))], "\n")
	return from + strings.LastIndexByte(l.text[from:at], '\n') + 1, at + len(line)
}

func (l layout) indent(at int) int {
	start, end := l.lineAt(at)
	return end - start - len(strings.TrimLeft(l.text[start:end], " \t"))
}

// isLeadIn reports whether a passage, or its first line, ends in a colon.
func (l layout) isLeadIn(p facts.Piece) bool {
	first, _, _ := strings.Cut(l.source(p), "\n")
	return wording.IsLeadIn(p.Text) || wording.IsLeadIn(strings.TrimRight(first, " *_"))
}

// isTitle reports whether a passage is a short line that opens a block and contains no value, such as a figure.
func (l layout) isTitle(p facts.Piece) bool {
	const mostWords = 8
	start, end := l.lineAt(p.Start)
	line := l.text[start:end]
	opens := start == 0 || strings.HasSuffix(l.text[:start], "\n\n")
	return opens && p.Item < 0 && api.CountWords(line) <= mostWords && !wording.IsEnded(line) &&
		!strings.ContainsAny(year().ReplaceAllString(line, ""), ":：=0123456789")
}
