package repair

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// An addition is the work on a finding that more text would mend.
type addition struct {
	*search
	slot
	// lead is the literal that the new text must start with. plain says that any sentence would help.
	lead  string
	plain bool
}

// add asks the model for missing text, in two ways: by continuing the draft from the end of a sentence, and by requesting just that part.
func (s *search) add(ctx context.Context) {
	f := s.finding
	isLacking := f.isAddition() || f.Shortfall > 0 || f.Wanted != ""
	if !isLacking || !s.isDraft() || len(s.pieces()) == 0 || !facts.IsProse(s.Path) {
		return
	}
	a := &addition{search: s, lead: s.spelled(f.Wanted)}
	if f.Shortfall > 0 && a.lead == "" {
		a.expandThinText(ctx)
	}
	a.chooseBlockSlot(ctx)
	ways := []func(context.Context, int){a.askFor, a.continueDraft, a.continueDraft, a.askFor}
	switch {
	case a.plain: // A model made to continue past its ending may only comment on its work, so the request comes first.
	case isHeading(a.lead), f.Where == api.AtStart:
		ways = []func(context.Context, int){a.continueDraft, a.askFor, a.continueDraft, a.askFor}
	case a.lead == "":
		ways = ways[:1]
	}
	for try, way := range ways {
		way(ctx, try)
	}
}

// probe puts a dummy word into a slot. It reports whether that reduces the finding, and returns the weight of all other findings.
func (a *addition) probe(ctx context.Context, s slot) (helps bool, others int) {
	next := a.attempt(ctx, s.fill("0"))
	if next == nil {
		return false, math.MaxInt
	}
	return next.reduces(a.version, a.finding), next.otherWeight(a.finding)
}

// otherWeight returns the total weight of the findings that do not have the identity of f.
func (v *version) otherWeight(f Finding) (weight int) {
	for _, other := range v.Findings {
		weight += other.Weight()
	}
	return weight - v.weight(f)
}

// expandThinText mends a text that is merely too short, by having the model say more where a paragraph or a step is thin.
func (a *addition) expandThinText(ctx context.Context) {
	const mostSlots, mostProbes = 3, 8
	slots, used := a.sentenceSlots(a.finding), 0
	for _, a.slot = range slots[:min(len(slots), mostProbes)] {
		if helps, others := a.probe(ctx, a.slot); helps && others <= a.otherWeight(a.finding) {
			a.plain = true
			a.continueDraft(ctx, 0)
			if used++; a.model.Continues != Yes || used == mostSlots {
				break
			}
		}
	}
}

// chooseBlockSlot picks the slot for the new text.
// It prefers a slot where a dummy word reduces the finding, and then the first slot where that word leaves the fewest other findings.
func (a *addition) chooseBlockSlot(ctx context.Context) {
	fewest := -1
	for _, s := range a.blockSlots(a.finding) {
		helps, others := a.probe(ctx, s)
		if fewest < 0 || !isHeading(a.lead) && (helps && !a.plain || helps == a.plain && others < fewest) {
			a.slot, a.plain, fewest = s, helps, others
		}
	}
}

func (a *addition) maxTokens() int {
	const least, usual, most = 40, 160, 400
	if a.plain && a.finding.Shortfall > 0 {
		return min(2*a.finding.Shortfall+least, most)
	}
	return usual
}

// continueDraft makes the model, if it can, continue the draft from the slot, with the literal as its first words.
func (a *addition) continueDraft(ctx context.Context, try int) {
	if !a.continues(ctx, a.Prompt) {
		return
	}
	const likely = -6
	purpose, lead, sofar := "continue "+a.Path, a.lead, a.text[:a.at]+a.before
	if isHeading(lead) {
		lead += "\n\n"
	} else if lead == "" { // The model would rather stop here, or say what follows already, so its first word is chosen for it.
		sofar = strings.TrimRight(sofar, " ")
		tokens := slices.DeleteFunc(a.alternatives(ctx, purpose, a.Prompt, sofar, a.text[a.at:], likely), func(token string) bool {
			first := wording.FirstRune(strings.TrimSpace(token))
			return !unicode.IsLetter(first) || unicode.IsLower(first)
		})
		if len(tokens) > try/2 {
			lead = tokens[try/2]
		}
	}
	request := chat.Request{Messages: withReplyStart(a.Prompt, sofar+lead), MaxTokens: a.maxTokens(), Variation: try}
	if a.isInline() {
		request.StopAt = "\n"
	}
	reply := a.ask(ctx, purpose, request)
	a.submitReply(ctx, strings.TrimSpace(lead+prompt.Unmark(reply.Text)), reply.Cut)
}

// askFor asks for only the missing part. It does not show the draft, which a small model would send back.
func (a *addition) askFor(ctx context.Context, try int) {
	words := prompts.In(wording.IsChinese(a.text))
	data := map[string]any{"Faults": faultsOf(words, []Finding{a.finding})}
	switch {
	case isHeading(a.lead):
		data = map[string]any{"Title": strings.TrimLeft(a.lead, "# ")}
	case a.plain && a.finding.Shortfall > 0:
		data = map[string]any{"More": true}
	}
	messages := slices.Clone(a.Prompt)
	messages[len(messages)-1].Content += "\n\n" + words.Render("lacking", data)
	reply := a.ask(ctx, "add to "+a.Path, chat.Request{Messages: messages, MaxTokens: a.maxTokens(), Variation: try})
	text := prompt.Unwrap(reply.Text, "markdown")
	if isHeading(a.lead) {
		if first, rest, _ := strings.Cut(text, "\n"); wording.Shared(wording.Terms(first), wording.Terms(a.lead)) == 1 {
			text = strings.TrimSpace(rest)
		}
		text = a.lead + "\n\n" + text
	}
	a.submitReply(ctx, text, reply.Cut)
}

// submitReply inserts the shortest start of a reply that mends the finding, or else all of the reply that is usable.
func (a *addition) submitReply(ctx context.Context, text string, cut bool) {
	var next *version
	ends, id := a.usableEnds(text, cut), identity(a.finding)
	for i, end := range ends {
		if i+1 < len(ends) && (isHeading(a.lead) || !a.plain && !strings.HasPrefix(text[end:], "\n\n")) {
			continue
		}
		s := a.slot
		if a.finding.Unplaced && a.lead != "" && !a.plain && isTitle(text[:end]) {
			s = slot{0, "", "\n\n"}
		}
		e := s.fill(text[:end])
		e.byModel = true
		if next = a.attempt(ctx, e); next != nil && next.counts[id] < a.counts[id] {
			break
		}
	}
	a.submit(ctx, next)
}

// isTitle reports whether a text is a short line that is not a sentence. Such a line belongs at the top.
func isTitle(text string) bool {
	const longest = 12
	return !strings.Contains(text, "\n") && !wording.IsEnded(text) && api.CountWords(text) <= longest &&
		isBalanced(text) && !strings.HasPrefix(text, "* ")
}

// usableEnds returns the offsets at which a reply may be ended. It stops at a sentence that repeats the document or the task,
// makes up a figure or is cut off, and at a new heading. The literal alone is not enough.
func (a *addition) usableEnds(text string, cut bool) (ends []int) {
	task, sourced := wording.Terms(a.Prompt[len(a.Prompt)-1].Content), wording.Terms(a.References)
	maps.DeleteFunc(task, func(term string, _ bool) bool { return sourced[term] })
	var said []map[string]bool
	for _, p := range a.pieces() {
		said = append(said, wording.Terms(p.Text))
	}
	blocks := skeleton("\n" + text + "\n\n# next")
	if strings.Contains(text, "<!--") || len(blocks) == 0 || blocks[len(blocks)-1] != facts.HeadingBlock {
		return nil
	}
	pieces := piecesOf(a.Path, "\n"+text)
	for i, p := range pieces {
		terms, end := wording.Terms(p.Text), p.End-1
		if !a.isNew(p, said, task) || a.isOutOfPlace(p, i, text[:end]) || cut && i == len(pieces)-1 && !wording.IsEnded(p.Text) {
			break
		}
		if strings.Count(text[:end], `"`) == 1 && strings.HasSuffix(text[:end], `"`) && a.lead == "" {
			// This quotation mark closes one at the start of the draft.
			end--
		}
		said = append(said, terms)
		isWhole := p.Kind != facts.Heading && p.Kind != facts.TableHeader && !wording.IsLeadIn(p.Text) && isBalanced(text[:end])
		if isWhole && (wording.IsEnded(p.Text) || p.Item >= 0 || !a.plain) && api.CountWords(text[:end]) > api.CountWords(a.lead) {
			ends = append(ends, end)
		}
	}
	return ends
}

// isNew reports whether a piece of a reply adds content.
// It may not repeat the document, the task or the rule, invent a figure, or merely pad.
func (a *addition) isNew(p facts.Piece, said []map[string]bool, task map[string]bool) bool {
	const repeated, echoed, longer = 0.7, 0.5, 6
	terms := wording.Terms(p.Text)
	isRepeat := p.Kind == facts.Sentence && len(terms) > 1 && slices.ContainsFunc(said, func(other map[string]bool) bool {
		return wording.Shared(terms, other) >= repeated
	})
	isEcho := a.plain && len(terms) >= longer && wording.Shared(terms, task) >= echoed || a.echoes(p.Text, a.finding)
	isPadding := a.plain && !grounding.IsClaim(p) && !wording.IsQuestion(p.Text)
	return !isRepeat && !isEcho && !isPadding && (a.References == "" || hasDetails(a.known()+a.text, p.Text))
}

// isOutOfPlace reports whether p, the piece at index i of a reply, does not belong in the slot. Sofar is the reply up to the end of p.
func (a *addition) isOutOfPlace(p facts.Piece, i int, sofar string) bool {
	return p.Kind == facts.Heading && (i > 0 || a.plain) || a.isInline() && strings.Contains(sofar, "\n") ||
		a.plain && (p.Item >= 0 || len(wording.Terms(p.Text)) == 0)
}
