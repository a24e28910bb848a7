package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// These count tokens.
const (
	// longestPart is the most that a small model reads accurately in one call.
	longestPart = 1200
	// usualQuotation is the size of a sentence, and leastRoom is the least that is worth writing from.
	usualQuotation, leastRoom = 35, 150
)

// withoutNotes returns the opening without its notes.
func (w *Writer) withoutNotes() prompt.Opening {
	return prompt.Opening{System: w.System, Chinese: w.opening.Chinese}
}

// roomForNotes returns how many tokens of notes leave the window enough for the task and the document.
func (w *Writer) roomForNotes() int {
	document := min(tokensFor(max(w.targetWords(), usualSection)), w.Window/2)
	return w.Window - w.withoutNotes().Tokens() - prompt.Tokens(w.Brief.Within+w.Brief.Task) - document
}

// fits reports whether the current notes leave room for the task and the document.
func (w *Writer) fits() bool {
	return len(w.opening.Notes) == 0 || w.opening.Tokens()-w.withoutNotes().Tokens() <= w.roomForNotes()
}

// fitNotes shortens references that do not fit: the model reads them a part at a time and quotes what the task needs.
// A section that links to sources gets only those sources, shortened in the same way.
func (w *Writer) fitNotes(ctx context.Context) (err error) {
	if w.fits() {
		return nil
	}
	sections, isAllLinked := map[string][]grounding.File{}, len(w.bodyHeadings()) > 0
	for _, h := range w.bodyHeadings() {
		passages := w.linked(h)
		if isAllLinked = isAllLinked && passages != nil; passages != nil {
			if sections[h.Title], err = w.selectNotes(ctx, passages, []string{h.Title}); err != nil {
				return err
			}
		}
	}
	var notes []grounding.File
	if !isAllLinked {
		notes, err = w.selectNotes(ctx, w.sources.Passages, w.titles())
	}
	w.opening.Notes, w.sectionNotes, w.bySections = notes, sections, w.bySections || len(sections) > 0
	return err
}

func tokensOf(passages ...*grounding.Passage) (tokens int) {
	for _, p := range passages {
		tokens += prompt.Tokens(p.Source) + 1
	}
	return tokens
}

// selectNotes returns, as notes, the passages that the model picks for some sections. Each round keeps at most half, until they fit.
func (w *Writer) selectNotes(ctx context.Context, passages []*grounding.Passage, titles []string) ([]grounding.File, error) {
	room, seen := w.roomForNotes()*4/5, map[string]bool{} // The rest is for the rules, and for the headings above the quotations.
	if room < leastRoom {
		return nil, TooLong(w.Stage, w.opening.Tokens()+prompt.Tokens(w.Brief.Task), w.Window)
	}
	passages = slices.DeleteFunc(slices.Clone(passages), func(p *grounding.Passage) bool {
		defer func() { seen[p.Text] = true }()
		return seen[p.Text]
	})
	all, silent, count := len(passages), 0, 0
	for round := 1; tokensOf(passages...) > room; round++ {
		parts := partsOf(passages, min(longestPart, room))
		passages = nil
		for i, part := range parts {
			purpose := fmt.Sprintf("read %s, part %d of %d", part[0].Path, i+1, len(parts))
			if round > 1 {
				purpose = fmt.Sprintf("choose among the quotations, part %d of %d", i+1, len(parts))
			}
			picked, err := w.quotePart(ctx, purpose, part, titles, room/len(parts))
			if err != nil && round == 1 {
				return nil, fmt.Errorf("%d of the references' %d parts were read (%d%%), and the rest are unread: %w",
					i, len(parts), 100*i/len(parts), err)
			} else if err != nil {
				return nil, err
			}
			if passages = append(passages, picked...); round == 1 && picked == nil {
				silent++
			}
		}
		count = max(count, len(parts))
	}
	if count > 0 && passages == nil {
		return nil, errors.New("the references do not fit the model's context, and it quoted nothing from any part of them; " +
			"raise model.context, or use another model")
	} else if count > 0 {
		w.remarks = append(w.remarks, fmt.Sprintf("the references do not fit the model's context, "+
			"so it read them in %d parts, and wrote from %d of their %d sentences", count, len(passages), all))
	}
	if silent > 0 {
		w.remarks = append(w.remarks, fmt.Sprintf("it quoted nothing from %d of those parts", silent))
	}
	return claim.Excerpt(withHeadings(passages, w.roomForNotes()/10)), nil
}

// partsOf divides passages into parts of about equal size, none larger than most tokens.
func partsOf(passages []*grounding.Passage, most int) (parts [][]*grounding.Passage) {
	total := tokensOf(passages...)
	size, used := total/(total/most+1)+usualQuotation, 0
	for i, p := range passages {
		own := tokensOf(p)
		if i == 0 || used+own > min(size, most) {
			parts, used = append(parts, nil), 0
		}
		parts[len(parts)-1], used = append(parts[len(parts)-1], p), used+own
	}
	return parts
}

// withHeadings adds the heading above each passage, until the budget of tokens is spent.
func withHeadings(passages []*grounding.Passage, tokens int) []*grounding.Passage {
	var last *grounding.Passage
	for _, p := range passages {
		if h := p.Heading(); h != nil && h != last && tokens > 0 {
			passages, last, tokens = append(passages, h), h, tokens-prompt.Tokens(h.Source)
		}
	}
	return passages
}

func (w *Writer) readRequest(part []*grounding.Passage, titles []string, most int) chat.Request {
	opening := w.opening
	opening.Notes = claim.Excerpt(append(withHeadings(slices.Clip(part[:1]), 1), part...))
	messages := opening.With(w.instruction("quote", question{Titles: titles, Aim: most}))
	return chat.Request{Messages: messages, MaxTokens: 2 * most * usualQuotation, Exact: true, Stop: prompt.Loops}
}

// quotePart returns the passages that the model quotes from a part: about the given number of tokens, and never more than half of the part.
// The choice is cached, so that a later run does not read the part again.
func (w *Writer) quotePart(ctx context.Context, purpose string, part []*grounding.Passage,
	titles []string, tokens int) (picked []*grounding.Passage, _ error) {
	const least, most, tries = 2, 6, 2
	request := w.readRequest(part, titles, min(max(tokens/usualQuotation, least), most))
	key := rules.Digest([]byte(prompt.JSON(request.Messages)))
	indexes, err := chat.Remember(w, key, func() (indexes []int, _ error) {
		for ; indexes == nil && request.Variation < tries; request.Variation++ {
			reply, err := w.Models[w.model].Ask(ctx, purpose, request)
			if err != nil {
				return nil, err
			}
			indexes = quotedIn(prompt.Unwrap(reply.Text, "markdown"), part)
		}
		return indexes, nil
	})
	if err != nil {
		return nil, err
	}
	room := tokensOf(part...) / 2
	for _, i := range indexes {
		if own := tokensOf(part[i]); own <= room {
			picked, room = append(picked, part[i]), room-own
		}
	}
	slices.SortFunc(picked, func(a, b *grounding.Passage) int { return a.Order - b.Order })
	return picked, nil
}

// quotedIn returns the index of each passage that a reply quotes.
// A sentence of the reply quotes a passage if that passage contains most of its words.
func quotedIn(reply string, part []*grounding.Passage) (indexes []int) {
	const least = 0.7
	quotations, _ := facts.Passages("reply.log", reply) // A reply is far within the parser's limits.
	terms := make([]map[string]bool, len(part))
	for i, p := range part {
		terms[i] = wording.Terms(p.Text)
	}
	for _, q := range quotations {
		own, best, most := wording.Terms(strings.TrimLeft(q.Text, "0123456789.)-* ")), -1, 0.0
		for i := range part {
			shared := wording.Shared(own, terms[i])
			if fit := shared + wording.Shared(terms[i], own); shared >= least && len(own) > 1 && fit > most && part[i].Kind != facts.Heading {
				best, most = i, fit
			}
		}
		if best >= 0 && !slices.Contains(indexes, best) {
			indexes = append(indexes, best)
		}
	}
	return indexes
}
