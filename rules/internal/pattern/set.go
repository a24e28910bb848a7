// Package pattern searches prose for many regular expressions at once.
//
// One pass over a text finds the literals of all the patterns in an [Index], and a pattern runs only where one of its
// literals stands. It runs on Go's engine unless it needs look-around or a back-reference, because an engine that
// backtracks would let any pattern take exponential time.
package pattern

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"sluice.example/sluice/rules/internal/prose"
)

// Options say how a set's patterns match. With the zero value they match whole words, in any case.
type Options struct {
	MatchCase bool
	// InWords lets a match start or end inside a word.
	InWords bool
	// Timeout bounds one search by a pattern that backtracks.
	Timeout time.Duration
}

// A Set is the patterns of one rule. It is safe for concurrent use.
type Set struct {
	index    *Index
	patterns []*pattern
	// keyless lists the patterns that have no literal to look for.
	keyless []int
}

// A Match is a range of a text, and the number of the pattern that matched it.
type Match struct {
	prose.Range
	Pattern int
	// Groups has the range of each group, which is empty for one that took no part.
	Groups []prose.Range
}

// Compile makes a set whose literals this index will look for.
func (x *Index) Compile(sources []string, options Options) (*Set, error) {
	s := &Set{index: x}
	for i, source := range sources {
		p, err := compile(source, options)
		if err != nil {
			return nil, err
		}
		s.patterns = append(s.patterns, p)
		if p.keys == nil {
			s.keyless = append(s.keyless, i)
		}
	}
	x.add(s)
	return s, nil
}

// Groups returns the number of groups that a pattern has.
func (s *Set) Groups(pattern int) int { return s.patterns[pattern].groups }

// Find returns the matches within some ranges of a text, in order. A nil set has none.
// Of two matches that overlap it keeps the first, and then the longer.
func (s *Set) Find(ctx context.Context, text *prose.Text, ranges []prose.Range) ([]Match, error) {
	if s == nil {
		return nil, ctx.Err()
	}
	hits, err := s.index.hits(text, s)
	if err != nil || len(hits)+len(s.keyless) == 0 {
		return nil, err
	}
	var all []Match
	for _, r := range ranges {
		first := sort.Search(len(hits), func(i int) bool { return hits[i].at >= r.Start })
		last := sort.Search(len(hits), func(i int) bool { return hits[i].at >= r.End })
		if first == last && s.keyless == nil {
			continue
		}
		block := &subject{ctx: ctx, text: text.String()[r.Start:r.End]}
		for n, starts := range s.candidates(hits[first:last], r.Start) {
			err := s.patterns[n].scan(block, starts, func(offsets []int) { all = append(all, newMatch(n, r.Start, offsets)) })
			if err != nil {
				return nil, err
			}
		}
	}
	slices.SortFunc(all, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End, a.Pattern-b.Pattern) })
	kept := all[:0]
	for _, m := range all {
		if len(kept) == 0 || kept[len(kept)-1].End <= m.Start {
			kept = append(kept, m)
		}
	}
	return kept, nil
}

// candidates returns the patterns that may match in a block, which starts at the offset base. With each come the places
// in the block at which it may start, if its keys tell them.
func (s *Set) candidates(hits []hit, base int) map[int][]int {
	starts := map[int][]int{}
	for _, n := range s.keyless {
		starts[n] = nil
	}
	for _, h := range hits {
		if s.patterns[h.pattern].atStart {
			starts[h.pattern] = append(starts[h.pattern], h.at-base)
		} else {
			starts[h.pattern] = nil
		}
	}
	return starts
}

func newMatch(pattern, base int, offsets []int) Match {
	m := Match{Range: prose.Range{Start: base + offsets[0], End: base + offsets[1]}, Pattern: pattern}
	for i := 2; i < len(offsets); i += 2 {
		m.Groups = append(m.Groups, prose.Range{Start: base + max(offsets[i], 0), End: base + max(offsets[i+1], 0)})
	}
	return m
}
