package draft

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/gate"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

const (
	// longestCall is the most words to ask for in one call. A small model stops near that length, whatever it is asked for.
	longestCall = 450
	// usualSection is a section's length in words, if the gate sets no length.
	usualSection = 150
)

// FirstRequest returns what [Writer.Write] sends for its first draft.
func (w *Writer) FirstRequest() (chat.Request, error) {
	err := w.prepare()
	switch {
	case err != nil:
		return chat.Request{}, err
	case !w.fits() && w.roomForNotes() > leastRoom:
		return w.readRequest(partsOf(w.sources.Passages, min(longestPart, w.roomForNotes()))[0], w.titles(), 2), nil
	case w.Mode == workflow.Sections && len(w.outline.Headings) == 0:
		return w.outlineRequest(), nil
	case w.isOneCall():
		return chat.Request{Messages: w.documentPrompt(nil)}, nil
	}
	return chat.Request{Messages: w.sectionTurn(nil, w.bodyHeadings()[0], nil)}, nil
}

// targetWords is the length to ask for, or 0 to leave it to the task.
// It is low in the range, and lower with few notes, since a model that is asked for more invents it.
func (w *Writer) targetWords() int {
	const leastAbove, mostAbove = 20, 80 // These count words.
	if w.target > 0 {
		return w.target
	}
	least, most, material := w.Demands.MinWords, w.Demands.MaxWords, 0
	for _, note := range w.Brief.References {
		material += api.CountWords(note.Text)
	}
	aim := least + max(least/5, leastAbove)
	switch {
	case least == 0:
		aim = min(most*3/4, max(material, usualSection))
	case most > 0:
		aim = min(least+(most-least)*2/5, max(aim, min(material*5/4, least+mostAbove)))
	}
	if aim >= 50 && aim/10*10 >= least {
		return aim / 10 * 10
	}
	return aim
}

// adjustTarget asks for less after a draft that was too long, and for more after one that was too short, by up to a half.
func (w *Writer) adjustTarget(draft string) {
	words, aim := api.CountWords(draft), w.targetWords()
	if most := w.Demands.MaxWords; words > 0 && (words < w.Demands.MinWords || most > 0 && words > most) {
		wanted := w.Demands.MinWords * 6 / 5
		if most > 0 {
			wanted = (max(w.Demands.MinWords, most/2) + most) / 2
		}
		w.target = min(max(aim*wanted/words, aim/2), aim*3/2)
	}
}

// tokensFor returns a generous token limit for a word count: a Chinese character can be two tokens, and code and markup are
// not counted as words.
func tokensFor(words int) int { return 2*words + 400 }

// isShort reports whether a model can write this many words in one call.
func (w *Writer) isShort(words int) bool {
	return words <= longestCall || w.opening.Chinese && words <= longestCall*4/3 // Each character counts as a word.
}

func (w *Writer) isOneCall() bool {
	return w.Mode != workflow.Sections || !w.bySections && w.isShort(w.targetWords())
}

// compose drafts the document afresh. Results are the gate's on the last draft, if there was one.
func (w *Writer) compose(ctx context.Context, results []rules.Result) (d document, err error) {
	if err := w.settleOutline(ctx); err != nil {
		return d, err
	}
	if w.isOneCall() {
		d, err = w.askForDocument(ctx, "write "+w.path(), w.documentPrompt(results))
		if w.Mode != workflow.Sections || err != nil && !errors.Is(err, chat.ErrTooLong) {
			return d, err
		}
		if w.bySections = err != nil || !w.followsOutline(d.text); !w.bySections {
			w.addOpening(&d)
			return d, nil
		}
		if strings.TrimSpace(d.text) != "" {
			d.changes = []journal.Repair{{Kind: journal.Redrafted, Rule: gate.OutlineRule}}
		}
	}
	d.text, err = w.composeSections(ctx, w.brokenRules(results))
	if d.cut = false; d.changes == nil {
		d.first = d.text
	}
	return d, err
}

// correct shows the model its last draft with what is wrong with it, if that fits.
func (w *Writer) correct(ctx context.Context, last string, results []rules.Result) (document, error) {
	turns := w.followUp(last, w.instruction("correct", question{Broken: w.brokenRules(results)}))
	if prompt.Estimate(chat.Request{Messages: turns})+prompt.Tokens(last) > w.Window {
		return w.compose(ctx, results)
	}
	return w.askForDocument(ctx, "revise "+w.path(), turns)
}

// followUp returns a conversation in which the model has written a text, and is then given an instruction.
func (w *Writer) followUp(text, instruction string) []chat.Message {
	return append(w.documentPrompt(nil), chat.Message{Role: "assistant", Content: prompt.Inert(text)},
		chat.Message{Role: "user", Content: instruction})
}

// askForDocument asks for the whole file in one call.
func (w *Writer) askForDocument(ctx context.Context, purpose string, messages []chat.Message) (document, error) {
	request := chat.Request{Messages: messages, Variation: w.round, Stop: prompt.Loops}
	room := w.Window - prompt.Estimate(request)
	request.MaxTokens = max(room, w.Window/8)
	if most := w.Demands.MaxWords; most > 0 {
		request.MaxTokens = min(request.MaxTokens, tokensFor(max(most, longestCall)))
	}
	reply, err := chat.Reply{}, chat.ErrTooLong
	if room >= -w.Window/4 { // Near the edge, the server's own count decides.
		reply, err = w.askInFormat(ctx, purpose, request)
	}
	if errors.Is(err, chat.ErrTooLong) {
		err = TooLong(w.Stage, prompt.Estimate(request), w.Window)
	}
	text := prompt.Unwrap(reply.Text, facts.Format(w.path())) + "\n"
	return document{first: text, text: text, cut: reply.Cut}, err
}

// askInFormat asks the server to enforce a JSON document's schema, if it can.
// Patterns are left to the gate: servers support only some, and an enforced pattern makes the model distort a true value to fit.
func (w *Writer) askInFormat(ctx context.Context, purpose string, request chat.Request) (chat.Reply, error) {
	if w.Brief.Schema != nil && facts.Format(w.path()) == "json" && !w.isFormatRefused {
		held := request
		held.Format = bytes.ReplaceAll(w.Brief.Schema, []byte(`"pattern":"`), []byte(`"x-pattern":"`))
		reply, err := w.Models[w.model].Ask(ctx, purpose, held)
		if w.isFormatRefused = errors.Is(err, chat.ErrFormat); !w.isFormatRefused {
			return reply, err
		}
		w.remarks = append(w.remarks, "the schema was only in the prompt, since "+err.Error())
	}
	return w.Models[w.model].Ask(ctx, purpose, request)
}

// countAbsent returns how many of the headings a text lacks, even as lines in bold.
func (w *Writer) countAbsent(text string, headings []workflow.Heading) int {
	doc, err := facts.Parse(w.path(), []byte(text), nil)
	if err != nil {
		return 0
	}
	missing := rules.Divide(doc, rules.MissingSections(doc, workflow.HeadingsOf(headings)))
	return len(slices.DeleteFunc(missing, func(f api.Finding) bool { return f.Replacement != nil }))
}

// followsOutline reports whether a draft contains at least half of the outline's sections. The repair loop can add the rest.
func (w *Writer) followsOutline(text string) bool {
	return 2*w.countAbsent(text, w.bodyHeadings()) <= max(len(w.bodyHeadings()), 2)
}

// addOpening puts the template's front matter and title before a draft that lacks them.
func (w *Writer) addOpening(d *document) {
	frontMatter, body := facts.CutFrontMatter(d.text)
	var added []string
	if frontMatter == "" && w.outline.FrontMatter != "" {
		added = append(added, strings.TrimSpace(w.outline.FrontMatter))
	}
	if title := w.outline.Headings[:1]; title[0].Bare && w.countAbsent(d.text, title) > 0 {
		added = append(added, title[0].Markdown)
	}
	if added != nil {
		d.text = strings.TrimLeft(frontMatter+"\n\n", "\n") + strings.Join(added, "\n\n") + "\n\n" + body + "\n"
		d.changes = append(d.changes, journal.Repair{Kind: journal.Added, Rule: gate.OutlineRule, After: strings.Join(added, "\n\n")})
	}
}
