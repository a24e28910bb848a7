package draft

import (
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// isLinked reports whether a template's heading links to a passage's section or to its whole file.
func isLinked(h workflow.Heading, p *claim.Passage) bool {
	return slices.ContainsFunc(h.Sources, func(source workflow.Source) bool {
		isUnder := func(above api.Heading) bool { return strings.EqualFold(above.Slug, source.Anchor) }
		return (source.Path == p.Path || strings.HasPrefix(p.Path, source.Path+"/")) && (source.Anchor == "" || slices.ContainsFunc(p.Under, isUnder))
	})
}

func (w *Writer) linked(h workflow.Heading) (passages []*claim.Passage) {
	if len(h.Sources) == 0 {
		return nil
	}
	for _, p := range w.checker.Sources.Passages {
		if isLinked(h, p) {
			passages = append(passages, p)
		}
	}
	return passages
}

// choose picks a section's passages from references that do not fit the window: those that it links to,
// then those under a heading like its own, then the paragraphs nearest to it in wording, and then the start.
func (w *Writer) choose(h workflow.Heading) (chosen []*claim.Passage) {
	const candidates, leastTokens, tokensPerWord = 40, 500, 5
	all, title := w.checker.Sources.Passages, wording.Terms(h.Title)
	ranked := w.linked(h)
	if len(ranked) == 0 {
		for _, p := range all {
			if len(p.Under) > 0 && wording.Shared(title, wording.Terms(p.Under[len(p.Under)-1].Text)) >= 0.5 {
				ranked = append(ranked, p)
			}
		}
		for _, text := range []string{h.Title, h.Guidance, w.Brief.Task} {
			for _, near := range w.checker.Sources.Nearest(text, candidates) {
				for i := near.Paragraph; i < len(all) && all[i].Paragraph == near.Paragraph && i < near.Paragraph+candidates; i++ {
					ranked = append(ranked, all[i])
				}
				ranked = append(ranked, near)
			}
		}
	}
	if len(ranked) == 0 {
		ranked = all
	}
	room, seen := min(w.Window/2, max(leastTokens, tokensPerWord*max(w.shareOf(h), usualSection))), map[string]bool{}
	for _, p := range ranked {
		if size := prompt.Tokens(p.Raw) + 1; size <= room && !seen[p.Raw] {
			chosen, room, seen[p.Raw] = append(chosen, p), room-size, true
		}
	}
	return chosen
}

func (w *Writer) notesFor(h workflow.Heading) []prompt.Source { return claim.Excerpt(w.choose(h)) }
