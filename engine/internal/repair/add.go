package repair

import (
	"context"
	"slices"
	"strings"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A slot is a place for new text, with what goes before and after that text there.
type slot struct {
	at            int
	before, after string
}

// An addition is the work on a finding that more text would mend.
type addition struct {
	*run
	version *version
	finding Finding
	slot
	// lead is the literal that the text is to have. Plain says that any sentence would help.
	lead  string
	plain bool
}

// add has the model write what is lacking: by going on from the draft at a sentence's end, and by being asked for just that part.
func (r *run) add(ctx context.Context, v *version, f Finding, yield func(*version) bool) bool {
	isLacking := f.isAddition() || f.Shortfall > 0 || f.Wanted != ""
	if !isLacking || r.Prompt == nil || len(v.pieces()) == 0 || !facts.IsProse(r.Path) {
		return true
	}
	a := &addition{run: r, version: v, finding: f, lead: r.spelled(f.Wanted)}
	a.chooseSlot(ctx)
	ways := []func(context.Context, int) (*version, bool){a.askFor, a.goOn, a.goOn, a.askFor}
	switch {
	case a.plain, isHeading(a.lead), f.Where == api.AtStart:
		ways = []func(context.Context, int) (*version, bool){a.goOn, a.askFor, a.goOn, a.askFor}
	case a.lead == "":
		ways = ways[:1]
	}
	for try, way := range ways {
		if next, tried := way(ctx, try); r.unasked != nil || tried && !yield(next) {
			return false
		}
	}
	return true
}

// chooseSlot takes the first slot at which a word brings fewest findings, and sees whether that word helps.
func (a *addition) chooseSlot(ctx context.Context) {
	v, fewest := a.version, -1
	slots := a.slots()
	a.slot = slots[0]
	for _, s := range slots {
		next := a.run.judge(ctx, v, edit{span: span{s.at, s.at}, text: s.before + "0." + s.after})
		if next == nil {
			continue
		}
		helps := next.weight(a.finding) < v.weight(a.finding)
		brought := len(next.Findings) - next.counts[identity(a.finding)]
		if fewest < 0 || helps && !a.plain || helps == a.plain && brought < fewest {
			a.slot, a.plain, fewest = s, helps, brought
		}
	}
}

// slots lists the places for new text, the most natural first. By default that is the end of the body, before any signature.
func (a *addition) slots() []slot {
	v, f := a.version, a.finding
	pieces, at := v.pieces(), v.rangeOf(f)
	switch unit := v.unit(f); {
	case f.Where == api.AtStart:
		return []slot{{at.start, "", " "}, {at.start, "", "\n\n"}}
	case f.Where == api.Before:
		return []slot{{strings.LastIndexByte(v.text[:at.start], '\n') + 1, "", "\n\n"}}
	case unit == nil, f.Where == api.Anywhere:
	case unit[0].Kind == facts.Heading:
		pieces = v.within(span{unit[0].Start, len(v.text)})
		if next := slices.IndexFunc(pieces[1:], func(p facts.Piece) bool { return p.Kind == facts.Heading }); next >= 0 {
			pieces = pieces[:next+1]
		}
	default:
		pieces = slices.DeleteFunc(slices.Clone(pieces), func(p facts.Piece) bool { return p.Block != unit[0].Block })
	}
	last := len(pieces) - 1
	for i, p := range slices.Backward(pieces) {
		if p.Kind != facts.Sentence || p.Item >= 0 || wording.IsEnded(p.Text) {
			last = i
			break
		}
	}
	p, space := pieces[last], " "
	if wording.IsChinese(p.Text) {
		space = ""
	}
	slots := []slot{{p.End, "\n\n", ""}}
	if p.Kind != facts.Sentence || isHeading(a.lead) {
		return slots
	}
	slots = append(slots, slot{p.End, space, ""}, slot{p.Start, "", space})
	const few = 15
	if a.lead == "" && 0 < f.Shortfall && f.Shortfall < few && p.Item < 0 {
		slots[0], slots[1] = slots[1], slots[0]
	}
	return slots
}

func (a *addition) maxTokens() int {
	const least, usual, most = 40, 160, 400
	if a.plain && a.finding.Shortfall > 0 {
		return min(2*a.finding.Shortfall+least, most)
	}
	return usual
}

// goOn has the model continue the draft from the slot, with the literal as its first words. It reports false if the model cannot continue.
func (a *addition) goOn(ctx context.Context, try int) (*version, bool) {
	if !a.continues(ctx, a.Prompt) {
		return nil, false
	}
	purpose, lead := "continue "+a.Path, a.lead
	sofar := strings.TrimRight(a.version.text[:a.at]+a.before, " ")
	if isHeading(lead) {
		lead += "\n\n"
	} else if lead != "" {
		sofar = a.version.text[:a.at] + a.before
	} else if tokens := a.alternatives(ctx, purpose, a.Prompt, sofar, ""); len(tokens) > try/2 { // The model would rather stop here.
		lead = tokens[try/2]
	}
	reply := a.ask(ctx, purpose, chat.Request{Messages: begun(a.Prompt, sofar+lead), MaxTokens: a.maxTokens(), Variation: try})
	return a.judge(ctx, strings.TrimSpace(lead+prompt.Unmark(reply.Text)), reply.Cut), true
}

// askFor asks for only the missing part. It does not show the draft, which a small model would send back.
func (a *addition) askFor(ctx context.Context, try int) (*version, bool) {
	data := map[string]any{"Faults": faultsOf([]Finding{a.finding})}
	switch {
	case isHeading(a.lead):
		data = map[string]any{"Title": strings.TrimLeft(a.lead, "# ")}
	case a.plain && a.finding.Shortfall > 0:
		data = map[string]any{"More": true}
	}
	messages := slices.Clone(a.Prompt)
	messages[len(messages)-1].Content += "\n\n" + prompts.In(wording.IsChinese(a.version.text)).Render("lacking", data)
	reply := a.ask(ctx, "add to "+a.Path, chat.Request{Messages: messages, MaxTokens: a.maxTokens(), Variation: try})
	text := prompt.Unwrap(reply.Text, "markdown")
	if isHeading(a.lead) {
		if first, rest, _ := strings.Cut(text, "\n"); wording.Shared(wording.Terms(first), wording.Terms(a.lead)) == 1 {
			text = strings.TrimSpace(rest)
		}
		text = a.lead + "\n\n" + text
	}
	return a.judge(ctx, text, reply.Cut), true
}

// judge returns the version with as little of a reply as mends the finding, or else with all of it that is new, or nil.
func (a *addition) judge(ctx context.Context, text string, cut bool) (next *version) {
	v, id := a.version, identity(a.finding)
	ends := a.usableEnds(text, cut)
	for i, end := range ends {
		if !a.plain && i+1 < len(ends) && !strings.HasPrefix(text[end:], "\n\n") || isHeading(a.lead) && i+1 < len(ends) {
			continue
		}
		s := a.slot
		if a.finding.Unplaced && a.lead != "" && !a.plain && isTitle(text[:end]) {
			s = slot{0, "", "\n\n"}
		}
		next = a.run.judge(ctx, v, edit{span: span{s.at, s.at}, text: s.before + text[:end] + s.after, targets: []Finding{a.finding}, byModel: true})
		if next != nil && next.counts[id] < v.counts[id] {
			break
		}
	}
	return next
}

// isTitle reports whether a text is a short line and no sentence. Such a line belongs at the top.
func isTitle(text string) bool {
	const longest = 12
	return !strings.Contains(text, "\n") && !wording.IsEnded(text) && api.CountWords(text) <= longest && isBalanced(text) && !strings.HasPrefix(text, "* ")
}

// usableEnds returns the offsets at which a reply may be ended. It stops at a sentence that repeats the document,
// makes up a figure or is cut off, and at a new heading. The literal alone is not enough.
func (a *addition) usableEnds(text string, cut bool) (ends []int) {
	const repeated = 0.7
	var said []map[string]bool
	for _, p := range a.version.pieces() {
		said = append(said, wording.Terms(p.Text))
	}
	if blocks := skeleton("\n" + text + "\n\n# next"); strings.Contains(text, "<!--") || len(blocks) == 0 || blocks[len(blocks)-1] != facts.HeadingBlock {
		return nil
	}
	pieces := piecesOf(a.Path, "\n"+text)
	for i, p := range pieces {
		terms, end := wording.Terms(p.Text), p.End-1
		isRepeat := len(terms) > 1 && slices.ContainsFunc(said, func(other map[string]bool) bool { return wording.Shared(terms, other) >= repeated })
		isInvented := a.Sourced && wording.Invention(p.Text, a.Sources+" "+a.version.text) != ""
		isInline := !strings.Contains(a.before+a.after, "\n")
		if isRepeat && p.Kind == facts.Sentence || isInvented || p.Kind == facts.Heading && (i > 0 || a.plain) ||
			cut && i == len(pieces)-1 && !wording.IsEnded(p.Text) || isInline && strings.Contains(text[:end], "\n") {
			break
		}
		said = append(said, terms)
		isWhole := p.Kind != facts.Heading && p.Kind != facts.TableHeader && !wording.IsLeadIn(p.Text) && isBalanced(text[:end])
		if isWhole && (wording.IsEnded(p.Text) || p.Item >= 0 || !a.plain) && api.CountWords(text[:end]) > api.CountWords(a.lead) {
			ends = append(ends, end)
		}
	}
	return ends
}
