package draft

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A demand is one thing that the task asks of the document's form, and the one change that meets it.
type demand struct {
	clause string
	isMet  func(*document) bool
	meet   func(context.Context) error
}

func (w *Writer) demands() (all []demand) {
	for _, l := range w.task.lists {
		all = append(all, demand{l.clause, l.isMet, func(ctx context.Context) error { return w.makeList(ctx, l) }})
	}
	if clause := w.task.table; clause != "" {
		hasTable := func(d *document) bool {
			return slices.ContainsFunc(d.blocks, func(b *block) bool { return b.Kind == facts.TableBlock })
		}
		all = append(all, demand{clause, hasTable, func(ctx context.Context) error { return w.addPart(ctx, clause, facts.TableBlock, nil) }})
	}
	if w.task.questions {
		all = append(all, demand{boldAsks().FindString(w.Task), hasQuestions, w.makeQuestions})
	}
	for _, c := range w.task.courtesies {
		all = append(all, demand{c.clause, func(d *document) bool { return c.isMet(d.text) }, func(ctx context.Context) error { return w.addCourtesy(ctx, c) }})
	}
	if name := w.task.signature; name != "" {
		all = append(all, demand{name, func(d *document) bool { return isSigned(d, name) }, func(ctx context.Context) error {
			_, err := w.apply(ctx, strings.TrimRight(w.doc.text, "\n")+w.signatureGap()+name+"\n", journal.Repair{Kind: added, After: name})
			return err
		}})
	}
	return all
}

// shape meets the demands that the draft has missed. A document that a person has edited is as they want it.
func (w *Writer) shape(ctx context.Context) error {
	for _, d := range w.demands() {
		if len(w.theirs) == 0 && len(w.doc.pieces) > 0 && !d.isMet(w.doc) {
			if err := d.meet(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func isSigned(d *document, name string) bool {
	const lastLines = 120 // This counts bytes.
	return strings.Contains(strings.ToLower(d.text[max(0, len(d.text)-len(name)-lastLines):]), strings.ToLower(name))
}

func (w *Writer) signatureGap() string {
	if strings.HasSuffix(strings.TrimSpace(w.doc.text), ",") {
		return "\n"
	}
	return "\n\n"
}

// namedSection returns the section whose title a clause of the task names, or nil.
func (d *document) namedSection(clause string) *section {
	terms := wording.Terms(clause)
	for _, s := range d.homes() {
		if title := wording.Terms(s.title); s.planned != nil && len(title) > 0 && wording.Shared(title, terms) == 1 {
			return s
		}
	}
	return nil
}

// items lists those of the section that the demand names, or of the whole document.
func (l listDemand) items(d *document) []*block {
	blocks := d.blocks
	if s := d.namedSection(l.clause); s != nil {
		blocks = s.blocks
	}
	return slices.DeleteFunc(slices.Clone(blocks), func(b *block) bool { return b.Kind != facts.ListItemBlock })
}

func (l listDemand) isMet(d *document) bool {
	isNested := func(p piece) bool {
		return p.Item > p.block.start && l.numbered == digits().MatchString(d.text[p.Item:])
	}
	return slices.ContainsFunc(l.items(d), func(b *block) bool {
		return l.numbered == l.bulleted || isNumbered(b.Source) == l.numbered || slices.ContainsFunc(b.pieces, isNested)
	})
}

// asList marks each text as an item of the kind demanded.
func (l listDemand) asList(texts []string) string {
	var items []string
	for i, text := range texts {
		old, marker := itemMarker().FindString(text), "- "
		if l.numbered {
			marker = fmt.Sprint(i+1, ". ")
		}
		items = append(items, marker+strings.ReplaceAll(text[len(old):], "\n"+strings.Repeat(" ", len(old)), "\n"+strings.Repeat(" ", len(marker))))
	}
	return strings.Join(items, "\n")
}

// makeList changes the markers of the list that is there, or makes an item of each sentence of the section named. Only otherwise does it ask for one.
func (w *Writer) makeList(ctx context.Context, l listDemand) error {
	blocks, s := lastRun(l.items(w.doc), w.doc), w.doc.namedSection(l.clause)
	var texts []string
	for _, b := range blocks {
		texts = append(texts, b.Source)
	}
	if len(blocks) == 0 && s != nil {
		for _, b := range s.blocks {
			if b.Kind != facts.ParagraphBlock || b.end > w.end(s) {
				break
			}
			blocks = append(blocks, b)
			for _, p := range b.pieces {
				texts = append(texts, p.raw)
			}
		}
	}
	if len(texts) == 0 {
		return w.addPart(ctx, l.clause, facts.ListItemBlock, l.asList)
	}
	_, err := w.apply(ctx, w.doc.replace(blocks[0].start, blocks[len(blocks)-1].end, l.asList(texts)), journal.Repair{Kind: reshaped, After: l.clause})
	return err
}

// lastRun returns the items of the last list.
func lastRun(items []*block, d *document) []*block {
	first := len(items) - 1
	for first > 0 && strings.TrimSpace(d.text[items[first-1].end:items[first].start]) == "" {
		first--
	}
	return items[max(first, 0):]
}

// addPart asks for just a list or a table, and takes out the sentences that it then says again.
func (w *Writer) addPart(ctx context.Context, clause string, kind facts.BlockKind, join func([]string) string) error {
	form := map[facts.BlockKind]string{facts.TableBlock: "table", facts.ListItemBlock: "list"}[kind]
	reply, err := w.ask(ctx, "write a "+form, 0, "part", question{Demand: clause, Form: form}, usualSection)
	if err != nil {
		return err
	}
	var texts []string
	var told []*claim.Passage
	for _, b := range w.parse(reply).blocks {
		sound, err := w.isSound(ctx, b.pieces)
		if err != nil {
			return err
		} else if sound && b.Kind == kind {
			texts, told = append(texts, b.Source), append(told, claim.NewPassage(b.shown()))
		}
	}
	if texts == nil {
		return nil
	}
	part := strings.Join(texts, "\n\n")
	if join != nil {
		part = join(texts)
	}
	s := w.doc.namedSection(clause)
	if s == nil {
		s = w.doc.sections[len(w.doc.sections)-1]
	}
	if done, err := w.apply(ctx, w.doc.insert(w.end(s), part), journal.Repair{Kind: added, After: part}); !done || err != nil {
		return err
	}
	return w.each(func(p piece) (err error) {
		if p.block.Kind == facts.ParagraphBlock && w.glance(p).Kind != claim.NoClaim && isTold(claim.NewPassage(p.Text), told) {
			err = w.drop(ctx, cutOut, p)
		}
		return err
	})
}

// isSound reports whether new text has nothing that is clearly false, or that the task leaves out.
func (w *Writer) isSound(ctx context.Context, pieces []piece) (bool, error) {
	for _, p := range pieces {
		v, err := w.check(ctx, p)
		if source := w.sourceOf(p); err != nil || v.False && w.sourced() || source != nil && w.withheld[source] || w.blanksOf(p) != nil || w.hasSecret(p.Text) {
			return false, err
		}
	}
	return true, nil
}

func isBoldQuestion(p piece) bool { return claim.IsQuestion(p.Text) && strings.Contains(p.raw, "**") }

func hasQuestions(d *document) bool {
	return slices.ContainsFunc(d.pieces, isBoldQuestion) && !slices.ContainsFunc(d.homes(), func(s *section) bool {
		return s.planned != nil && !slices.ContainsFunc(s.pieces(), isBoldQuestion)
	})
}

// makeQuestions puts the questions that are there in bold, and asks for the one that each other paragraph answers.
func (w *Writer) makeQuestions(ctx context.Context) error {
	err := w.each(func(p piece) (err error) {
		if claim.IsQuestion(p.Text) && !isBoldQuestion(p) && p.Start == p.Block {
			_, err = w.rewrite(ctx, reshaped, p, "**"+strings.Trim(p.raw, "*_")+"**")
		}
		return err
	})
	if err != nil {
		return err
	}
	bare := map[string]bool{}
	for _, s := range w.doc.sections {
		bare[s.title] = !slices.ContainsFunc(s.pieces(), isBoldQuestion) && (s.planned != nil || len(w.Outline.Headings) == 0)
	}
	return w.each(func(p piece) error {
		if !bare[p.block.section.title] || p.Start != p.block.pieces[0].Start || p.Kind != facts.Sentence || w.isClosing(p.block) {
			return nil
		}
		text, err := w.askQuestion(ctx, p.block.shown())
		if text == "" {
			return err
		}
		gap := "\n"
		if p.Item >= 0 {
			gap = " "
		}
		_, err = w.apply(ctx, w.doc.replace(p.Start, p.Start, text+gap), journal.Repair{Kind: added, After: text})
		return err
	})
}

var questionLabel = wording.Pattern(`^(?:Q|Question|问)[:：] ?`)

// askQuestion returns the question that a text answers, in bold and with the label that the document's others have, or "".
func (w *Writer) askQuestion(ctx context.Context, answer string) (string, error) {
	const longest = 15
	text, err := w.askLine(ctx, "write a question", 0, "question", question{Text: answer}, longest)
	text = questionLabel().ReplaceAllString(strings.Trim(text, "*"), "")
	if err != nil || !claim.IsQuestion(text) || strings.Contains(text, "**") {
		return "", err
	}
	if i := slices.IndexFunc(w.doc.pieces, isBoldQuestion); i >= 0 {
		text = questionLabel().FindString(w.doc.pieces[i].Text) + text
	}
	return "**" + text + "**", nil
}

// answerLabel returns what opens the document's answers, such as "A: ".
func (w *Writer) answerLabel() string {
	if i := slices.IndexFunc(w.doc.pieces, isBoldQuestion); i >= 0 && i+1 < len(w.doc.pieces) && questionLabel().MatchString(w.doc.pieces[i].Text) {
		return label().FindString(w.doc.pieces[i+1].raw)
	}
	return ""
}

func (w *Writer) addCourtesy(ctx context.Context, c courtesyDemand) error {
	const longest = 40
	text, err := w.askLine(ctx, "meet "+c.clause, 0, "courtesy", question{Demand: c.clause}, longest)
	if err != nil || !c.isMet(text) || api.CountWords(text) > 2*longest {
		return err
	}
	if sound, err := w.isSound(ctx, w.parse(text).pieces); !sound || err != nil {
		return err
	}
	_, err = w.apply(ctx, w.doc.insert(w.end(w.doc.sections[len(w.doc.sections)-1]), text), journal.Repair{Kind: added, After: text})
	return err
}
