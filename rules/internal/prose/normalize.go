package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"sluice.example/sluice/rules/api"
)

// Normalized returns the text as a reader sees it: with one plain space for any run of spaces, accents composed, and nothing invisible.
// It returns nil if that is how the text stands.
func (t *Text) Normalized() *Text {
	isOdd := func(r rune) bool { return r == '\t' || r >= utf8.RuneSelf && (unicode.IsSpace(r) || api.Invisible(r)) }
	if !strings.Contains(t.text, "  ") && !strings.ContainsFunc(t.text, isOdd) && norm.NFC.IsNormalString(t.text) {
		return nil
	}
	b := NewBuilder(t.source)
	for _, block := range t.blocks {
		for i, r := range block.runs {
			if i > 0 && block.runs[i-1].shown.End < r.shown.Start && !b.endsInSpace() {
				b.AddSpace()
			}
			if r.masked {
				b.AddMask(r.source.Start, r.source.End)
			} else {
				b.addNormalized(t.text[r.shown.Start:r.shown.End], r)
			}
		}
		b.EndBlock()
	}
	return b.Text()
}

func (b *Builder) endsInSpace() bool { return strings.HasSuffix(b.text.String(), " ") }

// addNormalized adds a run's text. Each character that changes is a run of its own, so that the rest keeps its exact place.
func (b *Builder) addNormalized(text string, r run) {
	add := func(seen string, from, to int) {
		if r.isExact() {
			b.Add(seen, r.source.Start+from, r.source.Start+to)
		} else {
			b.Add(seen, r.source.Start, r.source.End)
		}
	}
	done := 0
	for at := 0; at < len(text); {
		end := len(text) - len(strings.TrimLeftFunc(text[at:], unicode.IsSpace))
		seen := " "
		if end == at {
			end = at + norm.NFC.NextBoundaryInString(text[at:], true)
			seen = strings.Join(strings.FieldsFunc(norm.NFC.String(text[at:end]), api.Invisible), "")
		} else if at == done && b.endsInSpace() {
			seen = ""
		}
		if seen != text[at:end] {
			add(text[done:at], done, at)
			add(seen, at, end)
			done = end
		}
		at = end
	}
	add(text[done:], done, len(text))
}
