package draft

import (
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/exprrule"
	"sluice.example/sluice/rules/facts"
)

// A layout sorts a model's replies under the outline's headings, which are the only ones that the document gets.
type layout struct {
	outline workflow.Outline
	// opening is what comes before the first heading, such as a greeting.
	opening []facts.Block
	bodies  [][]facts.Block
}

func newLayout(outline workflow.Outline) *layout {
	return &layout{outline: outline, bodies: make([][]facts.Block, len(outline.Headings))}
}

// has reports whether a section has prose.
func (l *layout) has(i int) bool { return hasProse(l.bodies[i]) }

func hasProse(blocks []facts.Block) bool {
	return slices.ContainsFunc(blocks, func(b facts.Block) bool {
		return b.Kind != facts.CodeBlock && !isBold(b.Source) && api.CountWords(b.Source) > 0
	})
}

func (l *layout) filled() (count int) {
	for i := range l.bodies {
		if l.has(i) {
			count++
		}
	}
	return count
}

func isBold(line string) bool {
	inner, ok := strings.CutPrefix(strings.TrimRight(line, " :："), "**")
	return ok && strings.Index(inner, "**") == len(inner)-2 && !strings.Contains(inner, "\n")
}

// titleOf returns what a block says if it may be a heading: a real one, or a short line in bold or with no full stop.
func titleOf(b facts.Block) string {
	const longest = 12
	line, _, _ := strings.Cut(b.Source, "\n")
	title := strings.Trim(line, "#*:： \t")
	isLine := b.Kind == facts.ParagraphBlock || b.Kind == facts.ListItemBlock && isBold(itemMarker().ReplaceAllString(line, ""))
	if b.Kind == facts.HeadingBlock || isLine && !claim.IsEnded(title) && api.CountWords(title) <= longest {
		return title
	}
	return ""
}

// split cuts a reply at the outline's titles. What comes before any is under -1. A heading of the model's own becomes a line in bold.
func (l *layout) split(blocks []facts.Block) map[int][]facts.Block {
	titles := make([]string, len(blocks))
	for i, b := range blocks {
		titles[i] = titleOf(b)
		isNear := func(h workflow.Heading) bool {
			return exprrule.MatchSections([]string{h.Title}, titles[i:i+1])[0] == 0 && api.CountWords(titles[i]) <= api.CountWords(h.Title)+1
		}
		if claim.IsQuestion(titles[i]) && !slices.Contains(titlesOf(l.outline.Headings), titles[i]) || b.Kind != facts.HeadingBlock && !slices.ContainsFunc(l.outline.Headings, isNear) {
			titles[i] = ""
		}
	}
	opens, parts, current := exprrule.MatchSections(titlesOf(l.outline.Headings), titles), map[int][]facts.Block{}, -1
	for i, b := range blocks {
		switch at := slices.Index(opens, i); {
		case at >= 0:
			current = at
			_, rest, _ := strings.Cut(b.Source, "\n")
			if inner, err := facts.Blocks("\n" + strings.TrimSpace(strings.ReplaceAll("\n"+rest, "\n   ", "\n"))); err == nil && b.Kind != facts.HeadingBlock {
				parts[current] = append(parts[current], inner...)
			}
		case b.Kind != facts.HeadingBlock:
			parts[current] = append(parts[current], b)
		case titleOf(b) != "":
			parts[current] = append(parts[current], facts.Block{Kind: facts.ParagraphBlock, Source: "**" + strings.ReplaceAll(titleOf(b), "**", "") + "**"})
		}
	}
	for at, part := range parts {
		if at >= 0 {
			parts[at] = withoutEcho(part, l.outline.Headings[at])
		}
	}
	return parts
}

// withoutEcho drops the template's guidance, which a model may say back, and a label that nothing follows.
func withoutEcho(blocks []facts.Block, h workflow.Heading) (kept []facts.Block) {
	for _, b := range blocks {
		first, rest, _ := strings.Cut(b.Source, "\n")
		if bare := strings.Trim(first, "()（）*_ "); bare != "" && (bare == h.Guidance || strings.EqualFold(bare, h.Title)) {
			b.Source = rest
		}
		if b.Source != "" {
			kept = append(kept, b)
		}
	}
	for len(kept) > 0 && isBold(kept[len(kept)-1].Source) && !hasProse(kept[:len(kept)-1]) {
		kept = kept[:len(kept)-1]
	}
	return kept
}

// addWhole takes a reply that was to be the whole document, and reports whether it followed the outline at all.
func (l *layout) addWhole(blocks []facts.Block) bool {
	parts := l.split(blocks)
	first := slices.IndexFunc(l.outline.Headings, func(h workflow.Heading) bool { return !h.Bare })
	only := !slices.ContainsFunc(l.outline.Headings[first+1:], func(h workflow.Heading) bool { return !h.Bare })
	if parts[first] == nil && (only || len(parts) > 1 && api.CountWords(joinBlocks(parts[-1])) > usualSection/5) {
		parts[first], parts[-1] = parts[-1], nil // It left the first heading out.
	}
	for i := range l.bodies {
		l.bodies[i] = parts[i]
	}
	if l.filled() == 0 {
		clear(l.bodies)
		return false
	}
	l.opening = parts[-1]
	return true
}

// addSection takes a reply that was to be one section, and reports whether it gave that any prose that is new.
func (l *layout) addSection(blocks []facts.Block, i int) bool {
	parts := l.split(blocks)
	body := parts[i]
	if body == nil {
		body = withoutEcho(parts[-1], l.outline.Headings[i])
	}
	body = slices.DeleteFunc(body, func(b facts.Block) bool {
		return slices.ContainsFunc(slices.Concat(l.bodies...), func(said facts.Block) bool { return said.Source == b.Source })
	})
	if hasProse(body) {
		l.bodies[i] = body
	}
	return l.has(i)
}

// strays reports whether a reply for one section has gone on to the heading of another.
func (l *layout) strays(text string, i int) bool {
	const tail = 200 // This counts bytes.
	lines := strings.Split(text[max(0, len(text)-tail):], "\n")
	if len(lines) < 3 || api.CountWords(text) < usualSection/5 {
		return false
	}
	return slices.ContainsFunc(lines[1:len(lines)-1], func(line string) bool {
		title := titleOf(facts.Block{Kind: facts.ParagraphBlock, Source: line})
		return slices.ContainsFunc(l.outline.Headings[i+1:], func(h workflow.Heading) bool { return strings.EqualFold(h.Title, title) })
	})
}

// markdown lays the document out. A title of the template comes before the opening, and replaces the model's own.
func (l *layout) markdown(skipEmpty bool) string {
	parts, opening := []string{strings.TrimSpace(l.outline.FrontMatter)}, l.opening
	for i, h := range l.outline.Headings {
		switch {
		case i == 0 && h.Level == 1:
			parts = append(parts, h.Markdown, joinBlocks(slices.DeleteFunc(opening, func(b facts.Block) bool { return isBold(b.Source) })))
		case skipEmpty && !h.Bare && !l.has(i):
			continue
		default:
			parts = append(parts, joinBlocks(opening), h.Markdown)
		}
		parts, opening = append(parts, joinBlocks(l.bodies[i])), nil
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}
