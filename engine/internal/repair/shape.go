package repair

import (
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

var (
	// meantMarkup matches the code, emphasis, links and tags that a rule's author has written into a replacement.
	meantMarkup = wording.Pattern("`[^`\n]+`|\\*\\*[^*\n]+\\*\\*|\\*[^*\\s][^*\n]*\\*|" +
		"\\[[^\\]\n]+\\]\\([^)\\s]+\\)|<(?:kbd|code|abbr|sup|sub)>[^<\n]*</\\w+>")
	// special matches an escape, or a character that needs one.
	special = wording.Pattern("\\\\.|[`*_\\[\\]<>|#~{}$]|^[-+=]")
	// waiver matches a comment that switches rules off or on.
	waiver = wording.Pattern(`(?:<!--|\{/\*)\s*(?:sluice-|vale )[^>}]*`)
)

func escaped(text string) string {
	return special().ReplaceAllStringFunc(text, func(s string) string { return strings.Repeat(`\`, 2-min(len(s), 2)) + s })
}

// keepsWaivers reports whether an edit leaves as they are the comments that switch rules off. It may delete them with the text around.
func keepsWaivers(before, after string) bool {
	left := map[string]int{}
	for _, comment := range waiver().FindAllString(before, -1) {
		left[comment]++
	}
	return !slices.ContainsFunc(waiver().FindAllString(after, -1), func(comment string) bool {
		left[comment]--
		return left[comment] < 0
	})
}

// keepsShape reports whether a span of the page has the same structure after some edits within it, apart from markup that
// the edits are meant to add.
func (p page) keepsShape(window span, edits ...edit) bool {
	var after strings.Builder
	done := window.start
	for _, e := range edits {
		if !e.reshapes {
			after.WriteString(p.text[done:e.start] + meantMarkup().ReplaceAllStringFunc(e.text, func(markup string) string {
				return "x" + strings.Repeat("|x", strings.Count(markup, "|"))
			}))
			done = e.end
		}
	}
	if done == window.start && after.Len() == 0 || !facts.IsMarkdown(p.path) {
		return true
	}
	first := p.text[window.start:]
	indent := "\n" + first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	shape := func(text string) string {
		if text == p.text && len(p.doc.Prose) > 0 {
			return facts.Shape(p.doc)
		}
		if window.start > 0 { // Alone, an item's indented lines would be code.
			text = strings.ReplaceAll("\n"+text, indent, "\n")
		}
		doc, err := p.parse(text)
		if err != nil {
			return text
		}
		return facts.Shape(doc)
	}
	return shape(p.source(window)) == shape(after.String()+p.text[done:window.end])
}

// around returns the block that contains a span, or only the nearby lines if the block is long.
func (p page) around(s span) span {
	const reach = 2000
	before, after := p.text[max(0, s.start-reach):s.start], p.text[s.end:min(len(p.text), s.end+reach)]
	from, to := strings.LastIndex(before, "\n\n")+2, strings.Index(after, "\n\n")
	if from < 2 {
		from = min(strings.IndexByte(before, '\n')+1, s.start-len(before))
	}
	if to < 0 {
		to = len(after)
	}
	return span{s.start - len(before) + from, s.end + to}
}

// dropReshaping returns the edits after which the page has the same shape, each escaped if it must be.
// It parses the whole page a bounded number of times, however many it refuses.
func (r *run) dropReshaping(v *version, edits []edit) []edit {
	whole := span{0, len(v.text)}
	if edits == nil || v.page().keepsShape(whole, edits...) {
		return edits
	}
	p := v.page()
	var kept []edit
	for _, e := range edits {
		window, plain := p.around(e.span), e.text
		if p.keepsShape(window, e) {
			kept = append(kept, e)
		} else if e.text = escaped(plain); e.text != plain && p.keepsShape(window, e) {
			kept = append(kept, e)
		} else {
			r.refuse(changesShape, e)
		}
	}
	// Edits that are harmless within their blocks may still change the shape in combination, or elsewhere on the page.
	var sound []edit
	budget := mostChecks
	var add func(some []edit)
	add = func(some []edit) {
		switch budget--; {
		case budget >= 0 && p.keepsShape(whole, slices.Concat(sound, some)...):
			sound = append(sound, some...)
		case budget < 0 || len(some) == 1:
			r.refuse(changesShape, some...)
		default:
			add(some[:len(some)/2])
			add(some[len(some)/2:])
		}
	}
	add(kept)
	return sound
}
