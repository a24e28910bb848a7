package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// drawnOverlap is the share of a sentence's words that the sources must have for it to be about them.
const drawnOverlap = 0.4

// isDrawn reports whether the document is written from the references at all. If it is not,
// they are a guide or a background, and what they lack is no reason to change it.
func (w *Writer) isDrawn() bool {
	claims, drawn := 0, 0
	for _, p := range w.doc.pieces {
		if v := w.glance(p); v.Kind != claim.NoClaim {
			claims++
			if len(v.Evidence) > 0 && (v.Overlap >= drawnOverlap || w.isTranslated()) {
				drawn++
			}
		}
	}
	return drawn > 0 && 4*drawn >= claims
}

// isTranslated reports that the document and its notes are in different scripts, so that their words cannot be compared.
func (w *Writer) isTranslated() bool {
	return w.checker.Sources.Chinese != w.doc.chinese
}

// check judges a piece, once. With no answer from the judge it stays unchecked, and is shown to a person.
func (w *Writer) check(ctx context.Context, p piece) (claim.Verdict, error) {
	if _, ok := w.verdicts[p.raw]; ok || w.Grounding == "" {
		return w.verdict(p), nil
	}
	if v := w.glance(p); v.Kind == claim.NoClaim {
		return v, nil
	}
	v, err := w.checker.Check(ctx, fmt.Sprintf("check %.30q", p.Text), p.Piece, p.raw)
	if errors.Is(err, claim.ErrNoAnswer) || errors.Is(err, chat.ErrTooLong) {
		v = w.glance(p)
		if !v.Doubted() {
			v.Kind, v.Reason = claim.Unverifiable, "it could not be checked: "+err.Error()
		}
		err = nil
	}
	if err == nil {
		w.verdicts[p.raw] = v
	}
	return v, err
}

// verify checks each sentence, and then repairs those that are clearly false.
func (w *Writer) verify(ctx context.Context) error {
	if w.Grounding == "" || !w.sourced() {
		return nil
	}
	drawn := w.isDrawn()
	err := w.each(func(p piece) error {
		if !drawn && !w.hasSource(w.glance(p)) {
			return nil
		}
		_, err := w.check(ctx, p)
		return err
	})
	if err != nil {
		return err
	}
	trusted := w.trustsJudge()
	return w.each(func(p piece) error {
		if v, checked := w.verdicts[p.raw]; checked && v.False && (trusted || !v.Refuted) {
			return w.correct(ctx, p, v)
		}
		return nil
	})
}

// trustsJudge reports false of a judge that says no to most of the sentences which keep close to their sources. Its no is then only a doubt.
func (w *Writer) trustsJudge() bool {
	const closeOverlap, enough = 0.7, 3
	near, refuted := 0, 0
	for _, p := range w.doc.pieces {
		if v, checked := w.verdicts[p.raw]; checked && v.Overlap >= closeOverlap {
			near++
			if v.Refuted {
				refuted++
			}
		}
	}
	return refuted < enough || 3*refuted <= near
}

func (w *Writer) hasSource(v claim.Verdict) bool {
	return len(v.Evidence) > 0 && (v.Overlap >= drawnOverlap || v.Figured || v.Kind == claim.Contradicted || w.isTranslated())
}

// correct has a false sentence written again from its source lines, then quotes them, and then drops it.
func (w *Writer) correct(ctx context.Context, p piece, v claim.Verdict) error {
	const mostLines = 2
	evidence := slices.DeleteFunc(slices.Clone(v.Evidence[:min(len(v.Evidence), mostLines)]), func(source *claim.Passage) bool { return w.withheld[source] })
	if len(evidence) > 0 && (w.hasSource(v) || p.Kind == facts.Code) {
		for model := 0; model < w.Models && p.Kind == facts.Sentence; model++ {
			text, err := w.askCorrection(ctx, model, p, v, evidence)
			if err != nil {
				return err
			}
			if done, err := w.rewrite(ctx, rewritten, p, text); done || err != nil {
				return err
			}
		}
		if source := evidence[0]; source.Kind == p.Kind && !w.isBarred(source) && !w.isToldElsewhere(source, p) {
			if done, err := w.rewrite(ctx, quoted, p, w.quotation(source)); done || err != nil {
				return err
			}
		}
	}
	// On the judge's word alone, a sentence whose figures are its source's stays and is flagged, since to drop it would lose them.
	if v.Refuted && v.Figured || claim.IsCourtesy(p.Text) && len(claim.NewPassage(p.Text).Figures()) == 0 {
		return nil
	}
	return w.drop(ctx, dropped, p)
}

// askCorrection returns a sentence to stand in place of a false one, or "". The model sees the old one only
// if a particular of it is at fault, since otherwise it says it back. A correction may not grow, or keep that particular.
func (w *Writer) askCorrection(ctx context.Context, model int, p piece, v claim.Verdict, evidence []*claim.Passage) (string, error) {
	name, q := "correct", question{Text: p.Text, Source: textOf(evidence)}
	if v.Disputed == "" {
		name, q = "tell", question{Source: evidence[0].Raw}
	}
	words := max(api.CountWords(p.Text), api.CountWords(evidence[0].Text))
	text, err := w.askLine(ctx, fmt.Sprintf("correct %.30q", p.Text), model, name, q, words)
	keeps := v.Disputed != "" && strings.Count(text, v.Disputed) >= strings.Count(p.Text, v.Disputed) && !strings.Contains(evidence[0].Text, v.Disputed)
	if err != nil || keeps || 2*api.CountWords(text) > 3*words+6 {
		return "", err
	}
	return w.vouched(ctx, text, p)
}

func textOf(passages []*claim.Passage) string {
	var texts []string
	for _, note := range claim.Excerpt(passages) {
		texts = append(texts, note.Text)
	}
	return strings.Join(texts, "\n")
}

// vouched returns a model's new text if the sources support each sentence of it, and the document lacks it; else "". It is to stand in place of old.
func (w *Writer) vouched(ctx context.Context, text string, old piece) (string, error) {
	const repeated = 0.9
	pieces := w.parse(text).pieces
	for _, p := range pieces {
		terms := wording.Terms(p.Text)
		isRepeat := slices.ContainsFunc(w.doc.pieces, func(other piece) bool {
			return other.raw != old.raw && other.Text != "" && wording.Shared(terms, wording.Terms(other.Text)) >= repeated
		})
		if isRepeat || strings.HasSuffix(old.Text, p.Text) || w.blanksOf(p) != nil || containsAny(p.Text, w.banned) || w.hasSecret(p.Text) {
			return "", nil
		}
		v, err := w.check(ctx, p)
		if err != nil || w.sourced() && v.Doubted() || len(v.Evidence) > 0 && w.withheld[v.Evidence[0]] {
			return "", err
		}
	}
	return text, nil
}

// isToldElsewhere reports whether the rest of the document says what a passage does.
func (w *Writer) isToldElsewhere(source *claim.Passage, except piece) bool {
	var others []*claim.Passage
	for _, p := range w.doc.pieces {
		if p.Start != except.Start {
			others = append(others, claim.NewPassage(p.Text))
		}
	}
	return isTold(source, others)
}

// quotation is a passage as a sentence of the document, or "" if it cannot be one. A link of the source would break in another folder, so it becomes its text.
func (w *Writer) quotation(p *claim.Passage) string {
	if p.Kind != facts.Sentence {
		return p.Raw
	}
	text := p.Text
	if !strings.ContainsAny(p.Raw, "[<") && isBalanced(p.Raw) {
		text = strings.Join(strings.Fields(p.Raw), " ")
	}
	if label := strings.TrimSuffix(p.Text, p.Said()); wording.IsChinese(label) && p.StandsAlone() {
		text = strings.TrimPrefix(text, label)
	}
	if first, size := utf8.DecodeRuneInString(text); len(wording.Code(strings.Fields(text)[0])) == 0 {
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	switch {
	case w.isTranslated(), containsAny(text, w.banned), !isPlainParagraph(text), strings.Contains(text, "<") && !strings.Contains(text, "`"):
		return ""
	case claim.IsEnded(text), claim.IsLeadIn(text):
		return text
	case wording.IsChinese(text):
		return text + "。"
	}
	return text + "."
}
