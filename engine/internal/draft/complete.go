package draft

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// isTold reports whether some paragraphs say what a passage does: most of its figures, or if it has none, half of its words.
// Code is told only by its very text.
func isTold(p *claim.Passage, paragraphs []*claim.Passage) bool {
	if p.Kind == facts.Code {
		lines := strings.Split(strings.TrimSpace(p.Text), "\n")
		return slices.ContainsFunc(paragraphs, func(other *claim.Passage) bool {
			return slices.ContainsFunc(lines, func(line string) bool {
				return api.CountWords(line) > 0 && strings.Contains(other.Text, strings.TrimSpace(line))
			})
		})
	}
	words, figures := p.Told(paragraphs)
	if len(p.Figures()) > 0 {
		return figures > 0.5 || figures > 0 && words >= 0.6
	}
	return words >= 0.5
}

// untold lists the facts that the model was shown and the document lacks, in source order.
func (w *Writer) untold() (passages []*claim.Passage) {
	const shortest = 3
	paragraphs, told, seen := w.doc.paragraphs(), map[*claim.Passage]bool{}, map[string]bool{}
	for _, p := range w.doc.pieces {
		told[w.sourceOf(p)] = true
	}
	for _, p := range w.material {
		isFact := p.Kind == facts.Code || (p.Kind == facts.Sentence || p.Kind == facts.TableRow) && api.CountWords(p.Text) >= shortest
		if isFact && !seen[p.Text] && !claim.IsQuestion(p.Text) && !isTold(p, paragraphs) && (!told[p] || len(p.Figures()) > 0) {
			passages, seen[p.Text] = append(passages, p), true
		}
	}
	return passages
}

// importance ranks a fact by its figures, by the words that it shares with the task, and by whether the template links to it.
func (w *Writer) importance(p *claim.Passage) float64 {
	wanted := wording.Terms(w.task.wanted + " " + strings.Join(titlesOf(w.Outline.Headings), ". "))
	score := min(float64(len(p.Figures())), 2)/2 + min(wording.Shared(p.Words, wanted)*float64(len(p.Words)), 2)/4
	if len(p.Figures()) > 0 || p.Kind == facts.Code {
		score++
	}
	if slices.ContainsFunc(w.Outline.Headings, func(h workflow.Heading) bool { return isLinked(h, p, true) }) {
		score++
	}
	return score
}

func (w *Writer) mostImportantFirst(passages []*claim.Passage) []*claim.Passage {
	scores := map[*claim.Passage]float64{}
	for _, p := range passages {
		scores[p] = w.importance(p)
	}
	slices.SortStableFunc(passages, func(a, b *claim.Passage) int { return cmp.Compare(scores[b], scores[a]) })
	return passages
}

// isSummary reports notes so much longer than the document that it has had to choose among them.
func (w *Writer) isSummary() bool {
	words := 0
	for _, p := range w.material {
		words += api.CountWords(p.Text)
	}
	return words > 2*max(w.doc.words, w.aim())
}

// isKey reports a fact that a retelling should have: one that the task speaks of, one with a figure among notes that are told,
// or any other that is the odd one out in a paragraph which is told. A small model cannot say which notes matter, so it is not asked.
func (w *Writer) isKey(p *claim.Passage, paragraphs []*claim.Passage) bool {
	const mostlyTold = 0.5
	words, _ := p.Told(paragraphs)
	if w.isBarred(p) || w.tried[p] || words >= mostlyTold && p.Kind != facts.Code || containsAny(p.Text, w.banned) || p.OnlyTimes() {
		return false
	}
	near := w.neighbour(p)
	switch {
	case wording.Shared(p.Words, wording.Terms(w.task.wanted)) >= mostlyTold:
		return true
	case near == nil, w.isPassedOver(p):
		return false
	case p.Kind == facts.Code, len(p.Figures()) > 0:
		return p.Listed || p.Kind == facts.Code || w.sourceOf(*near).Paragraph == p.Paragraph
	case len(w.unlocated) > 0: // The draft may have left it out because the task says to.
		return false
	}
	mates, told := 0, 0
	for _, mate := range w.material {
		if mate.Paragraph == p.Paragraph && mate != p {
			mates++
			if isTold(mate, paragraphs) {
				told++
			}
		}
	}
	return 2*told > mates && !p.IsDependent() && !slices.ContainsFunc(strings.Fields(p.Said())[1:], isCapitalised)
}

// isPassedOver reports a passage that a template leaves out of the sources which it links to.
func (w *Writer) isPassedOver(p *claim.Passage) bool {
	return slices.ContainsFunc(w.Outline.Headings, func(h workflow.Heading) bool { return len(h.Sources) > 0 }) &&
		!slices.ContainsFunc(w.Outline.Headings, func(h workflow.Heading) bool { return isLinked(h, p, false) })
}

func isCapitalised(word string) bool {
	return word != strings.ToLower(word) && word != strings.ToUpper(word)
}

// neighbour returns the sentence of the document that tells the nearest note to a passage, within a few. One of the same paragraph is nearer than any other.
func (w *Writer) neighbour(source *claim.Passage) (nearest *piece) {
	const farthest, otherParagraph = 3, 100
	least := otherParagraph + 2*farthest + 1
	for _, p := range w.doc.pieces {
		mate := w.sourceOf(p)
		if mate == nil || mate == source || mate.Path != source.Path {
			continue
		}
		distance := max(2*(source.Order-mate.Order)-1, 2*(mate.Order-source.Order)) // The one before wins a tie.
		if mate.Paragraph != source.Paragraph {
			distance += otherParagraph
		}
		if distance < least {
			nearest, least = &p, distance
		}
	}
	return nearest
}

// complete adds the key facts that a retelling has missed, while there is room. It leaves alone a document whose content a person has had a say in.
func (w *Writer) complete(ctx context.Context) error {
	const most = 4
	if len(w.theirs) > 0 || w.Rejection != "" || !w.isDrawn() || w.isTranslated() || w.isSummary() {
		return nil
	}
	count := 0
	for _, p := range w.mostImportantFirst(w.untold()) {
		hasRoom := w.Demands.MaxWords == 0 || w.doc.words+api.CountWords(p.Text) <= w.Demands.MaxWords+w.spareWords()
		if count == most && p.Kind != facts.Code || !hasRoom || !w.isKey(p, w.doc.paragraphs()) {
			continue
		}
		if p.Kind != facts.Code {
			count++
		}
		if err := w.tell(ctx, p, p.StandsAlone()); err != nil {
			return err
		}
	}
	return nil
}

// tell adds a passage: as a quotation if that is wanted or the model's words will not do, and under a question if the task asks for those.
func (w *Writer) tell(ctx context.Context, p *claim.Passage, quote bool) (err error) {
	w.tried[p] = true
	if p.Kind == facts.Code {
		return w.addCode(ctx, p)
	}
	if err := w.banIn(ctx, p.Text); err != nil {
		return err
	}
	kind, text := added, ""
	if !quote {
		text, err = w.retell(ctx, p)
		if err != nil {
			return err
		}
	}
	if text == "" && p.StandsAlone() {
		kind, text = quoted, w.quotation(p)
	}
	if text != "" && w.task.questions {
		asked, err := w.askQuestion(ctx, text)
		if asked == "" {
			return err
		}
		text = asked + "\n" + w.answerLabel() + text
	}
	return w.add(ctx, kind, text, p)
}

// retell returns a passage in the model's words, or "" if they lose it or go beyond it.
func (w *Writer) retell(ctx context.Context, p *claim.Passage) (string, error) {
	text, err := w.askLine(ctx, "tell "+p.Place(), 0, "tell", question{Source: p.Raw}, api.CountWords(p.Text))
	if err != nil || !isTold(p, []*claim.Passage{claim.NewPassage(text)}) {
		return "", err
	}
	return w.vouched(ctx, text, piece{})
}

// add puts new text that tells a passage where it belongs. The model is asked only if the notes around it do not say,
// and then not about a section that the task wants as a list of one thing.
func (w *Writer) add(ctx context.Context, kind, text string, source *claim.Passage) (err error) {
	if text == "" {
		return nil
	}
	repair, near := journal.Repair{Kind: kind, After: text}, w.neighbour(source)
	if len(w.doc.homes()) <= 1 {
		_, err = w.apply(ctx, w.beside(text, near), repair)
		return err
	}
	home, certain := w.suggest(source, nil)
	if home != nil && !certain && w.isDemandedList(home) && len(source.Figures()) == 0 {
		home = nil
	}
	if homes := slices.DeleteFunc(w.doc.homes(), w.isDemandedList); home == nil && len(homes) > 0 {
		home, err = w.askHeading(ctx, source.Text, homes)
		if err != nil {
			return err
		}
	}
	if home == nil && near != nil {
		home = near.block.section
	}
	_, err = w.apply(ctx, w.appendTo(cmp.Or(home, w.doc.sections[len(w.doc.sections)-1]), text), repair)
	return err
}

func (w *Writer) isDemandedList(s *section) bool {
	return slices.ContainsFunc(w.task.lists, func(l listDemand) bool { return w.doc.namedSection(l.clause) == s })
}

// beside returns the text with a paragraph after that of a sentence, or else at the end, for a document with no sections.
func (w *Writer) beside(paragraph string, near *piece) string {
	end := w.end(w.doc.sections[len(w.doc.sections)-1])
	if near != nil && near.block.Kind == facts.ParagraphBlock && near.block.end < end && !claim.IsLeadIn(near.block.shown()) {
		if next := w.doc.blocks[slices.Index(w.doc.blocks, near.block)+1]; next.Kind == facts.ParagraphBlock {
			end = near.block.end
		}
	}
	return w.doc.insert(end, paragraph)
}

// addCode quotes a code block after the paragraph that tells the sentence before it.
func (w *Writer) addCode(ctx context.Context, code *claim.Passage) error {
	for _, p := range slices.Backward(w.doc.pieces) {
		if mate := w.sourceOf(p); mate != nil && code.Order > 0 && mate.Paragraph == w.checker.Sources.Passages[code.Order-1].Paragraph {
			indent := strings.Repeat(" ", len(itemMarker().FindString(p.block.Source)))
			text := w.doc.insert(p.block.end, indent+strings.ReplaceAll(code.Raw, "\n", "\n"+indent))
			_, err := w.apply(ctx, text, journal.Repair{Kind: quoted, After: code.Text})
			return err
		}
	}
	return nil
}

// grow lengthens a document that is too short, with new text on notes that it has not used. With no notes, it asks for more on its shortest section.
func (w *Writer) grow(ctx context.Context) error {
	if !w.sourced() || !w.isDrawn() {
		return w.growFreely(ctx)
	}
	for w.isShort(w.doc) {
		unused := w.unused()
		if len(unused) == 0 {
			return nil
		}
		group := slices.DeleteFunc(slices.Clone(unused), func(p *claim.Passage) bool { return p.Paragraph != unused[0].Paragraph })
		if len(group) == 1 || w.task.questions {
			if err := w.tell(ctx, group[0], false); err != nil {
				return err
			}
			continue
		}
		for _, p := range group {
			w.tried[p] = true
		}
		source := textOf(group)
		text, err := w.newText(ctx, "tell "+group[0].Place(), 0, question{Source: source, Aim: api.CountWords(source)})
		if err == nil {
			err = w.add(ctx, added, text, group[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unused lists the notes that may still be told, the most important first.
func (w *Writer) unused() []*claim.Passage {
	const mostTries = 40
	unused := slices.DeleteFunc(w.untold(), func(p *claim.Passage) bool {
		return w.tried[p] || w.isBarred(p) || len(w.tried) > mostTries+w.Demands.MinWords/10
	})
	return w.mostImportantFirst(unused)
}

// Exhausted reports that the document is written from its notes and has used all that it can, so that an addition could only pad it.
func (w *Writer) Exhausted() bool { return w.isShort(w.doc) && w.isDrawn() && len(w.unused()) == 0 }

// newText asks for a further part, and returns the blocks of it that are new and sound.
func (w *Writer) newText(ctx context.Context, purpose string, model int, q question) (string, error) {
	reply, err := w.ask(ctx, purpose, model, "more", q, 2*q.Aim)
	var kept []facts.Block
	for _, b := range w.parse(reply).blocks {
		if err != nil || 2*wording.Copied(b.shown(), w.doc.text, 4) > api.CountWords(b.shown()) || w.sourced() && w.isClosing(b) {
			continue
		}
		sound := true
		if q.Source != "" {
			sound, err = w.isSound(ctx, b.pieces)
		}
		if sound {
			kept = append(kept, b.Block)
		}
	}
	return joinBlocks(kept), err
}

func (w *Writer) growFreely(ctx context.Context) error {
	homes := w.doc.homes()
	if len(w.Outline.Headings) == 0 || w.sourced() && len(w.theirs) == 0 {
		return nil
	}
	size := func(s *section) int { return len(s.pieces()) }
	slices.SortStableFunc(homes, func(a, b *section) int { return size(a) - size(b) })
	for i, s := range homes {
		if !w.isShort(w.doc) {
			break
		}
		lacking := w.Demands.MinWords - w.doc.words
		text, err := w.newText(ctx, fmt.Sprint("extend ", s.title), min(i, w.Models-1), question{Title: s.title, Aim: min(max(lacking+lacking/4, 30), longestCall/2)})
		if err == nil && text != "" {
			_, err = w.apply(ctx, w.doc.insert(w.end(w.doc.titled(s.title)), text), journal.Repair{Kind: added, After: text})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
