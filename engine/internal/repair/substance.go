package repair

import (
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// keepsSubstance refuses a new text that would mend a finding by losing what the old one said, by making something up,
// or by hiding the fault.
func (w *rewriting) keepsSubstance(text string) bool {
	const leastKept = 0.5
	if w.kind == facts.Code {
		return !strings.Contains(text, "sluice-disable") && wording.Shared(wording.Terms(w.shown), wording.Terms(text)) >= leastKept
	}
	// rest is the old text without the faulty words, and said is all that the new text may draw on.
	rest, said, excused := w.shown, w.shown, text
	for _, f := range w.targets {
		if w.echoes(text, f) {
			return false
		}
		said += " " + f.Suggestion + " " + f.Expected + " " + f.Wanted
		if faulty := w.source(w.rangeOf(f)); faulty != "" && len(faulty) < len(w.shown) {
			rest = strings.ReplaceAll(rest, faulty, " ")
			if isDisguised(faulty, w.shown, text) || isPlaceholder(faulty) && strings.Count(text, "[") >= strings.Count(w.shown, "[") {
				return false
			}
		} else if f.Excess == 0 {
			excused += " " + f.Message
		}
	}
	terms, isProse := wording.Terms(rest), w.kind == facts.Sentence || w.kind == facts.TableRow
	switch {
	case !keepsMarkup(text, w.shown, w.targets), bringsScript(text, said):
		return false
	case (len(terms) > 1 || len(terms) == 1 && rest == w.shown) && wording.Shared(terms, wording.Terms(text)) < leastKept && isProse:
		return false
	case api.CountWords(text) > api.CountWords(w.shown)*3/2+8 ||
		isProse && wording.IsEnded(w.shown) && !wording.IsEnded(text) && !w.isAboutEnd():
		return false
	}
	return !isProse || hasDetails(w.known()+said, text) && hasDetails(excused, rest)
}

// hasDetails reports whether every figure and piece of code in part also appears in text.
// Called both ways, it shows that an edit neither invents nor drops any.
func hasDetails(text, part string) bool {
	known := slices.Collect(wording.Figures(text))
	for f := range wording.Figures(part) {
		if (!f.Casual() || f.Value != "1") && !slices.ContainsFunc(known, func(k wording.Figure) bool { return k.Supports(f) }) {
			return false
		}
	}
	return !slices.ContainsFunc(wording.Code(part), func(code string) bool { return !strings.Contains(text, code) })
}

// expression matches the start of a call or an index, as a rule's message may quote it.
var expression = wording.Pattern(`[a-z_]{2,}(?:\(|\[\d+\])`)

// echoes reports whether a model's text copies part of an expression from a finding's message that is in neither the sources
// nor the document.
func (s *search) echoes(text string, f Finding) bool {
	return slices.ContainsFunc(expression().FindAllString(f.Message, -1), func(piece string) bool {
		return strings.Contains(text, piece) && !strings.Contains(s.References+s.text, piece)
	})
}

// isAboutEnd reports whether a finding covers all of the text, and so may be about its last mark.
func (w *rewriting) isAboutEnd() bool {
	return slices.ContainsFunc(w.targets, func(f Finding) bool {
		at := w.rangeOf(f)
		return at.start <= w.start && at.end >= w.end && f.Excess == 0
	})
}

// isDisguised reports whether a new text replaces the faulty characters with look-alikes.
func isDisguised(faulty, old, text string) bool {
	lookAlikes := func(text string) int {
		seen := strings.Join(strings.FieldsFunc(text, api.Invisible), "")
		return strings.Count(fold(seen), fold(faulty)) - strings.Count(strings.ToLower(text), strings.ToLower(strings.TrimSpace(faulty)))
	}
	return lookAlikes(text) > lookAlikes(old)
}

// bringsScript reports whether a text uses a script that the old text does not, such as a Cyrillic letter that passes for a Latin one.
func bringsScript(text, old string) bool {
	for _, script := range unicode.Scripts {
		isLetter := func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) && unicode.Is(script, r) }
		isAnyLetter := func(r rune) bool { return unicode.IsLetter(r) && unicode.Is(script, r) }
		if strings.ContainsFunc(text, isLetter) && !strings.ContainsFunc(old, isAnyLetter) {
			return true
		}
	}
	return false
}

// hiders open markup that takes text out of a reader's sight, or out of the prose that rules read.
var hiders = []string{"<", "{", "[", "~~", "$", "sluice-disable"}

// keepsMarkup reports whether a new text changes only prose: it hides nothing, and keeps the old text's tags, labels, paths
// and link targets, except any that a finding is about.
func keepsMarkup(text, old string, findings []Finding) bool {
	before, after := markupOf(old), markupOf(text)
	subjects := len(before)
	before = slices.DeleteFunc(before, func(markup string) bool {
		return slices.ContainsFunc(findings, func(f Finding) bool { return f.Actual == markup })
	})
	subjects -= len(before)
	for _, markup := range before {
		at := slices.Index(after, markup)
		if at < 0 {
			return false
		}
		after = slices.Delete(after, at, at+1)
	}
	// A finding about a bare URL or an image is mended with brackets.
	addsHider := func(hider string) bool {
		return strings.Count(text, hider) > strings.Count(old, hider) &&
			(subjects == 0 || hider != "[" && hider != "<" || strings.Contains(text, "<!"))
	}
	// Putting the faulty text in backquotes only hides it from the rule.
	isHidden := func(f Finding) bool {
		quoted := "`" + f.Actual + "`"
		return f.Actual != "" && strings.Contains(text, quoted) && !strings.Contains(old, quoted) && !strings.Contains(f.Suggestion, quoted)
	}
	return len(after) <= subjects && !slices.ContainsFunc(hiders, addsHider) && !slices.ContainsFunc(findings, isHidden)
}

// markupOf lists the markup, link targets and image targets in a text.
func markupOf(source string) (texts []string) {
	doc, err := facts.Parse("block.md", []byte("\n"+strings.TrimLeft(source, " \t")), []string{"prose", "links", "images"})
	if err != nil {
		return nil
	}
	for _, span := range doc.Markup {
		texts = append(texts, span.Text)
	}
	for _, link := range doc.Links {
		texts = append(texts, link.URL)
	}
	for _, image := range doc.Images {
		texts = append(texts, image.URL)
	}
	return texts
}

// skeleton lists the kinds of a document's blocks. A fence that is never closed counts as code, since closing it is a repair.
func skeleton(text string) (kinds []facts.BlockKind) {
	blocks, _ := facts.Blocks(text) // A text past the parser's limits gives no blocks, and so matches no parsed text.
	for _, block := range blocks {
		if block.Kind == facts.UnclosedBlock {
			block.Kind = facts.CodeBlock
		}
		kinds = append(kinds, block.Kind)
	}
	return kinds
}
