package fix

import (
	"context"
	"slices"
	"strings"
)

// lineStarts has the offset of each line, and then the text's length.
func lineStarts(text string) []int {
	starts := []int{0}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			starts = append(starts, i+1)
		}
	}
	return append(starts, len(text))
}

// placeOf returns the offset of a finding's Actual, or -1. A link's stands further on, or in its definition.
func placeOf(text string, starts []int, m Mended) int {
	if m.Line >= len(starts) || m.Actual == "" {
		return -1
	}
	at, column := -1, 0
	for offset := range text[starts[m.Line-1]:starts[m.Line]] {
		if column++; column == m.Column {
			at = starts[m.Line-1] + offset
			break
		}
	}
	if at < 0 || strings.HasPrefix(text[at:], m.Actual) {
		return at
	}
	const nearLines = 4
	for _, lead := range []string{"](", "](<", `="`, "='", "]: "} {
		from, to := at, starts[min(m.Line+nearLines, len(starts)-1)]
		if lead == "]: " {
			from, to = 0, len(text)
		}
		for {
			i := strings.Index(text[from:to], lead+m.Actual)
			if i < 0 {
				break
			}
			if from += i + len(lead+m.Actual); from == len(text) || strings.ContainsRune(")>\"' \r\n", rune(text[from])) {
				return from - len(m.Actual)
			}
		}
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
	slices.SortStableFunc(targets, func(a, b Mended) int { return slices.Compare([]int{a.Line, a.Column}, []int{b.Line, b.Column}) })
	type edit struct {
		at int
		Mended
	}
	var edits []edit
	starts := lineStarts(f.text)
	for _, m := range targets {
		if at := placeOf(f.text, starts, m); at >= 0 {
			edits = append(edits, edit{at, m})
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.at - b.at })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if e.at < done {
			continue
		}
		out.WriteString(f.text[done:e.at] + *e.Replacement)
		// A word that goes takes one of its spaces with it.
		if done = e.at + len(e.Actual); *e.Replacement == "" && strings.HasPrefix(f.text[done:], " ") && (e.at == 0 || strings.ContainsRune(" \r\n", rune(f.text[e.at-1]))) {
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
