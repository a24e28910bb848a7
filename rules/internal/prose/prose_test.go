package prose

import (
	"html"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// build makes a text of some pieces of source. A piece is a line break, the end of a block, bold marks, code or prose.
func build(pieces ...string) *Text {
	b, at := NewBuilder(strings.Join(pieces, "")), 0
	for _, piece := range pieces {
		switch end := at + len(piece); {
		case piece == "\n":
			b.AddSpace()
		case piece == "\n\n":
			b.EndBlock()
		case piece[0] == '`':
			b.AddMask(at, end)
		case piece != "**":
			b.AddProse([]byte(html.UnescapeString(strings.ReplaceAll(piece, `\`, ""))), at, end)
		}
		at += len(piece)
	}
	b.EndBlock()
	return b.Text()
}

func TestARangeLeadsBackToItsSource(t *testing.T) {
	text := build(`Q&amp;A on a\_b`, "\n", "tea ", "**", "pot", "**", " or ", "`cup`", "\n\n", "Milk")
	for _, c := range []struct {
		shown, source, quote, written string
		plain                         bool
	}{
		{"on", "on", "on", "on", true},
		{"Q&A", "Q&amp;A", "Q&A", "Q&amp;A", true},
		{"a_b tea", "a\\_b\ntea", "a_b tea", "a\\_b\ntea", true},
		{"tea pot", "tea **pot", "tea pot", "tea pot", false},
		{"or " + Mask, "or `cup`", "or `cup`", "or `cup`", false},
	} {
		at := strings.Index(text.String(), c.shown)
		r := Range{at, at + len(c.shown)}
		source, plain := text.Locate(r)
		if got := text.Source()[source.Start:source.End]; got != c.source || plain != c.plain {
			t.Errorf("%q is at %q, plain %v", c.shown, got, plain)
		}
		if text.Quote(r) != c.quote || text.Written(r) != c.written {
			t.Errorf("%q is quoted as %q, and written as %q", c.shown, text.Quote(r), text.Written(r))
		}
	}
}

func TestWithin(t *testing.T) {
	text := build("one two", "\n\n", "three four", "\n\n", "five")
	source := Range{len("one "), len("one two\n\nthree")}
	for whole, want := range map[bool][]string{false: {"two", "three"}, true: {"one two", "three four"}} {
		var got []string
		for r := range text.Within(source, whole) {
			got = append(got, text.Quote(r))
		}
		if !slices.Equal(got, want) {
			t.Errorf("whole %v: got %q", whole, got)
		}
	}
}

func TestNormalized(t *testing.T) {
	if build("plain café").Normalized() != nil {
		t.Error("a text that is normal already was copied")
	}
	text := build("a\u00a0 b te\u200ba cafe\u0301 ", "\n", "end").Normalized()
	if got := text.String(); got != "a b tea café end\n" {
		t.Fatalf("got %q", got)
	}
	at := strings.Index(text.String(), "tea")
	if source, _ := text.Locate(Range{at, at + len("tea")}); text.Source()[source.Start:source.End] != "te\u200ba" {
		t.Errorf("tea is at %v", source)
	}
}

func TestEachWordKeepsItsExactPlace(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"tea", "a &amp; tea", `\* tea`, "茶 tea", "\u00a0\ttea\u200b", " ", "**", "`c`", "\n", "\n\n"})
	rapid.Check(t, func(t *rapid.T) {
		text := build(rapid.SliceOf(pieces).Draw(t, "pieces")...)
		for _, text := range []*Text{text, text.Normalized()} {
			for at := 0; text != nil && at < len(text.String()); at++ {
				if r := (Range{at, at + len("tea")}); strings.HasPrefix(text.String()[at:], "tea") {
					if source, plain := text.Locate(r); !plain || text.Source()[source.Start:source.End] != "tea" {
						t.Fatalf("%v of %q is at %v of %q", r, text, source, text.Source())
					}
				}
			}
		}
	})
}
