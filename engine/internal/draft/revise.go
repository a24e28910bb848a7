package draft

import (
	"context"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// revise asks the model to change the document as a person requested, and then restores any of the person's edits that were lost.
func (w *Writer) revise(ctx context.Context, results []rules.Result) (d document, err error) {
	d.text = w.Draft
	w.forgetRemoved()
	for _, part := range slices.Backward(w.partsToRevise()) {
		old := strings.TrimSpace(w.Draft[part.start:part.end])
		q := question{Broken: w.brokenRules(results), Heading: part.heading}
		q.Kept = slices.DeleteFunc(slices.Clone(w.Edits.Wrote), func(sentence string) bool { return !strings.Contains(old, sentence) })
		revised, err := w.askForDocument(ctx, "revise "+w.path(), w.followUp(old, w.instruction("revise", q)))
		if err != nil {
			return d, err
		}
		text := strings.TrimSpace(revised.text)
		if part.heading.Title != "" {
			text, _ = w.sectionIn(text, part.heading)
		}
		if d.cut = d.cut || revised.cut; text != "" {
			d.text = d.text[:part.start] + strings.Replace(w.Draft[part.start:part.end], old, text, 1) + d.text[part.end:]
		}
	}
	d.changes = []journal.Repair{{Kind: journal.Revised, Rule: session.HumanRule}}
	if facts.IsProse(w.path()) {
		w.restoreEdits(&d)
	}
	return d, nil
}

// forgetRemoved takes out of the notes the source of each sentence that a person has deleted or changed, so that the
// model does not bring the fact back.
func (w *Writer) forgetRemoved() {
	for _, sentence := range w.Edits.Removed {
		for _, p := range w.sources.Nearest(sentence, 1) {
			for i, note := range w.opening.Notes {
				w.opening.Notes[i].Text = strings.ReplaceAll(facts.UnixLines(note.Text), p.Source, "")
			}
		}
	}
}

// A part is the text of a document under one heading, or all of it.
type part struct {
	start, end int
	heading    workflow.Heading
}

// partsToRevise returns the sections that the request names.
// If it names none, a document that one call can write is revised whole, and a longer one a section at a time.
func (w *Writer) partsToRevise() []part {
	frontMatter, _ := facts.CutFrontMatter(w.Draft)
	doc, err := facts.Parse(w.path(), []byte(w.Draft), []string{"words"})
	if err != nil || !facts.IsMarkdown(w.path()) {
		return []part{{end: len(w.Draft)}}
	}
	headings := headingsOf(w.piecesOf(w.Draft))
	request := w.Brief.Rejection[strings.LastIndexByte(w.Brief.Rejection, '\n')+1:]
	var all, named []part
	for i, h := range headings {
		p := part{h.End, len(w.Draft), workflow.Heading{Title: h.Text, Level: h.Level}}
		if i+1 < len(headings) {
			p.end = headings[i+1].Start
		}
		if strings.TrimSpace(w.Draft[p.start:p.end]) == "" {
			continue
		}
		if all = append(all, p); h.Level > 1 && strings.Contains(strings.ToLower(request), strings.ToLower(h.Text)) {
			named = append(named, p)
		}
	}
	switch {
	case named != nil:
		return named
	case all != nil && !w.isShort(doc.Words):
		return all
	}
	return []part{{start: strings.Index(w.Draft, frontMatter) + len(frontMatter), end: len(w.Draft)}}
}

// piecesOf splits a text into pieces. It returns nil for a text that is past the parser's limits.
func (w *Writer) piecesOf(text string) []facts.Piece {
	pieces, _ := facts.Pieces(w.path(), text, false)
	return pieces
}

func headingsOf(pieces []facts.Piece) []facts.Piece {
	return slices.DeleteFunc(slices.Clone(pieces), func(p facts.Piece) bool { return p.Kind != facts.Heading })
}
