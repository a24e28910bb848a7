package draft

import (
	"context"
	"slices"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/rules/facts"
)

// homes lists the sections that text may go in: the outline's, or else all that have a heading and text.
func (d *document) homes() (homes []*section) {
	planned := slices.ContainsFunc(d.sections, func(s *section) bool { return s.planned != nil })
	for _, s := range d.sections[1:] {
		if s.planned != nil && !s.planned.Bare || !planned && len(s.blocks) > 0 {
			homes = append(homes, s)
		}
	}
	return homes
}

// end returns where new text goes in a section: after its last block, but before the courtesies that close the document.
func (w *Writer) end(s *section) int {
	blocks := s.blocks
	for s == w.doc.sections[len(w.doc.sections)-1] && len(blocks) > 0 && w.isClosing(blocks[len(blocks)-1]) {
		blocks = blocks[:len(blocks)-1]
	}
	if len(blocks) == 0 && len(s.blocks) > 0 && s.title == "" {
		return s.blocks[0].end
	} else if len(blocks) == 0 {
		return s.body
	}
	return blocks[len(blocks)-1].end
}

func (w *Writer) isClosing(b *block) bool {
	const longestLine = 40 // This counts bytes.
	if b.Kind != facts.ParagraphBlock && b.Kind != facts.BreakBlock {
		return false
	}
	return len(b.Source) <= longestLine && !claim.IsEnded(b.Source) || !slices.ContainsFunc(b.pieces, func(p piece) bool {
		return w.glance(p).Kind != claim.NoClaim && (!claim.IsCourtesy(p.Text) || len(claim.NewPassage(p.Text).Figures()) > 0)
	})
}

// sourceOf returns the passage that a piece tells, or nil.
func (w *Writer) sourceOf(p piece) *claim.Passage {
	if v := w.glance(p); w.hasSource(v) || p.Kind == facts.Code && len(v.Evidence) > 0 {
		return v.Evidence[0]
	}
	return nil
}

// suggest returns the section that wording or the notes put a passage in, leaving one block out of account.
// It is certain if the template links the two. Otherwise sentences of one source paragraph belong together.
func (w *Writer) suggest(source *claim.Passage, except *block) (home *section, certain bool) {
	homes, best := w.doc.homes(), 0
	linked := slices.DeleteFunc(slices.Clone(homes), func(s *section) bool { return s.planned == nil || !isLinked(*s.planned, source, true) })
	if len(linked) > 0 && except != nil && slices.Contains(linked, except.section) {
		return except.section, true
	} else if len(linked) > 0 {
		return linked[0], true
	}
	for _, s := range homes {
		votes := 0
		if title := wording.Terms(s.title); len(title) > 0 && wording.Shared(title, source.Words) >= 0.5 {
			votes += 2
		}
		for _, p := range s.pieces() {
			if mate := w.sourceOf(p); p.block != except && mate != nil && mate != source && mate.Paragraph == source.Paragraph {
				votes++
			}
		}
		if except != nil && s == except.section && votes > 0 {
			return s, false
		} else if votes > best {
			home, best = s, votes
		}
	}
	return home, false
}

// place moves a paragraph whose every sentence belongs under another heading. Wording must suggest it and the model agree, unless the template says so.
func (w *Writer) place(ctx context.Context) error {
	if len(w.Outline.Headings) == 0 || !w.isDrawn() {
		return nil
	}
	for _, old := range w.doc.blocks {
		at := slices.IndexFunc(w.doc.blocks, func(b *block) bool { return b.Source == old.Source })
		if at < 0 || !w.isMovable(at) {
			continue
		}
		b := w.doc.blocks[at]
		home, certain := w.homeOf(b)
		if home == nil || home == b.section || !certain && (w.isToldIn(home, b) || w.isDemandedList(b.section)) {
			continue
		}
		if !certain {
			chosen, err := w.askHeading(ctx, b.shown(), w.doc.homes())
			if err != nil {
				return err
			} else if chosen != home {
				continue
			}
		}
		if _, err := w.apply(ctx, w.move(b, home), journal.Repair{Kind: moved, Before: b.shown(), After: home.title}); err != nil {
			return err
		}
	}
	for _, s := range w.doc.homes() {
		if err := w.furnish(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// furnish is for a section that tells nothing of the notes, whose material has likely gone under the heading before. The model says which note is its own.
func (w *Writer) furnish(ctx context.Context, s *section) error {
	const mostTokens = 60
	if s.planned == nil || slices.ContainsFunc(s.pieces(), func(p piece) bool { return w.theirs[p.raw] || w.sourceOf(p) != nil && !w.verdict(p).Doubted() }) {
		return nil
	}
	reply, err := w.askAboutNotes(ctx, "find a note for "+s.title, "belongs", s.title, mostTokens)
	for _, source := range w.quotedIn(reply) {
		at := slices.IndexFunc(w.doc.blocks, func(b *block) bool {
			return slices.ContainsFunc(b.pieces, func(p piece) bool { return w.sourceOf(p) == source })
		})
		if at >= 0 && w.isMovable(at) && w.doc.blocks[at].section.title != s.title {
			b := w.doc.blocks[at]
			_, err = w.apply(ctx, w.move(b, s), journal.Repair{Kind: moved, Before: b.shown(), After: s.title})
			break
		}
	}
	return err
}

// isToldIn reports whether a section already says what a block does, which is then there to be said again, as in a list of actions.
func (w *Writer) isToldIn(s *section, b *block) bool {
	var paragraphs []*claim.Passage
	for _, other := range s.blocks {
		paragraphs = append(paragraphs, claim.NewPassage(other.shown()))
	}
	return isTold(claim.NewPassage(b.shown()), paragraphs)
}

// isMovable reports a paragraph or list item of the model's, under a heading of the outline, that needs nothing around it.
func (w *Writer) isMovable(at int) bool {
	b := w.doc.blocks[at]
	if b.section.planned == nil || len(b.pieces) == 0 || b.Kind != facts.ParagraphBlock && b.Kind != facts.ListItemBlock {
		return false
	}
	if at > 0 && w.doc.blocks[at-1].section == b.section && b.Kind == facts.ParagraphBlock {
		if before := w.doc.blocks[at-1].shown(); claim.IsQuestion(before) || claim.IsLeadIn(before) {
			return false
		}
	}
	leads := claim.IsLeadIn(b.shown()) || claim.IsQuestion(b.shown()) || at+1 < len(w.doc.blocks) && w.doc.blocks[at+1].Kind == facts.CodeBlock
	return !leads && !slices.ContainsFunc(b.pieces, func(p piece) bool { return w.theirs[p.raw] })
}

func (w *Writer) homeOf(b *block) (home *section, certain bool) {
	certain = true
	for _, p := range b.pieces {
		if source := w.sourceOf(p); source != nil {
			own, sure := w.suggest(source, b)
			if home != nil && own != home || own == nil {
				return nil, false
			}
			home, certain = own, certain && sure
		}
	}
	// A section that links to nothing, such as an overview, may touch on anything.
	return home, certain && len(b.section.planned.Sources) > 0
}

// move returns the text with a block at the end of another section, in the form of what is there.
func (w *Writer) move(b *block, home *section) string {
	source := b.Source
	if marker := itemMarker().FindString(source); marker != "" && len(b.pieces) > 0 && b.pieces[len(b.pieces)-1].Block == b.pieces[0].Block {
		source = source[len(marker):]
	}
	original := w.doc
	defer func() { w.doc = original }()
	renumbered := document{text: original.renumberAfter(b.pieces[0])}
	w.doc = w.parse(renumbered.removeLines(b.start, b.end))
	return w.appendTo(w.doc.titled(home.title), source)
}

// appendTo returns the text with a paragraph at the end of a section. In a section that is a list, it is the next item.
func (w *Writer) appendTo(s *section, paragraph string) string {
	end := w.end(s)
	at := slices.IndexFunc(s.blocks, func(b *block) bool { return b.end == end })
	if s.title != "" && at >= 0 && s.blocks[at].Kind == facts.ListItemBlock && isPlainParagraph(paragraph) && !w.task.questions {
		paragraph = nextMarker(s.blocks[at].Source) + paragraph
	}
	return w.doc.insert(end, paragraph)
}
