package grounding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
)

// FewWords is the reason for flagging a statement that has little in common with its nearest passages.
const FewWords = "few of its words are in the sources"

// isMatched reports whether the nearest passages, their context or what is given have a token.
func (c *comparison) isMatched(i int) bool {
	has := func(key string) bool {
		isNear := func(p *Passage) bool { return p.hasNear(key) }
		return c.sources.given.keys[key] || slices.ContainsFunc(c.statement.Nearest, isNear)
	}
	switch tok := c.tokens[i]; tok.kind {
	case hanToken:
		return has(tok.key) || c.isJoined(i) && has(c.tokens[i-1].key)
	case wordToken:
		return tok.key == "" || has(tok.key) || c.isData() && !c.isValue(i)
	default: // A figure or a date is marked only if it is flagged.
		return true
	}
}

// unmatched returns the runs of words that the nearest passages lack. A lone Chinese character counts only if they lack
// it altogether.
func (c *comparison) unmatched() (runs []stretch) {
	for i := 0; i < len(c.tokens); i++ {
		if c.isMatched(i) || c.tokens[i].isChineseGrammar() {
			continue
		}
		run := stretch{i, i + 1}
		for run.to < len(c.tokens) && !c.isMatched(run.to) && strings.Trim(c.gap(run.to), " -") == "" {
			run.to++
		}
		for i = run.to - 1; c.tokens[run.to-1].isChineseGrammar(); {
			run.to--
		}
		isElsewhere := func(p *Passage) bool { return strings.Contains(p.Text, c.word(run.from)) }
		if run.to-run.from > 1 || c.tokens[run.from].kind != hanToken || !slices.ContainsFunc(c.statement.Nearest, isElsewhere) {
			runs = append(runs, run)
		}
	}
	return runs
}

// compareWording flags a claim or a clause that is mostly the writer's own and has no other flag. It does not if the
// sources are mostly code or data, which a writer must describe in new words.
func (c *comparison) compareWording() {
	const leastOwn, leastShare, leastOfClause, leastShareOfClause = 5, 0.4, 3, 0.7
	if 2*c.sources.prose < len(c.sources.Passages) || len(c.tokens) == 0 || c.statement.Flags != nil {
		return
	}
	// These count the words of each clause, and in their last place the words of the sentence.
	whole := c.tokens[len(c.tokens)-1].clause + 1
	own, all := make([]float64, whole+1), make([]float64, whole+1)
	count := func(counts []float64, tok token) {
		if !courtesyTerms()[tok.key] {
			counts[tok.clause] += tok.size()
			counts[whole] += tok.size()
		}
	}
	for _, tok := range c.tokens {
		count(all, tok)
	}
	for _, run := range c.unmatched() {
		if c.instead(run) == "" {
			for _, tok := range c.tokens[run.from:run.to] {
				count(own, tok)
			}
		}
	}
	if c.statement.added = own[whole]; own[whole] >= leastOwn && own[whole] >= leastShare*all[whole] {
		c.add(Flag{Kind: Wording, Reason: FewWords})
		return
	}
	for i, tok := range c.tokens {
		if own[tok.clause] >= leastOfClause && own[tok.clause] >= leastShareOfClause*all[tok.clause] {
			from, to := c.clause(i)
			if whole == 1 {
				c.add(Flag{Kind: Wording, Reason: FewWords})
			} else {
				c.flag(Flag{Kind: Wording, Reason: fmt.Sprintf("its source does not say %q", c.between(from, to))}, from, to)
			}
			return
		}
	}
}

// Thin takes the flags of wording off the statements that have added fewest words, until at most a fifth of the claims
// are flagged. It leaves two such flags in any case, and returns how many it took off. Their words stay marked.
func Thin(statements []Statement) (dropped int) {
	const share, least = 5, 2
	var weak []*Statement
	claims, strong := 0, 0
	for i, s := range statements {
		if s.IsClaim {
			claims++
		}
		if len(s.Flags) > 0 && s.Flags[0].Kind == Wording {
			weak = append(weak, &statements[i])
		} else if len(s.Flags) > 0 {
			strong++
		}
	}
	slices.SortStableFunc(weak, func(a, b *Statement) int { return cmp.Compare(b.added, a.added) })
	weak = weak[min(len(weak), max(least, claims/share-strong)):]
	for _, s := range weak {
		s.Flags = nil
	}
	return len(weak)
}

// mark marks what is flagged, and then the other words that the nearest passages lack.
func (c *comparison) mark() {
	s := &c.statement
	for _, f := range s.Flags {
		if f.end > 0 && f.Kind != Wording {
			s.Marks = append(s.Marks, Mark{f.start, f.end, f.Instead, true})
		}
	}
	flagged := len(s.Marks)
	if s.IsClaim && !s.IsForeign && s.Kind != facts.Code {
		for _, run := range c.unmatched() {
			for _, part := range c.without(run, s.Marks[:flagged]) {
				s.Marks = append(s.Marks, Mark{c.tokens[part.from].start, c.tokens[part.to-1].end, c.instead(part), false})
			}
		}
	}
	slices.SortFunc(s.Marks, func(a, b Mark) int { return a.Start - b.Start })
}

// without returns the parts of a run that lie outside some marks.
func (c *comparison) without(run stretch, marks []Mark) (parts []stretch) {
	for i := run.from; i < run.to; i++ {
		switch n := len(parts); {
		case slices.ContainsFunc(marks, func(m Mark) bool { return m.Start < c.tokens[i].end && c.tokens[i].start < m.End }):
		case n > 0 && parts[n-1].to == i:
			parts[n-1].to++
		default:
			parts = append(parts, stretch{i, i + 1})
		}
	}
	return parts
}

// instead returns the few words that a passage has in the place of a run: between the same two neighbours, or between
// one neighbour and the edge of the clause.
func (c *comparison) instead(run stretch) string {
	const most = 4
	before, after := c.neighbour(run.from, -1), c.neighbour(run.to-1, 1)
	for _, p := range c.statement.Nearest {
		from, to := p.counterpart(c.text, before), p.counterpart(c.text, after)
		switch {
		case before >= 0 && from < 0, after >= 0 && to < 0, from < 0 && to < 0:
			continue
		case before < 0:
			from, _ = p.clause(to)
			from--
		case after < 0:
			_, to = p.clause(from)
		}
		first, last := p.content(from+1, 1), p.content(to-1, -1)
		if first <= from || first > last || last-first >= most || p.tokens[first].clause != p.tokens[last].clause {
			continue
		}
		if !slices.ContainsFunc(p.tokens[first:last+1], func(tok token) bool { return c.keys[tok.key] || tok.isFigureOrDate() }) {
			return p.between(first, last+1)
		}
	}
	return ""
}

// counterpart returns the index of the one token that is the same as another text's, or -1.
func (t *text) counterpart(other *text, i int) int {
	if i < 0 {
		return -1
	}
	isSame := func(tok token) bool {
		return tok.kind == hanToken && tok.word == other.word(i) || tok.kind != hanToken && tok.key == other.tokens[i].key
	}
	j := slices.IndexFunc(t.tokens, isSame)
	if j < 0 || slices.ContainsFunc(t.tokens[j+1:], isSame) {
		return -1
	}
	return j
}
