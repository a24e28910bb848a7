package repair

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// longestUnit is the most words that a model is asked to rewrite, since it copies a longer text unreliably.
const longestUnit = 400

// A rewriting is the work on the sentence, heading, row or code block that holds a finding.
type rewriting struct {
	*search
	span
	kind facts.PieceKind
	// shown is the text as the model sees it, and targets are all the findings in it.
	shown    string
	targets  []Finding
	purpose  string
	messages []chat.Message
}

// rewrite shows the model only the text at fault, and asks for a new version. If the faulty words come back, it forces a
// different word at their place. A sentence that is too long is split if possible, since that loses no words.
func (s *search) rewrite(ctx context.Context) {
	f, unit := s.finding, s.unit(s.finding)
	if !s.isRewritable(f) || s.page().isBrokenLink(f.Finding) {
		return
	}
	targets := slices.DeleteFunc(slices.Clone(s.Findings), func(other Finding) bool {
		return !s.isRewritable(other) || !s.rangeOf(other).overlaps(spanOf(unit...)) || other.isLength() != f.isLength() ||
			s.skips(other) || s.page().isBrokenLink(other.Finding)
	})
	switch w := s.newRewriting(unit, targets); {
	case api.CountWords(w.shown) > longestUnit:
	case f.isLength():
		if f.Unit == "words" && len(unit) == 1 && w.kind == facts.Sentence {
			w.askWith(ctx, "split", f)
		}
		w.askWith(ctx, "shorten", f)
	case w.kind != facts.Sentence || strings.Contains(w.shown, "!["):
		w.askWith(ctx, "markup", f)
	default:
		w.askWith(ctx, "rewrite", f)
	}
}

func (s *search) newRewriting(unit []facts.Piece, targets []Finding) *rewriting {
	w := &rewriting{search: s, span: spanOf(unit...), kind: unit[0].Kind, targets: targets}
	w.purpose = fmt.Sprintf("mend %s:%d", s.Path, unit[0].Line)
	if w.shown = s.source(w.span); w.kind == facts.Sentence {
		w.start = w.end - len(strings.TrimLeftFunc(w.shown, unicode.IsSpace)) // A Chinese paragraph may open with wide spaces.
		w.shown = unwrapped(s.source(w.span))
	}
	return w
}

// askWith asks for a rewrite with the prompt that lesson names, and submits each result.
// It stops when the model repeats a reply or the tries run out.
func (w *rewriting) askWith(ctx context.Context, lesson string, f Finding) {
	words, at := prompts.In(wording.IsChinese(w.shown) && lesson != "markup"), w.rangeOf(f)
	faults := faultsOf(words, w.targets)
	if lesson == "split" {
		faults = []string{words.Render("most", api.CountWords(w.shown)-f.Excess)}
	}
	w.messages = words.Lesson(lesson, words.Render("faulty", map[string]any{"Text": w.shown, "Faults": faults}))
	request := chat.Request{Messages: w.messages, MaxTokens: 2*prompt.Tokens(w.shown) + 30, Exact: true}
	for previous := ""; request.Variation < w.Tries && w.canAsk(); request.Variation++ {
		text := w.read("", w.ask(ctx, w.purpose, request))
		if text == previous && text != "" {
			break
		}
		previous = text
		w.submit(ctx, w.applyText(ctx, text))
		if isPart := w.start <= at.start && at.end <= w.end && at != w.span; request.Variation == 0 && isPart && !f.isLength() {
			w.retryFromToken(ctx, request, at)
		}
		if f.Where == api.Anywhere || f.isLength() && request.Variation > 0 || f.Unplaced {
			break
		}
	}
}

// condense mends a document that is a little too long by having its longest sentences said in fewer words.
func (s *search) condense(ctx context.Context) {
	const most, shortest = 3, 8
	if !s.finding.Unplaced || !s.isDraft() || !s.isSlight(s.finding) {
		return
	}
	pieces := slices.DeleteFunc(slices.Clone(s.pieces()), func(p facts.Piece) bool {
		return p.Kind != facts.Sentence || api.CountWords(p.Text) < shortest || slices.Contains(s.Kept, s.source(spanOf(p)))
	})
	slices.SortStableFunc(pieces, func(a, b facts.Piece) int { return len(b.Text) - len(a.Text) })
	for _, p := range pieces[:min(len(pieces), most)] {
		share := s.finding
		share.Unit, share.Excess = "words", api.CountWords(p.Text)/3
		s.newRewriting([]facts.Piece{p}, []Finding{share}).askWith(ctx, "shorten", share)
	}
}

// isSlight reports whether a document is too long by so little that a few shorter sentences would mend it.
func (v *version) isSlight(f Finding) bool {
	const mostWords, wordLength = 40, 6
	most := min(mostWords, api.CountWords(v.text)/3)
	return f.Excess > 0 && (f.Unit == "words" && f.Excess <= most || f.Unit == "characters" && f.Excess <= most*wordLength)
}

// isRewritable reports whether rewriting the words at a finding's place could mend it.
// That is false of a count of sentences or items, and of a section's length.
func (v *version) isRewritable(f Finding) bool {
	unit, at := v.unit(f), v.rangeOf(f)
	switch {
	case unit == nil, f.isAddition():
		return false
	case f.Where == api.Anywhere:
		return at.start >= unit[0].Start && at.end-at.start < len(unit[0].Text)/2
	}
	return unit[0].Kind != facts.Heading || f.Shortfall == 0 && f.Wanted == "" && f.Excess < len(unit[0].Text)
}

// faultsOf describes findings to a model, without duplicates.
// It states a length or a shortfall in plain words, since a small model that is shown an expression writes about the expression.
func faultsOf(words prompt.Words, findings []Finding) (faults []string) {
	const most = 10
	for _, f := range findings {
		fault := strings.TrimSuffix(fmt.Sprintf("%.600s. %.300s", f.Message, f.Suggestion), ". ")
		switch purpose := strings.TrimRight(f.Purpose, ".。"); {
		case f.Unit != "":
			fault = words.Render("length", f)
		case purpose != "" && f.Shortfall > 0:
			fault = purpose
		case purpose != "":
			fault += " (" + purpose + ")"
		}
		if !slices.Contains(faults, fault) && len(faults) < most {
			faults = append(faults, fault)
		}
	}
	return faults
}

// retryFromToken keeps the text up to the faulty words, puts the model's next best token in their place, and lets it finish.
func (w *rewriting) retryFromToken(ctx context.Context, request chat.Request, at span) {
	const most, possible = 2, -12 // The model is copying, so any other word is unlikely.
	head, tail := w.text[w.start:at.start], w.text[at.end:w.end]
	if isAlphabetic(wording.FirstRune(w.source(at))) { // Another token inside a word would misspell it.
		head = strings.TrimRightFunc(head, isAlphabetic)
	}
	faulty := w.text[w.start+len(head) : at.end]
	if w.kind == facts.Code || faulty == "" || !w.continues(ctx, w.messages) {
		return
	}
	head = strings.TrimRight(unwrapped(head), " ")
	tokens := w.alternatives(ctx, w.purpose, w.messages, head, faulty, possible)
	if api.CountWords(tail) > 0 { // After a full stop the model would leave the rest unsaid.
		tokens = slices.DeleteFunc(tokens, wording.IsEnded)
	}
	for _, token := range tokens[:min(len(tokens), most)] {
		request.Messages = withReplyStart(w.messages, head+token)
		w.submit(ctx, w.applyText(ctx, w.read(head+token, w.ask(ctx, w.purpose, request))))
	}
}

// read returns the new text in a reply, or "". For prose, that is the first paragraph after any copy of the old text and any
// line that introduces the new.
func (w *rewriting) read(start string, reply chat.Reply) string {
	if w.kind == facts.Code {
		if reply.Cut {
			return ""
		}
		return strings.TrimSpace(prompt.Unmark(facts.UnixLines(reply.Text)))
	}
	paragraphs := strings.Split(prompt.Unwrap(start+reply.Text, "markdown"), "\n\n")
	if len(paragraphs) > 1 && paragraphs[0] == w.shown && wording.IsLeadIn(strings.Split(paragraphs[1], "\n")[0]) {
		paragraphs = paragraphs[1:]
	}
	first, rest, _ := strings.Cut(strings.Join(paragraphs, "\n\n"), "\n")
	if rest != "" && wording.IsLeadIn(first) && !strings.Contains(w.shown, first) {
		paragraphs = strings.Split(strings.TrimSpace(rest), "\n\n")
	}
	if reply.Cut && len(paragraphs) == 1 {
		return ""
	}
	if w.kind == facts.Heading && !strings.Contains(w.shown, "\n") { // A further line would run into the title.
		paragraphs[0], _, _ = strings.Cut(paragraphs[0], "\n")
	}
	text := unwrapped(paragraphs[0])
	if inner := strings.Trim(text, `"“”`); !strings.ContainsAny(inner+w.shown, `"“”`) {
		return inner
	}
	return text
}

// applyText returns the version with text in place of the old, or nil if text loses the substance or changes the block structure.
// The words that stay keep their markup, unless the markup is what the findings are about.
func (w *rewriting) applyText(ctx context.Context, text string) *version {
	if w.kind == facts.Code || !facts.IsMarkdown(w.Path) {
		return w.applyAsItIs(ctx, text)
	}
	if marked := withMarkupOf(w.shown, text); marked != text {
		if next := w.applyAsItIs(ctx, marked); slices.ContainsFunc(w.targets, func(f Finding) bool { return next.reduces(w.version, f) }) {
			return next
		}
	}
	return w.applyAsItIs(ctx, text)
}

func (w *rewriting) applyAsItIs(ctx context.Context, text string) *version {
	if text == "" || !w.keepsSubstance(text) {
		return nil
	}
	e := edit{span: w.span, text: text, targets: w.targets, byModel: true, around: w.span}
	if w.kind == facts.Sentence {
		e.span, e.text = narrow(w.source(w.span), text, w.start)
	}
	return w.attemptWithinBlocks(ctx, e)
}

// gap matches the space between two words of a paragraph, including the margin of a list or a quotation.
var gap = wording.Pattern(`[ \t]*\n[ \t>]*|[ \t]+`)

func unwrapped(text string) string { return gap().ReplaceAllString(text, " ") }

// narrow returns the part of old that differs from text, and its replacement, so that the lines around it keep their wrapping.
// Old starts at the offset from.
func narrow(old, text string, from int) (span, string) {
	gaps, was, now := gap().FindAllStringIndex(old, -1), gap().Split(old, -1), strings.Split(text, " ")
	head, tail, s := 0, 0, span{from, from + len(old)}
	for ; head < min(len(was), len(now))-1 && was[head] == now[head]; head++ {
		s.start = from + gaps[head][1]
	}
	for ; head+tail < min(len(was), len(now))-1 && was[len(was)-1-tail] == now[len(now)-1-tail]; tail++ {
		s.end = from + gaps[len(gaps)-1-tail][0]
	}
	return s, strings.Join(now[head:len(now)-tail], " ")
}

// addFenceLanguage asks only for a code block's language, if that is all that the block lacks, so that the model is not made to copy code.
func (s *search) addFenceLanguage(ctx context.Context) {
	unit := s.unit(s.finding)
	if unit == nil || unit[0].Kind != facts.Code {
		return
	}
	block := s.source(spanOf(unit...))
	opener, _, _ := strings.Cut(block, "\n")
	e := insertion(unit[0].Start+len(strings.TrimRight(opener, " \t")), "text")
	if strings.Trim(opener, "`~ \t>") != "" || !s.attempt(ctx, e).reduces(s.version, s.finding) {
		return
	}
	s.isClosed, e.byModel = true, true
	messages := prompts.In(false).Lesson("language", prompt.Inert(fmt.Sprintf("%.400s", block)))
	request := chat.Request{Messages: messages, MaxTokens: 12, Exact: true}
	for ; s.canAsk(); request.Variation++ {
		line, _, _ := strings.Cut(strings.TrimSpace(s.ask(ctx, fmt.Sprintf("mend %s:%d", s.Path, s.finding.Line), request).Text), "\n")
		var next *version
		if e.text = strings.ToLower(strings.Trim(line, "`~. ")); api.CountWords(e.text) == 1 && !strings.ContainsAny(e.text, " <{") {
			next = s.attempt(ctx, e)
		}
		s.submit(ctx, next)
	}
}
