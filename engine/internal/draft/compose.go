package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
)

const (
	// longestCall is in words. A small model stops near it, whatever it is asked for.
	longestCall = 450
	// usualSection is in words, for a gate that sets no length.
	usualSection = 150
	// triesEach is how often one model is asked for a text that it has failed to give.
	triesEach = 2
)

// written lists the outline's headings that get text.
func (w *Writer) written() []workflow.Heading {
	return slices.DeleteFunc(slices.Clone(w.Outline.Headings), func(h workflow.Heading) bool { return h.Bare })
}

// sourceWords counts those of the references that hold facts.
func (w *Writer) sourceWords() (words int) {
	for _, p := range w.checker.Sources.Passages {
		words += api.CountWords(p.Text)
	}
	return words
}

// aim is the length to ask for, or 0 to leave it to the task. It is low in the range, and lower with few notes, since a model that is asked for more invents it.
func (w *Writer) aim() int {
	const mostAbove = 80 // This counts words.
	least, most := w.Demands.MinWords, w.Demands.MaxWords
	aim := least + least/5
	switch {
	case least == 0:
		aim = min(most*3/4, max(w.sourceWords(), usualSection))
	case most > 0:
		aim = min(least+(most-least)*3/10, max(aim, min(w.sourceWords()*5/4, least+mostAbove)))
	}
	if w.doc.words < least && w.round > 0 {
		aim += aim * min(w.round, 3) / 4
	}
	if most > 0 {
		aim = min(aim, most)
	}
	if aim >= 50 && aim/10*10 >= least {
		return aim / 10 * 10
	}
	return aim
}

// tokensFor is generous: a Chinese character can be two tokens, and code and markup are no words.
func tokensFor(words int) int { return 2*words + 400 }

// fits reports whether the notes leave room in the window for the document.
func (w *Writer) fits() bool {
	return w.opening.Tokens()+prompt.Tokens(w.Task)+min(tokensFor(max(w.aim(), usualSection)), w.Window/2) <= w.Window
}

// Whole returns the prompt for the whole document. Broken says what an earlier draft got wrong.
func (w *Writer) Whole(broken []string) []chat.Message {
	return w.opening.With(w.instruction("whole", question{Rules: w.statedRules(), Broken: broken, Aim: w.aim(), Headings: w.Outline.Headings}))
}

// More returns the prompt for a further part of a document that lacks so many words.
func (w *Writer) More(lacking int) []chat.Message {
	return w.opening.With(w.instruction("more", question{Aim: max(lacking, 20)}))
}

// FirstRequest returns what [Writer.Compose] sends first.
func (w *Writer) FirstRequest() chat.Request {
	if w.isOneCall() {
		return chat.Request{Messages: w.Whole(nil)}
	}
	return chat.Request{Messages: w.sectionTurn(nil, w.written()[0], nil)}
}

func (w *Writer) isOneCall() bool {
	longest := longestCall
	if w.opening.Chinese {
		longest += longestCall / 3 // Each character counts as a word.
	}
	return w.aim() <= longest && w.fits()
}

// Compose drafts the document under the outline's headings: in one call if it is short, and then a turn for each section that is still empty.
func (w *Writer) Compose(ctx context.Context, broken []string) error {
	l := newLayout(w.Outline)
	var turns []chat.Message
	if w.isOneCall() {
		most := max(w.Demands.MaxWords, 2*longestCall)
		reply, err := w.draw(ctx, "write "+w.Path, 0, chat.Request{Messages: w.Whole(broken), MaxTokens: tokensFor(most)}, nil)
		if err != nil && !errors.Is(err, chat.ErrTooLong) {
			return err
		}
		if l.addWhole(replyBlocks(reply)) {
			turns = append(w.Whole(broken), chat.Message{Role: "assistant", Content: prompt.Inert(reply.Text)})
		}
	}
	for i, h := range w.Outline.Headings {
		if h.Bare || l.has(i) || w.Proposed && l.filled() > 0 && w.isOneCall() {
			continue
		}
		var err error
		turns, err = w.composeSection(ctx, l, i, turns, broken)
		if err != nil {
			return err
		}
	}
	w.Load(l.markdown(w.Proposed), nil)
	return nil
}

// composeSection asks for one section, and returns the conversation with that turn added. One that no longer fits starts again, on fewer notes if it must.
func (w *Writer) composeSection(ctx context.Context, l *layout, i int, turns []chat.Message, broken []string) ([]chat.Message, error) {
	h := w.Outline.Headings[i]
	for try := 0; try < triesEach*w.Models; try++ {
		request := chat.Request{Messages: w.sectionTurn(turns, h, broken), MaxTokens: tokensFor(2 * max(w.shareOf(h), usualSection)), Variation: try % triesEach}
		reply, err := w.draw(ctx, "write "+h.Title, try/triesEach, request, func(text string) bool { return l.strays(text, i) })
		switch tooLong := errors.Is(err, chat.ErrTooLong); {
		case tooLong && turns != nil:
			turns, try = nil, try-1
		case tooLong && w.checker.Opening.Notes != nil:
			w.Window, try = min(w.Window, w.opening.Tokens()), try-1
			w.chooseMaterial()
		case tooLong:
			return nil, fmt.Errorf("%w: a call for section %q needs about %d tokens; raise model.context, or shorten the task", err, h.Title, prompt.Estimate(request))
		case err != nil:
			return nil, err
		case !l.addSection(replyBlocks(reply), i):
		case w.fits():
			return append(request.Messages, chat.Message{Role: "assistant", Content: prompt.Inert(reply.Text)}), nil
		default:
			return nil, nil
		}
	}
	return turns, nil
}

func (w *Writer) sectionTurn(turns []chat.Message, h workflow.Heading, broken []string) []chat.Message {
	q := question{Rules: w.statedRules(), Broken: broken, Titles: titlesOf(w.written()), Heading: h, Aim: w.shareOf(h)}
	for _, p := range w.linked(h) {
		if len(p.Under) > 0 && !slices.Contains(q.Topics, p.Under[len(p.Under)-1].Text) && len(q.Topics) < 8 {
			q.Topics = append(q.Topics, p.Under[len(p.Under)-1].Text)
		}
	}
	if turns != nil {
		return append(slices.Clip(turns), chat.Message{Role: "user", Content: w.instruction("section", q)})
	}
	opening := w.opening
	if !w.fits() {
		opening.Notes, q.Topics = w.notesFor(h), nil
	}
	return opening.With(w.instruction("first", q))
}

// shareOf is a section's part of the aim. One whose linked sources are longer gets more.
func (w *Writer) shareOf(h workflow.Heading) int {
	size := func(h workflow.Heading) (words int) {
		for _, p := range w.linked(h) {
			words += api.CountWords(p.Text)
		}
		return min(max(words, usualSection), 3*usualSection)
	}
	total := 0
	for _, other := range w.written() {
		total += size(other)
	}
	return (w.aim()*size(h)/total + 9) / 10 * 10
}

// draw asks for a draft, and once more if it comes in the wrong language. It stops a reply that loops, or at which done returns true.
func (w *Writer) draw(ctx context.Context, purpose string, model int, request chat.Request, done func(string) bool) (reply chat.Reply, err error) {
	request.Variation += triesEach * triesEach * w.round
	for try := 1; ; try++ {
		strayed := func(text string) bool {
			return try < triesEach && w.isWrongLanguage(strings.TrimSpace(prompt.Unthink(text)))
		}
		request.Stop = func(text string) bool { return prompt.Loops(text) || strayed(text) || done != nil && done(text) }
		reply, err = w.Send(ctx, purpose, model, request)
		if err != nil || !strayed(reply.Text) {
			return reply, err
		}
		request.Variation += triesEach
	}
}
