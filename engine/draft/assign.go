package draft

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
)

const (
	// A title or a source's heading says more about a subject than a word in passing.
	headingWeight = 3
	// A passage goes into a section's first call if it scores this share of the section's best.
	strongMatch = 0.3
)

// assign gives each passage a home, and each section the passages of its first call.
func (d *Draft) assign() {
	rarity := d.rarity()
	for _, p := range d.passages {
		d.findHome(p, rarity)
	}
	for _, s := range d.written() {
		s.notes = d.firstNotes(s)
	}
	for _, s := range d.written() {
		if len(s.notes) == 0 {
			s.notes = d.spareNotes(s)
		}
	}
	// What matches nothing stays with the passage before it.
	home := d.written()[0]
	for _, p := range d.passages {
		p.home = cmp.Or(p.home, home)
		home = p.home
	}
}

// rarity weighs a term by how few passages have it.
func (d *Draft) rarity() func(string) float64 {
	counts := map[string]int{}
	for _, p := range d.passages {
		for term := range p.terms {
			counts[term]++
		}
	}
	return func(term string) float64 { return math.Log(1 + float64(len(d.passages))/float64(1+counts[term])) }
}

func (d *Draft) findHome(p *passage, rarity func(string) float64) {
	var headings []string
	for _, h := range p.under {
		if h.Level > 1 || !p.opening && len(p.under) == 1 { // a source's title is above everything
			headings = append(headings, h.Text)
		}
	}
	topic := wording.Terms(strings.Join(headings, ". "))
	for i, s := range d.written() {
		score := 0.0
		for _, term := range slices.Sorted(maps.Keys(s.query)) { // in order, so that the sum is the same each run
			if topic[term] {
				score += headingWeight * s.query[term] * rarity(term)
			} else if p.terms[term] {
				score += s.query[term] * rarity(term)
			}
		}
		switch {
		case s.links(p, true):
			score += 2000
		case s.links(p, false):
			score += 1000
		case len(s.Sources) > 0:
			score /= 1000 // it has named its sources, and gets others only to grow
		case i == 0 && p.opening && len(p.under) > 0:
			score += headingWeight * rarity("")
		}
		if score > p.score {
			p.home, p.score = s, score
		}
	}
}

// links reports whether the template links the section to a passage's own section or, if not exactly, to its file.
func (s *section) links(p *passage, exactly bool) bool {
	return slices.ContainsFunc(s.Sources, func(source workflow.Source) bool {
		if source.Path != p.path && !strings.HasPrefix(p.path, source.Path+"/") {
			return false
		}
		if source.Anchor == "" {
			return !exactly
		}
		return slices.ContainsFunc(p.under, func(h api.Heading) bool { return strings.EqualFold(h.Slug, source.Anchor) })
	})
}

func (d *Draft) firstNotes(s *section) []*passage {
	var own []*passage
	best := 0.0
	for _, p := range d.passages {
		if s.links(p, true) || p.home == s && (len(s.Sources) == 0 || s.links(p, false)) {
			own, best = append(own, p), max(best, p.score)
		}
	}
	if len(s.Sources) == 0 {
		own = slices.DeleteFunc(own, func(p *passage) bool { return p.score < strongMatch*best })
	}
	// An exact link keeps its source's order; what does not fit is left for growth.
	slices.SortStableFunc(own, func(a, b *passage) int {
		if s.links(a, true) && s.links(b, true) {
			return 0
		}
		return cmp.Compare(b.score, a.score)
	})
	return take(own, d.noteWords)
}

// spareNotes finds a section that matched nothing a share of what no other section starts with.
func (d *Draft) spareNotes(s *section) []*passage {
	taken := map[*passage]bool{}
	waiting := 0
	for _, other := range d.written() {
		if len(other.notes) == 0 {
			waiting++
		}
		for _, p := range other.notes {
			taken[p] = true
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(d.passages), func(p *passage) bool { return !s.links(p, false) })
	if len(candidates) == 0 {
		candidates = d.passages
	}
	spare := slices.DeleteFunc(slices.Clone(candidates), func(p *passage) bool { return taken[p] })
	if len(spare) == 0 {
		return take(candidates, d.noteWords)
	}
	spare = take(spare, min(d.noteWords, wordsOf(spare)/waiting))
	for _, p := range spare {
		p.home = s
	}
	return spare
}

// take returns the first passages that fit in so many words, at least one, in source order.
func take(passages []*passage, words int) []*passage {
	n := 0
	for ; n < len(passages) && (n == 0 || passages[n].words <= words); n++ {
		words -= passages[n].words
	}
	return slices.SortedFunc(slices.Values(passages[:n]), func(a, b *passage) int { return a.order - b.order })
}

func wordsOf(passages []*passage) (words int) {
	for _, p := range passages {
		words += p.words
	}
	return words
}
