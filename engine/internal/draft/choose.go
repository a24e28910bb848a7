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
	// Where a template picks the sources, a section that names none takes what scores this share of its best.
	strongMatch = 0.3
	// usualSection is in words, for a gate that sets no length.
	usualSection = 150
)

// choose picks the passages to retell: all that fit, or else the best for each section.
func (d *Draft) choose() {
	rarity, task, best := d.rarity(), wording.Terms(d.Task), map[*section]float64{}
	for _, p := range d.passages {
		d.findMatch(p, rarity)
		best[p.match] = max(best[p.match], p.score)
		p.score += wording.Shared(task, p.terms) / 1e6 // only to break ties
	}
	candidates := slices.Clone(d.passages)
	if d.isSelective() {
		candidates = slices.DeleteFunc(candidates, func(p *passage) bool {
			return p.match == nil || !p.certain && (len(p.match.Sources) > 0 || p.score < strongMatch*best[p.match])
		})
	}
	room, total := d.ceiling(), wordsOf(candidates)
	if total > 3*room { // this is a digest of large sources, and need not be long
		room = d.target()
	}
	// The section with least so far takes its next best.
	slices.SortStableFunc(candidates, func(a, b *passage) int { return cmp.Compare(b.score, a.score) })
	turn, taken := map[*passage]int{}, map[*section]int{}
	for _, p := range candidates {
		if turn[p], taken[p.match] = taken[p.match], taken[p.match]+p.words; p.match == nil && total > 3*room {
			turn[p] += total
		}
	}
	slices.SortStableFunc(candidates, func(a, b *passage) int { return turn[a] - turn[b] })
	for _, p := range candidates {
		if (p.words <= room || turn[p] == 0) && room > 0 && !d.isEcho(p) {
			if p.used, room = true, room-p.words; p.certain || p.match != nil && (d.isSelective() || total > 3*d.ceiling()) {
				p.settle(p.match)
			}
		}
	}
}

// isSelective reports that the template names sources, and so says what is wanted.
func (d *Draft) isSelective() bool {
	return slices.ContainsFunc(d.sections, func(s *section) bool { return len(s.Sources) > 0 })
}

// ceiling is the most source words to retell. It leaves room, since a retelling may run longer.
func (d *Draft) ceiling() int {
	if most := d.Demands.MaxWords; most > 0 {
		return max(most*9/10, (most+d.Demands.MinWords)/2) - d.Words()
	}
	return max(2*d.Demands.MinWords, 3*usualSection*len(d.written()))
}

// target is the length to aim for when the sources set none.
func (d *Draft) target() int {
	least, most := d.Demands.MinWords, d.Demands.MaxWords
	target := max(least+least/4, usualSection*len(d.written())/2)
	if least == 0 {
		target = usualSection * len(d.written())
	}
	if most > 0 {
		target = min(target, (least+most)/2+(most-least)/5)
	}
	return target
}

// isEcho reports a passage that an earlier one says already, as an earlier stage's output does its source.
func (d *Draft) isEcho(p *passage) bool {
	const retold, repeated = 0.6, 0.95
	return slices.ContainsFunc(d.passages[:p.order], func(earlier *passage) bool {
		if earlier.path == p.path || p.match != nil && p.match.links(p, false) {
			return earlier.used && p.restates(earlier, repeated) && earlier.restates(p, repeated)
		}
		return p.restates(earlier, retold)
	})
}

// spare returns the passage that best adds to the document, or nil.
func (d *Draft) spare(room int) *passage {
	spares := slices.DeleteFunc(slices.Clone(d.passages), func(p *passage) bool { return p.used || p.asked < 0 || p.words > room })
	slices.SortStableFunc(spares, func(a, b *passage) int { return cmp.Compare(b.score, a.score) })
	for _, p := range spares {
		if !d.isEcho(p) {
			return p
		}
	}
	return nil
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

func (d *Draft) findMatch(p *passage, rarity func(string) float64) {
	var headings []string
	for _, h := range p.under {
		if h.Level > 1 || !p.opening && len(p.under) == 1 { // a source's title is above everything
			headings = append(headings, h.Text)
		}
	}
	topic := wording.Terms(strings.Join(headings, ". "))
	for i, s := range d.written() {
		score, certain := 0.0, false
		for _, term := range slices.Sorted(maps.Keys(s.query)) { // in order, so that the sum is the same each run
			if topic[term] {
				score, certain = score+headingWeight*s.query[term]*rarity(term), certain || s.query[term] == headingWeight
			} else if p.terms[term] {
				score += s.query[term] * rarity(term)
			}
		}
		switch {
		case s.links(p, true):
			score, certain = score+2000, true
		case s.links(p, false):
			score, certain = score+1000, true
		case len(s.Sources) > 0:
			score, certain = score/1000, false // it has named its sources, and gets others only to grow
		case i == 0 && d.isIntroduction(p):
			score, certain = score+headingWeight*rarity(""), true
		}
		if score > p.score {
			p.match, p.score, p.certain = s, score, certain
		}
	}
}

// isIntroduction reports what stands between a source's title and its first subheading.
func (d *Draft) isIntroduction(p *passage) bool {
	const longest = 4
	rest := d.passages[p.order:min(p.order+longest, len(d.passages))]
	return p.opening && len(p.under) > 0 && slices.ContainsFunc(rest, func(later *passage) bool { return later.path == p.path && !later.opening })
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
