package grounding

import (
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

var (
	// courtesy matches what opens or marks a greeting, thanks, an apology, a wish or an offer of help.
	courtesy = wording.Pattern(`(?i)^(?:dear|hello|hi|greetings)\b|\b(?:thanks?|grat(?:itude|eful)|appreciat\w+|sorry|apolog\w+|` +
		`regret|sincerely|regards|wishes|(?:we|i) (?:hope|wish|value)|look(?:ing)? forward|hesitate|feel free|welcome (?:back|to))\b|` +
		`尊敬的|亲爱的|您好|你们好|大家好|感谢|谢谢|抱歉|歉意|谅解|此致|敬礼|祝[您你大各孩]|期待|如有.{0,4}(?:疑问|问题)|特此`)
	// wish matches a sentence that opens as a hope, thanks or an apology, and so may run on without asserting much.
	wish = wording.Pattern(`(?i)^(?:thank you|(?:we|i) (?:\w+ly )?(?:hope|wish|would (?:welcome|like|love|be \w+ to)|` +
		`look forward|apologi[sz]e|appreciate|understand))\b|^(?:感谢|祝|期待)`)
	// transition matches a sentence that only points to the rest of the document.
	transition = wording.Pattern(`(?i)^(?:(?:here|below) (?:is|are)|here's|the following|(?:we are|we're|i am|i'm) writing|` +
		`this (?:document|page|guide|section|letter|briefing|report|notice|summary) |read on|let's|let us|subject:)|如下|以下`)
	// courtesyTerms are the words of courtesies and transitions, which no source need have.
	courtesyTerms = sync.OnceValue(func() map[string]bool {
		return wording.Terms(`dear hello hi greetings thank thanks gratitude grateful appreciate appreciation sorry apologise
			apologize apology apologies regret sincerely sincere regards wishes hope wish value valued look looking forward hesitate
			feel free welcome back best warm warmly warmest kind yours faithfully truly deeply again heartfelt extend express like take
			opportunity moment inconvenience trouble disruption caused cause may patience understanding support continued cooperation
			question questions concerns further reach out contact assistance help message letter email finds well seeing see soon
			everyone here below following writing inform share update important recent details information key points know need
			document page guide section outlines provides covers summary overview subject
			尊敬的各位 亲爱的 您好 你们好 大家好 非常感谢您的理解与支持和配合 谢谢 抱歉 深表歉意 给您带来的不便 敬请谅解 此致敬礼
			祝您 期待 如有任何疑问 问题 请随时联系我们 特此通知 如下 以下是`)
	})
)

// IsClaim reports whether a piece of prose asserts a fact, as a greeting, a courtesy or a question does not.
func IsClaim(p facts.Piece) bool { return newComparison(p, languageOf(p.Text), nil).isClaim() }

// isClaim reports whether the statement asserts a fact. A courtesy does so only if it has a figure or says much besides.
func (c *comparison) isClaim() bool {
	piece, longestLabel, mostBesides := c.statement.Piece, 5, 4
	if c.language == chinese {
		longestLabel, mostBesides = 10, 12
	}
	hasFigure := slices.ContainsFunc(c.tokens, func(tok token) bool { return tok.kind == figureToken && !tok.figure.Casual() })
	besides := 0
	for key := range c.keys {
		if !courtesyTerms()[key] {
			besides++
		}
	}
	switch short := api.CountWords(piece.Text) <= longestLabel; {
	case piece.Kind == facts.TableHeader, piece.Kind == facts.Code, wording.IsQuestion(piece.Text), len(c.keys) == 0:
		return false
	case piece.Kind == facts.Heading, piece.Kind == facts.Field:
		return !short || strings.ContainsAny(piece.Text, "$€£¥%") || c.isDataFile
	case hasFigure:
		return true
	case short && !wording.IsEnded(piece.Text) && piece.Item < 0 && piece.Kind == facts.Sentence:
		return false
	case wording.IsLeadIn(piece.Text), wish().MatchString(piece.Text):
		return besides > 2*mostBesides
	case courtesy().MatchString(piece.Text), transition().MatchString(piece.Text):
		return besides > mostBesides
	}
	return true
}
