package repair

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// mostRounds bounds how often a file is gone over. One round may uncover findings, or leave some that overlapped others.
const mostRounds = 10

// replaceAll applies the findings that carry their own replacement, until none is left that can be.
func (r *run) replaceAll(ctx context.Context, v *version) *version {
	for range mostRounds {
		next := r.replaceSome(ctx, v, r.replacements(v, v.Findings), true)
		if next == v {
			break
		}
		v = next
	}
	return v
}

// replace is the move for a replacement that brings a finding, which further moves may mend.
func (r *run) replace(ctx context.Context, v *version, f Finding, yield func(*version) bool) bool {
	return r.offer(ctx, v, yield, r.replacements(v, []Finding{f})...)
}

// replacements returns, in order, the edits of those findings whose replacement is safe to make. They do not overlap.
func (r *run) replacements(v *version, findings []Finding) (edits []edit) {
	if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Replacement != nil }) {
		return nil
	}
	page := r.newPage(v)
	var all []edit
	for _, f := range findings {
		if f.Replacement == nil || f.Path != r.Path || f.Unplaced {
			continue
		}
		if s, ok := page.target(f); ok && page.mayEdit(s) {
			all = append(all, edit{span: s, text: *f.Replacement, targets: []Finding{f}})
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
	return edits
}

// withGap widens a span that is to be deleted by the space or the blank lines that would be left astray.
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

// replaceSome tries the edits all at once. If that brings findings and sort is set, it leaves out those that brought them.
// Otherwise it tries them by halves, the later first so that the earlier keep their places.
func (r *run) replaceSome(ctx context.Context, v *version, edits []edit, sort bool) *version {
	if len(edits) == 0 || r.err != nil {
		return v
	}
	next := r.judge(ctx, v, edits...)
	if next != nil && next.improves(v, edits) {
		return next
	} else if len(edits) == 1 {
		return v
	}
	if sort && next != nil && strings.Count(next.text, "\n") == strings.Count(v.text, "\n") {
		if rest := withoutHarmful(edits, v, next); len(rest) < len(edits) {
			return r.replaceSome(ctx, v, rest, false)
		}
	}
	v = r.replaceSome(ctx, v, edits[len(edits)/2:], false)
	return r.replaceSome(ctx, v, edits[:len(edits)/2], false)
}

// improves reports whether some edits have mended one of their findings, and brought none.
func (v *version) improves(earlier *version, edits []edit) bool {
	_, brought := v.surplus(earlier.counts, earlier.Waiting)
	return !brought && slices.ContainsFunc(edits, func(e edit) bool {
		id := identity(e.targets[0])
		return v.counts[id] < earlier.counts[id]
	})
}

// withoutHarmful leaves out each edit whose replacement is the subject of a new finding.
func withoutHarmful(edits []edit, before, after *version) []edit {
	type place struct {
		line     int
		identity string
	}
	counts, brought := map[place]int{}, map[int][]string{}
	for _, f := range before.Findings {
		counts[place{f.Line, identity(f)}]++
	}
	for _, f := range after.Findings {
		at := place{f.Line, identity(f)}
		counts[at]--
		if counts[at] < 0 {
			brought[f.Line] = append(brought[f.Line], f.Actual)
		}
	}
	return slices.DeleteFunc(slices.Clone(edits), func(e edit) bool {
		return slices.ContainsFunc(brought[e.targets[0].Line], func(actual string) bool {
			return actual != "" && e.text != "" && (strings.Contains(e.text, actual) || strings.Contains(actual, e.text))
		})
	})
}
