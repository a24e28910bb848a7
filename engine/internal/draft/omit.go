package draft

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// confidential matches a note that marks itself as not for the reader. The engine never adds or quotes one.
var confidential = wording.Pattern(`(?i)\b(?:confidential|internal(?: only| note)|off the record|to ourselves|between us|not for (?:publi|release|circul)\w*|do(?: not|n't) (?:share|publish|tell))|不对外|不要外传|保密|内部(?:意见|掌握|备注)`)

// omit takes out what the task says to leave out. A small model can point to those notes, though it does not keep them out of a draft.
func (w *Writer) omit(ctx context.Context) error {
	if !w.isDrawn() {
		return nil
	}
	for _, o := range w.task.omissions {
		passages, err := w.findWithheld(ctx, o)
		if err != nil {
			return err
		}
		if err := w.each(func(p piece) error { return w.withhold(ctx, p, o, passages) }); err != nil {
			return err
		}
	}
	return w.avoidNames(ctx)
}

func (w *Writer) askAboutNotes(ctx context.Context, purpose, name, demand string, tokens int) (string, error) {
	opening := w.checker.Opening
	if opening.Notes == nil {
		opening.Notes = claim.Excerpt(w.material)
	}
	reply, err := w.send(ctx, purpose, 0, chat.Request{Messages: opening.With(w.instruction(name, question{Demand: demand})), MaxTokens: tokens, Exact: true, Stop: prompt.Loops})
	return prompt.Unwrap(reply.Text, "text"), err
}

var (
	money      = wording.Pattern(`(?i)\b(?:costs?|prices?|pricing|fees?|budget|salar|amounts?|money|financ|figures)|金额|费用|价|预算|成本|钱`)
	clauseMark = wording.Pattern(`[,;] |[，；]`)
	// filler is in the object of many prohibitions, and names no subject.
	filler = sync.OnceValue(func() map[string]bool {
		return wording.Terms("only need anything everything detail information thing other")
	})
)

// findWithheld returns the passages that a prohibition covers: those that mark themselves, and those that the model quotes,
// if their words or the judge bear it out. One that is only quoted or only worded alike is never added, but may stay in the draft.
func (w *Writer) findWithheld(ctx context.Context, o prohibition) (passages []*claim.Passage, err error) {
	const mostTokens = 80
	reply, err := w.askAboutNotes(ctx, "find what to leave out", "withheld", o.clause, mostTokens)
	if err != nil {
		return nil, err
	}
	subject := wording.Terms(o.object)
	maps.DeleteFunc(subject, func(term string, _ bool) bool { return filler()[term] })
	quotations, located := w.quotedIn(reply), false
	for _, p := range w.material {
		isQuoted := slices.Contains(quotations, p)
		shared := wording.Shared(subject, p.Words)
		isPriced := money().MatchString(o.object) && p.HasMoney()
		isAlike := shared > 0 || isPriced
		w.suspect[p] = w.suspect[p] || isQuoted || shared >= 0.5
		covered := isQuoted && isAlike || shared == 1 || shared > 0.5 && isPriced || confidential().MatchString(p.Text)
		if (isQuoted || shared > 0.5) && !covered && !w.isUntold(p) {
			odds, err := w.askOdds(ctx, "weigh "+p.Place(), "leaks", question{Text: p.Text, Demand: o.object})
			if err != nil {
				return nil, err
			}
			covered = odds > 0
		}
		if figures := figuresOn(p, subject, o); covered && figures != nil {
			w.secrets, w.suspect[p] = append(w.secrets, figures...), true
		} else if covered && p.Kind != facts.Heading {
			passages, w.withheld[p] = append(passages, p), true
			w.secrets = append(w.secrets, p.Figures()...)
		}
		located = located || covered
	}
	if !located && !slices.Contains(w.unlocated, o.clause) {
		w.unlocated = append(w.unlocated, o.clause)
	}
	return passages, nil
}

// quotedIn returns the passages that a reply quotes. A model that copies out much of the notes has not understood, and quotes none.
func (w *Writer) quotedIn(reply string) (passages []*claim.Passage) {
	const enough, few = 0.7, 3
	for line := range strings.FieldsFuncSeq(reply, func(r rune) bool { return strings.ContainsRune("\n“”", r) }) {
		quotation := claim.NewPassage(line).Words
		for _, p := range w.material {
			if (wording.Shared(p.Words, quotation) >= enough || len(quotation) > 1 && wording.Shared(quotation, p.Words) >= enough) && !slices.Contains(passages, p) {
				passages = append(passages, p)
			}
		}
	}
	if len(passages) > max(few, len(w.material)/3) {
		return nil
	}
	return passages
}

// figuresOn returns the figures of the clauses of a passage that are on a subject, if it has other clauses, which may then be told.
func figuresOn(p *claim.Passage, subject map[string]bool, o prohibition) (figures []string) {
	others := 0
	for _, text := range clauseMark().Split(p.Text, -1) {
		if clause := claim.NewPassage(text); wording.Shared(subject, clause.Words) > 0 || money().MatchString(o.object) && clause.HasMoney() {
			figures = append(figures, clause.Figures()...)
		} else {
			others++
		}
	}
	if others < 2 || confidential().MatchString(p.Text) {
		return nil
	}
	return figures
}

func (w *Writer) isUntold(p *claim.Passage) bool { return !isTold(p, w.doc.paragraphs()) }

// leaks reports whether a text tells one of the passages: by a figure, a name or a few words that no other note has, or by being most like it.
func (w *Writer) leaks(text string, passages []*claim.Passage) bool {
	own, enough := claim.NewPassage(text), 2
	if wording.IsChinese(text) {
		enough = 3
	}
	isTelling := func(term string) bool {
		with := w.checker.Sources.With(term)
		return len(with) > 0 && !slices.ContainsFunc(with, func(p *claim.Passage) bool { return !slices.Contains(passages, p) }) && !wording.Terms(w.task.wanted)[term]
	}
	telling := 0
	for term := range own.Words {
		if isTelling(term) {
			telling++
		}
	}
	for _, word := range api.Words(text) {
		if terms := slices.Collect(maps.Keys(wording.Terms(word))); word != strings.ToLower(word) && w.isInNotes(" "+word) && slices.ContainsFunc(terms, isTelling) {
			telling++
		}
	}
	nearest := w.checker.Sources.Nearest(text, 1)
	isLike := len(nearest) > 0 && slices.Contains(passages, nearest[0]) && wording.Shared(own.Words, nearest[0].Words)*float64(len(own.Words)) > float64(enough)
	return telling >= enough || isLike || w.hasSecret(text)
}

// hasSecret reports whether a text has a figure that the task leaves out, and that no other note has.
func (w *Writer) hasSecret(text string) bool {
	return slices.ContainsFunc(w.secrets, func(figure string) bool {
		return wording.Invention(figure, text) == "" && !slices.ContainsFunc(w.material, func(other *claim.Passage) bool {
			return !w.isBarred(other) && wording.Invention(figure, other.Text) == ""
		})
	})
}

// withhold drops a sentence that is about a forbidden subject. One that says more besides is first asked for without it.
func (w *Writer) withhold(ctx context.Context, p piece, o prohibition, passages []*claim.Passage) error {
	if !w.leaks(p.Text, passages) {
		return nil
	}
	if slices.ContainsFunc(w.glance(p).Evidence, func(source *claim.Passage) bool { return !w.withheld[source] }) && clauseMark().MatchString(p.Text) {
		text, err := w.askLine(ctx, "leave out "+o.object, 0, "without", question{Text: p.raw, Demand: o.object}, api.CountWords(p.Text))
		if err != nil {
			return err
		}
		if !w.leaks(text, passages) && wording.Invention(text, p.raw) == "" {
			if done, err := w.rewrite(ctx, withheld, p, text); done || err != nil {
				return err
			}
		}
	}
	return w.drop(ctx, withheld, p)
}

// isBarred reports a passage that the engine must not bring into the document.
func (w *Writer) isBarred(p *claim.Passage) bool {
	return w.withheld[p] || w.suspect[p] || confidential().MatchString(p.Text) || slices.ContainsFunc(p.Under, func(h api.Heading) bool { return h.Level > 1 && confidential().MatchString(h.Text) })
}
