package draft

import (
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/facts"
)

// linked returns the passages that a template's heading links to, in a section, a file or a folder.
func (w *Writer) linked(h workflow.Heading) []*grounding.Passage {
	passages, ok := w.links[h.Title]
	if ok || len(h.Sources) == 0 {
		return passages
	}
	lines := map[string][][2]int{}
	for _, source := range h.Sources {
		for _, file := range w.Brief.References {
			if file.Path == source.Path || strings.HasPrefix(file.Path, source.Path+"/") {
				lines[file.Path] = append(lines[file.Path], linesOf(file, source.Anchor)...)
			}
		}
	}
	for _, p := range w.sources.Passages {
		if slices.ContainsFunc(lines[p.Path], func(span [2]int) bool { return span[0] <= p.From && p.From <= span[1] }) {
			passages = append(passages, p)
		}
	}
	w.links[h.Title] = slices.Clip(passages)
	return w.links[h.Title]
}

// linesOf returns the first and last line of each section with the given anchor, or of the whole file if the anchor is empty.
func linesOf(file workflow.File, anchor string) (lines [][2]int) {
	doc, err := facts.Parse(file.Path, []byte(file.Text), []string{"sections"})
	if anchor == "" || err != nil {
		return [][2]int{{1, strings.Count(facts.UnixLines(file.Text), "\n") + 1}}
	}
	for i, section := range doc.Sections {
		if strings.EqualFold(doc.Headings[i].Slug, anchor) {
			lines = append(lines, [2]int{section.Line, section.EndLine})
		}
	}
	return lines
}
