package draft

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// copied is the kind of a finding against a whole paragraph, which no one sentence of it can mend.
const copied = "copied"

// A fault is a finding of the gate, with the text that it stands in. Text is empty for one against the whole document.
type fault struct {
	api.Finding
	rule, text string
}

// MendFreely mends what the rules that cost nothing find, before the gate counts an attempt.
func (w *Writer) MendFreely(ctx context.Context) error {
	failures, err := w.failures(ctx, w.doc)
	if err != nil || len(failures) == 0 {
		return err
	}
	return w.holdingLength(ctx, func(ctx context.Context) error { return w.mendAll(ctx, failures) }, w.grow, w.trim)
}

// Mend writes again, each alone, the sentences that the gate's findings stand in, and any section that has no text. It then mends the length.
// The results must be for the document as it stands.
func (w *Writer) Mend(ctx context.Context, results []rules.Result) error {
	w.round++
	return w.holdingLength(ctx, func(ctx context.Context) error { return w.mendAll(ctx, results) }, w.fillSections, w.omit, w.verify, w.grow, w.trim)
}

// Redraft prepares for [Writer.Compose] to be called again.
func (w *Writer) Redraft() { w.round++ }

func (w *Writer) mendAll(ctx context.Context, results []rules.Result) error {
	const mostFaults = 12 // An attempt is bounded, however many findings there are.
	var faults []fault
	for _, r := range results {
		i := slices.IndexFunc(w.Checks, func(rule *rules.Rule) bool { return rule.Name == r.Rule })
		switch {
		case !r.Blocks() || r.Path != w.Path:
		case r.Rule == engine.HumanRule && i < 0:
			faults = append(faults, w.remarks(r.Findings[0])...)
		case i >= 0 && !w.Checks[i].Demands.Complete:
			for _, f := range r.Findings[:min(len(r.Findings), mostFaults)] {
				faults = append(faults, fault{f, r.Rule, w.textAt(f)})
			}
		}
	}
	for len(faults) > 0 {
		first := faults[0]
		isSame := func(f fault) bool { return f.text == first.text && (f.text != "" || f.Message == first.Message) }
		same := slices.DeleteFunc(slices.Clone(faults), func(f fault) bool { return !isSame(f) })
		if err := w.mend(ctx, same); err != nil {
			return err
		}
		faults = slices.DeleteFunc(faults, isSame)
	}
	return nil
}

// textAt returns the source of the sentence or paragraph that a finding stands in, or "".
func (w *Writer) textAt(f api.Finding) (text string) {
	for _, p := range w.doc.pieces {
		if f.Unplaced || p.Line > f.Line || p.Line == f.Line && p.Column > f.Column && text != "" {
			break
		} else if p.Line+strings.Count(p.raw, "\n") < f.Line {
			continue
		}
		text = p.raw
		if f.Kind == copied && !slices.ContainsFunc(p.block.pieces, func(other piece) bool { return w.theirs[other.raw] || other.Block != p.Block }) {
			text = w.doc.text[p.Block:p.block.end]
		}
	}
	return text
}

// remarks turns a person's rejection into a fault in each paragraph of the sections that it names, or of all. It spares their own edits.
func (w *Writer) remarks(f api.Finding) (faults []fault) {
	isNamed := func(s *section) bool {
		return s.title != "" && strings.Contains(strings.ToLower(w.Rejection), strings.ToLower(s.title))
	}
	anyNamed := slices.ContainsFunc(w.doc.homes(), isNamed)
	for _, b := range w.doc.blocks {
		if len(b.pieces) == 0 || anyNamed && !isNamed(b.section) || b.pieces[0].Kind != facts.Sentence {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(b.pieces), func(p piece) bool { return w.theirs[p.raw] || p.Block != b.pieces[0].Block })
		if len(own) == len(b.pieces) {
			faults = append(faults, fault{f, engine.HumanRule, w.doc.text[own[0].Start:own[len(own)-1].End]})
			continue
		}
		for _, p := range own {
			faults = append(faults, fault{f, engine.HumanRule, p.raw})
		}
	}
	return faults
}

// mend asks each model in turn for one text without its faults. A sentence of the model's that none can mend is dropped, if that helps.
func (w *Writer) mend(ctx context.Context, faults []fault) error {
	f, q := faults[0], question{Text: faults[0].text}
	for _, each := range faults {
		q.Broken = append(q.Broken, engine.Describe(each.Finding))
	}
	p, isPiece := w.doc.find(f.text)
	if f.text == "" {
		return w.mendByAdding(ctx, f, q)
	} else if !strings.Contains(w.doc.text, f.text) || !isBalanced(f.text) && p.Kind != facts.Code {
		return nil
	}
	for model := range w.Models {
		ask := w.askLine
		if isPiece && p.Kind == facts.Code {
			ask = w.askCode
		}
		text, err := ask(ctx, fmt.Sprintf("mend line %d", f.Line), model, "mend", q, api.CountWords(f.text)+20)
		if err != nil {
			return err
		}
		if text == "" {
			continue
		}
		at := strings.Index(w.doc.text, f.text)
		if isPiece {
			at = p.Start
		}
		if done, err := w.applyMending(ctx, f, text, w.doc.replace(at, at+len(f.text), text)); done || err != nil {
			return err
		}
	}
	if isPiece && !w.theirs[p.raw] && f.rule != engine.HumanRule && f.Kind != copied {
		_, err := w.applyMending(ctx, f, "", w.doc.remove(p))
		return err
	}
	return nil
}

// mendByAdding answers a finding against the whole document, from the note that is nearest to it.
func (w *Writer) mendByAdding(ctx context.Context, f fault, q question) error {
	const longest = 60
	near := slices.DeleteFunc(w.checker.Sources.Nearest(f.Expected+" "+f.Message, 1), w.isBarred)
	q.Source = textOf(near)
	text, err := w.ask(ctx, "mend "+f.rule, min(w.round, w.Models-1), "mend", q, longest)
	if err != nil || text == "" {
		return err
	}
	home := w.doc.sections[len(w.doc.sections)-1]
	if len(near) > 0 {
		if suggested, _ := w.suggest(near[0], nil); suggested != nil {
			home = suggested
		}
	}
	_, err = w.applyMending(ctx, f, text, w.doc.insert(w.end(home), text))
	return err
}

// applyMending keeps a change that brings in nothing false and, where the rule can be tried, leaves it less to say.
func (w *Writer) applyMending(ctx context.Context, f fault, part, text string) (bool, error) {
	kind := rewritten
	switch {
	case f.text == "":
		kind = added
	case part == "":
		kind = dropped
	}
	if w.Grounding != "" && w.isDrawn() {
		if sound, err := w.isSound(ctx, w.parse(part).pieces); !sound || err != nil {
			return false, err
		}
	}
	before, err := w.failures(ctx, w.doc)
	if err != nil {
		return false, err
	}
	after, err := w.failures(ctx, w.parse(text))
	old, now := findingsOf(before, f.rule), findingsOf(after, f.rule)
	isSame := func(a, b api.Finding) bool { return a.Message == b.Message }
	if err != nil || len(now) > 0 && (len(now) > len(old) || slices.EqualFunc(old, now, isSame)) {
		return false, err
	}
	if w.theirs[f.text] { // The finding stands in it, so this one change is allowed.
		w.theirs[f.text] = false
		defer func() { w.theirs[f.text] = true }()
	}
	return w.apply(ctx, text, journal.Repair{Kind: kind, Before: f.text, After: part})
}

// askCode is [Writer.ask] for one code block.
func (w *Writer) askCode(ctx context.Context, purpose string, model int, name string, q question, words int) (string, error) {
	reply, err := w.ask(ctx, purpose, model, name, q, 2*words)
	for _, b := range w.parse(reply).blocks {
		if b.Kind == facts.CodeBlock {
			return b.Source, err
		}
	}
	return "", err
}

// fillSections writes each section of the outline that the document lacks or has left empty.
func (w *Writer) fillSections(ctx context.Context) error {
	for i := range w.Outline.Headings {
		h := &w.Outline.Headings[i]
		at := slices.IndexFunc(w.doc.sections, func(s *section) bool { return s.planned == h })
		if w.Proposed || at >= 0 && (h.Bare || w.hasText(at)) {
			continue
		}
		l := newLayout(w.Outline)
		if !h.Bare {
			if _, err := w.composeSection(ctx, l, i, nil, nil); err != nil {
				return err
			}
		}
		body := joinBlocks(l.bodies[i])
		if at < 0 {
			w.doc = w.parse(w.doc.insert(w.placeFor(i), strings.TrimSpace(h.Markdown+"\n\n"+body)))
		} else if body != "" {
			w.doc = w.parse(w.doc.insert(w.doc.sections[at].body, body))
		}
	}
	return nil
}

// hasText reports whether a section has prose, counting the subsections that a person has given it.
func (w *Writer) hasText(at int) bool {
	for i, s := range w.doc.sections[at:] {
		if i > 0 && s.planned != nil {
			break
		} else if slices.ContainsFunc(s.pieces(), func(p piece) bool { return p.Kind != facts.Code }) {
			return true
		}
	}
	return false
}

// placeFor returns where a heading of the outline goes: before the first later one that the document has.
func (w *Writer) placeFor(i int) int {
	end := len(w.doc.text)
	for _, s := range slices.Backward(w.doc.sections) {
		if s.planned != nil && slices.Contains(titlesOf(w.Outline.Headings[i+1:]), s.planned.Title) {
			end = s.start
		}
	}
	return len(strings.TrimRight(w.doc.text[:end], "\n"))
}
