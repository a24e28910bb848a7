package repair

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"
)

const (
	// mostRounds bounds the passes over a file. A pass may uncover new findings, or skip replacements that overlap others.
	mostRounds = 10
	// mostChecks bounds the search, in one round, for the harmful edits among many.
	mostChecks = 40
)

// A Refusal says why a finding's replacement was not applied.
type Refusal struct {
	Finding
	Reason string
}

func (r *run) refuse(reason string, edits ...edit) {
	for _, e := range edits {
		for _, f := range e.targets {
			r.refused = append(r.refused, Refusal{f, reason})
		}
	}
}

// replaceAll applies the findings' replacements until no more can be applied. It also returns why the rest were refused.
func (r *run) replaceAll(ctx context.Context, v *version) (*version, []Refusal) {
	for range mostRounds {
		r.refused, r.checks = nil, mostChecks
		next := r.replaceSome(ctx, v, r.replacements(v, v.Findings))
		if next == v {
			refused := r.refused
			if next = r.replaceTogether(ctx, v); next == v {
				return v, refused
			}
		}
		v = next
	}
	return v, nil
}

// replaceTogether retries, a line at a time, replacements that were refused because each alone brings a new finding.
// They may overlap, so it checks the line again after each pass to find the remaining ones.
func (r *run) replaceTogether(ctx context.Context, v *version) *version {
	const mostPasses = 4
	blocked := map[int]int{}
	for _, refusal := range r.refused {
		if refusal.Reason == bringsFinding {
			blocked[refusal.Line]++
		}
	}
	lines := slices.DeleteFunc(slices.Sorted(maps.Keys(blocked)), func(line int) bool { return blocked[line] < 2 })
	for _, line := range slices.Backward(lines[:min(len(lines), mostChecks/mostPasses)]) {
		next := v
		for range mostPasses {
			edits := r.replacements(next, slices.DeleteFunc(slices.Clone(next.Findings), func(f Finding) bool { return f.Line != line }))
			if next, _ = r.try(ctx, next, edits...); next == nil {
				break
			} else if !next.brings(v) && len(next.Findings) < len(v.Findings) {
				v = next
				break
			}
		}
	}
	return v
}

// replace is the move for a replacement that brings a finding, which further moves may mend.
func (s *search) replace(ctx context.Context) {
	s.offer(ctx, s.replacements(s.version, []Finding{s.finding})...)
}

// replacements returns, in order, the edits of those findings whose replacement the guard admits. They do not overlap.
func (r *run) replacements(v *version, findings []Finding) (edits []edit) {
	var all []edit
	for _, f := range findings {
		if f.Replacement == nil || f.Path != r.Path || f.Unplaced || f.Unsafe && !r.Unsafe || r.skips(f) {
			continue
		}
		if e, refusal := v.page().admit(f); refusal != "" {
			r.refuse(refusal, e)
		} else {
			all = append(all, e)
		}
	}
	slices.SortStableFunc(all, func(a, b edit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	last := edit{span: span{-1, -1}}
	for _, e := range all {
		if e.span == last.span && e.text == last.text { // Two links share one definition.
			edits[len(edits)-1].targets = append(edits[len(edits)-1].targets, e.targets...)
			continue
		}
		plain := e
		if e.text == "" {
			e.span = v.withGap(e.span)
		}
		if n := len(edits); n == 0 || e.start >= edits[n-1].end {
			edits, last = append(edits, e), plain
		}
	}
	return r.dropReshaping(v, edits)
}

// withGap widens a span that is to be deleted, to include the space or blank lines that would be left over.
func (v *version) withGap(s span) span {
	before, after := v.text[:s.start], v.text[s.end:]
	opensLine := before == "" || strings.HasSuffix(before, "\n")
	switch {
	case opensLine && strings.TrimSpace(after) == "":
		s.start = len(strings.TrimRight(before, " \n"))
	case opensLine && strings.HasPrefix(after, "\n") && (before == "" || strings.HasSuffix(before, "\n\n")):
		s.end = len(v.text) - len(strings.TrimLeft(after, "\n"))
	case opensLine && strings.HasPrefix(after, "\n"), strings.HasPrefix(after, " ") && (opensLine || strings.HasSuffix(before, " ")):
		s.end++
	case strings.HasSuffix(before, " ") && (after == "" || after[0] == '\n'):
		s.start--
	}
	return s
}

// replaceSome tries the edits all at once, and then without those that did harm.
// If it cannot tell which did, it tries them by halves, the later first so that the earlier keep their places.
func (r *run) replaceSome(ctx context.Context, v *version, edits []edit) *version {
	if r.checks--; len(edits) == 0 || r.err != nil || r.checks < 0 {
		r.refuse(bringsFinding, edits...)
		return v
	}
	next, linked := r.try(ctx, v, edits...)
	if next != nil && next.improves(v, edits) {
		return next
	}
	reason, harmful := bringsFinding, map[int]bool{}
	if linked != nil {
		reason = breaksLink
		for i, e := range edits {
			line, _ := v.cursor.Position(e.start)
			harmful[i] = slices.Contains(linked, line)
		}
	} else if next != nil {
		harmful = blame(edits, v, next)
	}
	var rest []edit
	for i, e := range edits {
		if harmful[i] || len(edits) == 1 {
			r.refuse(reason, e)
		} else {
			rest = append(rest, e)
		}
	}
	if len(rest) < len(edits) {
		return r.replaceSome(ctx, v, rest)
	}
	v = r.replaceSome(ctx, v, edits[len(edits)/2:])
	return r.replaceSome(ctx, v, edits[:len(edits)/2])
}

// improves reports whether some edits have mended one of their targets, and brought no new finding.
func (v *version) improves(earlier *version, edits []edit) bool {
	return !v.brings(earlier) && slices.ContainsFunc(edits, func(e edit) bool {
		id := identity(e.targets[0])
		return v.counts[id] < earlier.counts[id]
	})
}

// blame returns the indexes of the edits that brought a new finding: the edits that the finding overlaps, or else those on its lines.
func blame(edits []edit, before, after *version) map[int]bool {
	type place struct {
		line     int
		identity string
	}
	written, shift := make([]span, len(edits)), 0
	for i, e := range edits {
		written[i], shift = span{e.start + shift, e.start + shift + len(e.text)}, shift+len(e.text)-(e.end-e.start)
	}
	had := map[place]int{}
	for _, f := range before.Findings {
		at := before.rangeOf(f).start
		if i := sort.Search(len(edits), func(i int) bool { return edits[i].end > at }); i > 0 {
			at += written[i-1].end - edits[i-1].end
		}
		line, _ := after.cursor.Position(min(at, len(after.text)))
		had[place{line, identity(f)}]++
	}
	harmful := map[int]bool{}
	mark := func(s span) (found bool) {
		first := sort.Search(len(written), func(i int) bool { return written[i].end >= s.start })
		for i := first; i < len(written) && written[i].start <= s.end; i++ {
			harmful[i], found = true, true
		}
		return found
	}
	for _, f := range after.Findings {
		id := identity(f)
		had[place{f.Line, id}]--
		if had[place{f.Line, id}] < 0 && after.counts[id] > before.counts[id] && !f.Unplaced && !mark(after.rangeOf(f)) {
			mark(span{after.cursor.Offset(f.Line, 1), after.cursor.Offset(max(f.Line, f.EndLine), math.MaxInt)})
		}
	}
	return harmful
}
