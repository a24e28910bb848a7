package fix

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// An edit puts a finding's replacement in place of the text's [start, end).
type edit struct {
	start, end int
	Mended
}

// mostRounds bounds how often a file is gone over. One round may uncover findings, or leave some that overlapped others.
const mostRounds = 10

// replace applies the findings that carry their own replacement, until none is left that can be.
func (f *file) replace(ctx context.Context) error {
	for range mostRounds {
		before := f.text
		if err := f.replaceSome(ctx, f.edits(), true); err != nil || f.text == before {
			return err
		}
	}
	return nil
}

// edits returns, in order, those of the open findings that are certain to change only prose or a link's own target.
func (f *file) edits() (edits []edit) {
	if !slices.ContainsFunc(f.open, func(m Mended) bool { return m.Replacement != nil }) {
		return nil
	}
	page := f.newPage(f.text)
	for _, m := range f.open {
		if m.Replacement == nil || m.Path != f.name || m.Unplaced {
			continue
		}
		start, end := page.rangeOf(m.Finding)
		if start >= 0 && page.mayEdit(start, end) {
			edits = append(edits, edit{start, end, m})
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	return edits
}

// replaceSome tries the edits all at once. If that brings findings and sort is set, it leaves out those that brought them.
// Otherwise it tries them by halves, the later first so that the earlier keep their places.
func (f *file) replaceSome(ctx context.Context, edits []edit, sort bool) error {
	if len(edits) == 0 {
		return nil
	}
	var out strings.Builder
	var targets []Mended
	done, last := 0, edit{start: -1}
	for _, e := range edits {
		switch {
		case e.start == last.start && e.end == last.end && *e.Replacement == *last.Replacement: // Two links share one definition.
		case e.start < done:
			continue
		default:
			out.WriteString(f.text[done:e.start] + *e.Replacement)
			done, last = e.end, e
			// A word that goes takes one of its spaces with it.
			if *e.Replacement == "" && strings.HasPrefix(f.text[done:], " ") && (e.start == 0 || strings.ContainsRune(" \r\n", rune(f.text[e.start-1]))) {
				done++
			}
		}
		targets = append(targets, e.Mended)
	}
	text := out.String() + f.text[done:]
	if kept, err := f.try(ctx, text, targets, false); kept || err != nil || len(edits) == 1 {
		return err
	}
	if sort && strings.Count(text, "\n") == strings.Count(f.text, "\n") {
		if rest := f.withoutHarmful(edits); len(rest) < len(edits) {
			return f.replaceSome(ctx, rest, false)
		}
	}
	if err := f.replaceSome(ctx, edits[len(edits)/2:], false); err != nil {
		return err
	}
	return f.replaceSome(ctx, edits[:len(edits)/2], false)
}

// withoutHarmful leaves out each edit whose replacement was the subject of a new finding, in the text that was last tried.
func (f *file) withoutHarmful(edits []edit) []edit {
	type place struct {
		line     int
		identity string
	}
	counts, brought := map[place]int{}, map[int][]string{}
	for _, m := range f.open {
		counts[place{m.Line, identity(m)}]++
	}
	for _, m := range f.tried {
		at := place{m.Line, identity(m)}
		counts[at]--
		if counts[at] < 0 {
			brought[m.Line] = append(brought[m.Line], m.Actual)
		}
	}
	return slices.DeleteFunc(slices.Clone(edits), func(e edit) bool {
		return slices.ContainsFunc(brought[e.Line], func(actual string) bool {
			return actual != "" && *e.Replacement != "" && (strings.Contains(*e.Replacement, actual) || strings.Contains(actual, *e.Replacement))
		})
	})
}
