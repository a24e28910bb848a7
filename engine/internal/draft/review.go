package draft

import (
	"fmt"
	"slices"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
)

func originOf(line int, p *claim.Passage) journal.Origin {
	return journal.Origin{Line: line, Source: p.Path, From: p.From, To: p.To}
}

// Review says what is known of each sentence, what was repaired, and what a person should be told besides. It is nil if nothing was checked or changed.
func (w *Writer) Review() *journal.Review {
	review := &journal.Review{Path: w.Path, Repairs: w.repairs}
	drawn := w.isDrawn()
	if w.Grounding == "" && !drawn && len(w.repairs)+len(w.theirs)+len(w.demands()) == 0 {
		return nil
	}
	for _, p := range w.doc.pieces {
		review.Sentences = append(review.Sentences, w.sentence(p, drawn))
	}
	for _, d := range w.demands() {
		if len(w.theirs) == 0 && !d.isMet(w.doc) {
			review.Unmet = append(review.Unmet, d.clause)
		}
	}
	if len(w.theirs) == 0 && containsAny(w.doc.text, w.banned) {
		review.Unmet = append(review.Unmet, w.task.bans[0].clause)
	}
	for _, clause := range w.unlocated {
		review.Notes = append(review.Notes, fmt.Sprintf("no note was found that %q covers, so read the document for it", clause))
	}
	switch {
	case len(w.References) == 0, w.Grounding == "" && !drawn:
	case !w.sourced():
		review.Notes = append(review.Notes, "the references only say how to write, so no sentence was checked against them")
	case !drawn:
		review.Notes = append(review.Notes, "the references bear on few of the sentences, so the others were kept unchecked")
	case w.Grounding == "":
		review.Notes = append(review.Notes, `no model checked the sentences; set grounding = "close" on the stage to have them checked and repaired`)
	case w.checker.Plain:
		review.Notes = append(review.Notes, claim.PlainNote)
	}
	return review
}

func (w *Writer) sentence(p piece, drawn bool) journal.Sentence {
	s := journal.Sentence{Line: p.Line, Column: p.Column, Text: p.Text, Kind: journal.Unchecked}
	v := w.verdict(p)
	_, checked := w.verdicts[p.raw]
	switch {
	case w.theirs[p.raw]:
		s.Kind = journal.Edited
	case v.Kind == claim.NoClaim:
		s.Kind = v.Kind
	case !drawn && !checked:
		return s
	case v.Doubted(), checked && w.Grounding == workflow.Close:
		s.Kind, s.Reason, s.Score = v.Kind, v.Reason, &v.Score
	case w.Grounding == "" && !w.hasSource(v):
		s.Kind, s.Reason, s.Score = claim.Unverifiable, claim.FewWords, &v.Score
	}
	for _, source := range v.Evidence {
		s.Sources = append(s.Sources, originOf(0, source))
	}
	return s
}

// Trace ties each line of the document to the sources of its sentences, and then lists the facts that it leaves out, the most important first.
func (w *Writer) Trace() (origins []journal.Origin) {
	const mostUntold, mostOnALine = 100, 50
	for _, p := range w.doc.pieces {
		if source := w.sourceOf(p); source != nil && !slices.Contains(origins[max(0, len(origins)-mostOnALine):], originOf(p.Line, source)) {
			origins = append(origins, originOf(p.Line, source))
		}
	}
	if !w.isDrawn() || w.isTranslated() {
		return origins
	}
	untold := w.mostImportantFirst(w.untold())
	for _, p := range untold[:min(len(untold), mostUntold)] {
		o := originOf(0, p)
		o.Reason, o.Withheld = fmt.Sprintf("“%.200s”", p.Text), w.withheld[p] || confidential().MatchString(p.Text)
		origins = append(origins, o)
	}
	return origins
}

// Shortfalls says what material is missing, if the references cannot fill the minimum. The engine does not pad.
func (w *Writer) Shortfalls() (findings []api.Finding) {
	const kind = "missing-material"
	if least, have := w.Demands.MinWords, max(w.sourceWords(), w.doc.words); w.sourced() && w.isShort(w.doc) && 2*w.sourceWords() < least {
		findings = append(findings, api.Finding{
			Kind: kind, Message: fmt.Sprintf("the references hold about %d words to tell, and the gate wants %d: about %d words of material are missing", have, least, least-have),
			Actual: fmt.Sprint(have), Expected: fmt.Sprint("at least ", least), Suggestion: "Add facts to the references, or lower the minimum",
		})
	}
	return findings
}
