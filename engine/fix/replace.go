package fix

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
)

// offsetOf returns where a finding's Actual stands in text, or -1.
func offsetOf(text string, cursor *facts.Cursor, m Mended) int {
	if at := cursor.Offset(m.Target.Line, m.Target.Column); m.Target.Line > 0 && strings.HasPrefix(text[at:], m.Actual) {
		return at
	}
	return -1
}

// replace applies the findings that carry their own replacement.
func (f *file) replace(ctx context.Context) error {
	targets := slices.DeleteFunc(slices.Clone(f.open), func(m Mended) bool { return m.Replacement == nil || m.Path != f.name })
	return f.replaceSome(ctx, targets)
}

// replaceSome tries them all at once, and then by halves, the later first so that the earlier keep their places.
func (f *file) replaceSome(ctx context.Context, targets []Mended) error {
	if len(targets) == 0 {
		return nil
	}
	slices.SortStableFunc(targets, func(a, b Mended) int { return cmp.Or(a.Target.Line-b.Target.Line, a.Target.Column-b.Target.Column) })
	type edit struct {
		at int
		Mended
	}
	var edits []edit
	cursor := facts.NewCursor(f.text)
	for _, m := range targets {
		if at := offsetOf(f.text, cursor, m); at >= 0 {
			edits = append(edits, edit{at, m})
		}
	}
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if e.at < done {
			continue
		}
		out.WriteString(f.text[done:e.at] + *e.Replacement)
		// A word that goes takes one of its spaces with it.
		done = e.at + len(e.Actual)
		if *e.Replacement == "" && strings.HasPrefix(f.text[done:], " ") && (e.at == 0 || strings.ContainsRune(" \r\n", rune(f.text[e.at-1]))) {
			done++
		}
	}
	if kept, err := f.try(ctx, out.String()+f.text[done:], targets, false); kept || err != nil || len(targets) == 1 || len(edits) == 0 {
		return err
	}
	if err := f.replaceSome(ctx, targets[len(targets)/2:]); err != nil {
		return err
	}
	return f.replaceSome(ctx, targets[:len(targets)/2])
}
