package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// bodyHeadings lists the outline's headings that get text.
func (w *Writer) bodyHeadings() []workflow.Heading {
	return slices.DeleteFunc(slices.Clone(w.outline.Headings), func(h workflow.Heading) bool { return h.Bare })
}

func (w *Writer) titles() (titles []string) {
	for _, h := range w.bodyHeadings() {
		titles = append(titles, h.Title)
	}
	return titles
}

// composeSections lays out the outline, and asks the model to write under each heading, in one conversation.
func (w *Writer) composeSections(ctx context.Context, broken []string) (string, error) {
	parts := []string{strings.TrimSpace(w.outline.FrontMatter)}
	var turns []chat.Message
	for _, h := range w.outline.Headings {
		body := ""
		if !h.Bare {
			var err error
			if body, turns, err = w.composeSection(ctx, h, turns, broken); err != nil {
				return "", err
			}
		}
		parts = append(parts, h.Markdown, body)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n", nil
}

// composeSection returns a section's text, and the conversation with this turn added. A conversation that no longer fits starts afresh.
func (w *Writer) composeSection(ctx context.Context, h workflow.Heading, turns []chat.Message,
	broken []string) (string, []chat.Message, error) {
	request := chat.Request{
		Messages: w.sectionTurn(turns, h, broken), MaxTokens: tokensFor(2 * max(w.shareOf(h), usualSection)), Variation: w.round,
	}
	request.Stop = func(text string) bool {
		const longestToken = 16
		lines := text[:strings.LastIndexByte(text, '\n')+1]
		if len(text)-len(lines) > longestToken { // The complete lines were checked on an earlier call.
			return prompt.Loops(text)
		}
		_, strayed := w.sectionIn(lines, h)
		return strayed || prompt.Loops(text)
	}
	reply, err := w.Models[w.model].Ask(ctx, "write "+h.Title, request)
	switch tooLong := errors.Is(err, chat.ErrTooLong); {
	case tooLong && turns != nil:
		return w.composeSection(ctx, h, nil, broken)
	case tooLong:
		return "", nil, fmt.Errorf("%w: a call for section %q needs about %d tokens; raise model.context, or shorten the task",
			err, h.Title, prompt.Estimate(request))
	}
	body, strayed := w.sectionIn(prompt.Unwrap(reply.Text, "markdown"), h)
	if reply.Cut && !strayed {
		body = body[:max(0, strings.LastIndex(body, "\n\n"))] // Its last paragraph is unfinished.
	}
	if len(w.sectionNotes) > 0 {
		return body, nil, err
	}
	return body, append(request.Messages, chat.Message{Role: "assistant", Content: prompt.Inert(h.Markdown + "\n\n" + body)}), err
}

// sectionIn extracts one section from a reply: the text after any opening heading and before the title of another section.
// Strayed says that the reply went on to such a title.
func (w *Writer) sectionIn(reply string, h workflow.Heading) (body string, strayed bool) {
	blocks, _ := facts.Blocks("\n" + reply) // The line break keeps a leading rule from being front matter.
	lines, from := strings.SplitAfter("\n"+reply, "\n"), 0
	for i, block := range blocks {
		line, _, _ := strings.Cut(block.Source, "\n")
		title := strings.Trim(line, "#*:： \t")
		isNamed := func(other workflow.Heading) bool { return strings.EqualFold(other.Title, title) }
		isOpening := strings.TrimSpace(strings.Join(lines[from:block.Line-1], "")) == ""
		level := len(line) - len(strings.TrimLeft(line, "#"))
		switch {
		case isNamed(h) && (isOpening || i == 1), isOpening && block.Kind == facts.HeadingBlock && 0 < level && level <= h.Level:
			from = block.Line
		case !isOpening && slices.ContainsFunc(w.outline.Headings, isNamed):
			return strings.TrimSpace(strings.Join(lines[from:block.Line-1], "")), true
		}
	}
	return strings.TrimSpace(strings.Join(lines[from:], "")), false
}

func (w *Writer) sectionTurn(turns []chat.Message, h workflow.Heading, broken []string) []chat.Message {
	const mostTopics = 8
	q := question{Broken: broken, Heading: h, Aim: w.shareOf(h), Titles: w.titles()}
	for _, p := range w.linked(h) {
		if p.Kind == facts.Heading && !slices.Contains(q.Topics, p.Text) && len(q.Topics) < mostTopics {
			q.Topics = append(q.Topics, p.Text)
		}
	}
	if turns != nil {
		return append(slices.Clip(turns), chat.Message{Role: "user", Content: w.instruction("section", q)})
	}
	opening := w.opening
	if notes, ok := w.sectionNotes[h.Title]; ok {
		opening.Notes, q.Topics = notes, nil
	}
	return opening.With(w.instruction("first", q))
}

// shareOf returns a section's share of the target length, in words. A section with longer linked sources gets more.
func (w *Writer) shareOf(h workflow.Heading) int {
	size := func(h workflow.Heading) (words int) {
		for _, p := range w.linked(h) {
			words += api.CountWords(p.Text)
		}
		return min(max(words, usualSection), 3*usualSection)
	}
	total := 0
	for _, other := range w.bodyHeadings() {
		total += size(other)
	}
	return (w.targetWords()*size(h)/total + 9) / 10 * 10
}
