package draft

import (
	"context"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// The kinds of repair, as the report names them.
const (
	rewritten = "rewritten"
	quoted    = "quoted"
	dropped   = "dropped"
	withheld  = "withheld"
	moved     = "moved"
	added     = "added"
	cutOut    = "cut"
	reshaped  = "reshaped"
)

// A step is one kind of repair.
type step func(context.Context) error

// Revise makes every repair of a new draft that needs no finding. Like questions come together, since the server keeps the start of the last prompt.
func (w *Writer) Revise(ctx context.Context) error {
	w.dropEchoes()
	return w.holdingLength(ctx, w.tidy, w.omit, w.verify, w.place, w.shape, w.complete, w.grow, w.trim)
}

// holdingLength runs steps, during which the length may leave its range. If it was in range and does not come back, they are run again and each repair is held to it.
func (w *Writer) holdingLength(ctx context.Context, steps ...step) error {
	start, repairs, tried := w.doc, w.repairs, maps.Clone(w.tried)
	defer func() { w.strict = false }()
	for _, w.strict = range []bool{false, true} {
		w.doc, w.repairs, w.tried = start, repairs, maps.Clone(tried)
		for _, do := range steps {
			if err := do(ctx); err != nil {
				return err
			}
		}
		if !w.undoesLength(start, w.doc) {
			break
		}
	}
	return nil
}

func (w *Writer) isShort(d *document) bool { return d.words < w.Demands.MinWords }

func (w *Writer) isLong(d *document) bool {
	return w.Demands.MaxWords > 0 && d.words > w.Demands.MaxWords
}

func (w *Writer) undoesLength(before, after *document) bool {
	return !w.isShort(before) && !w.isLong(before) && (w.isShort(after) || w.isLong(after))
}

// apply makes a repair, unless it would undo a rule that passes, a demand that is met, or a person's edit.
func (w *Writer) apply(ctx context.Context, text string, repair journal.Repair) (bool, error) {
	next := w.parse(text)
	if text == w.doc.text || len(next.pieces) == 0 || w.strict && w.undoesLength(w.doc, next) || !w.keeps(next) {
		return false, nil
	}
	before, err := w.failures(ctx, w.doc)
	if err != nil {
		return false, err
	}
	after, err := w.failures(ctx, next)
	if err != nil || slices.ContainsFunc(after, func(r rules.Result) bool { return findingsOf(before, r.Rule) == nil }) {
		return false, err
	}
	w.doc, w.repairs = next, append(slices.Clip(w.repairs), repair)
	return true, nil
}

// keeps reports whether a new version has all the headings, sections with text, person's sentences and met demands of this one.
func (w *Writer) keeps(next *document) bool {
	if len(next.sections) != len(w.doc.sections) {
		return false
	}
	for i, s := range w.doc.sections {
		if s.planned != nil && !s.planned.Bare && len(s.pieces()) > 0 && len(next.sections[i].pieces()) == 0 {
			return false
		}
	}
	for _, p := range w.doc.pieces {
		if w.theirs[p.raw] && !strings.Contains(next.text, p.raw) {
			return false
		}
	}
	return !slices.ContainsFunc(w.demands(), func(d demand) bool { return d.isMet(w.doc) && !d.isMet(next) })
}

// failures returns the results that do not pass, of the rules that ask for more than a length and headings.
func (w *Writer) failures(ctx context.Context, d *document) ([]rules.Result, error) {
	if d.failures == nil {
		results, err := w.Try(ctx, d.text, func(rule *rules.Rule) bool { return !rule.Demands.Complete })
		if err != nil {
			return nil, err
		}
		d.failures = append([]rules.Result{}, slices.DeleteFunc(results, func(r rules.Result) bool { return !r.Blocks() && r.Status != rules.Incomplete })...)
	}
	return d.failures, nil
}

// findingsOf returns nil only if the rule is not among the results.
func findingsOf(results []rules.Result, rule string) (findings []api.Finding) {
	for _, r := range results {
		if r.Rule == rule {
			findings = append(append([]api.Finding{}, findings...), r.Findings...)
		}
	}
	return findings
}

// each calls do on every piece that is not a person's, as the edits so far have left it.
func (w *Writer) each(do func(piece) error) error {
	for _, old := range w.doc.pieces {
		if w.theirs[old.raw] {
			continue
		}
		if p, ok := w.doc.find(old.raw); ok {
			if err := do(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// label matches what opens a sentence as a label, such as "**Cost:** " or "A: ". A rewritten sentence keeps it.
var label = wording.Pattern(`^\*\*[^*\n]{1,60}?(?:[:：]\*\*|\*\* ?[:：\-–—]) *|^(?:A|Answer|答)[:：] *`)

// rewrite puts new text in a piece's place.
func (w *Writer) rewrite(ctx context.Context, kind string, p piece, text string) (bool, error) {
	if !isBalanced(p.raw) || text == "" {
		return false, nil
	}
	if own := label().FindString(p.raw); own != "" && label().FindString(text) == "" {
		bare := strings.TrimSpace(strings.ReplaceAll(own, "**", ""))
		text = own + strings.TrimSpace(strings.TrimPrefix(text, bare))
	}
	return w.apply(ctx, w.doc.replace(p.Start, p.End, text), journal.Repair{Kind: kind, Before: p.Text, After: text})
}

// drop removes a piece. It leaves a line of HTML, since other lines may close its tags.
func (w *Writer) drop(ctx context.Context, kind string, p piece) error {
	if !isBalanced(p.raw) || p.Kind == facts.Markup {
		return nil
	}
	_, err := w.apply(ctx, w.doc.remove(p), journal.Repair{Kind: kind, Before: p.Text})
	return err
}
