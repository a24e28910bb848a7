package pattern

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"sluice.example/sluice/rules/internal/prose"
)

func textOf(blocks ...string) *prose.Text {
	b, at := prose.NewBuilder(strings.Join(blocks, "\n")), 0
	for _, block := range blocks {
		b.Add(block, at, at+len(block))
		b.EndBlock()
		at += len(block) + 1
	}
	return b.Text()
}

// marked returns the text with each match in brackets.
func marked(ctx context.Context, set *Set, blocks ...string) (string, error) {
	text := textOf(blocks...)
	matches, err := set.Find(ctx, text, text.Blocks())
	out := text.String()
	for _, m := range slices.Backward(matches) {
		out = out[:m.Start] + "[" + out[m.Start:m.End] + "]" + out[m.End:]
	}
	return strings.TrimSuffix(out, "\n"), err
}

func TestWordsAndCase(t *testing.T) {
	for _, c := range [][2]string{
		{"caf", "café [caf] cafe"},
		{"cafe", "[Cafe] cafe\u0301 écafe"},
		{"été", "[ÉTÉ] répété [été]."},
		{`\bété\b`, "[ÉTÉ] répété [été]."},
		{`\w+é`, "le [répété] x"},
		{"σοφός", "[ΣΟΦΌΣ]"},
		{"github", "在[GitHub]上 [github]에서 my_github githubs"},
		{"登陆", "请[登陆]系统"},
		{"サーバ", "この[サーバ]は"},
		{"we|we're|web", "[we]'re [web] weld"},
		{`c\+\+`, "[C++]17 abc++"},
		{`\.$`, "a.b[.]"},
		{"^so", "[So] so"},
		{"(?-i)Go", "go [Go] GO"},
		{"(?<!not )easy", "not easy, [easy]"},
		{`(\w+) \1`, "bathe [the the] the them"},
		{`[A-Z]\d`, "[a1] xa1"},
		{`\u00e9t\u00e9`, "[été]"},
		{"x*", "a [xx] b"},
	} {
		set, err := new(Index).Compile(c[:1], Options{})
		if err != nil {
			t.Fatal(err)
		}
		want := c[1]
		if got, err := marked(t.Context(), set, strings.NewReplacer("[", "", "]", "").Replace(want)); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c[0], got, err, want)
		}
	}
}

// The literals and the opening only say where to look, so a set finds the same without them.
func TestShortcutsLoseNoMatch(t *testing.T) {
	atoms := rapid.SampledFrom([]string{
		"a", "ab", "B", "é", "茶", " ", `\.`, `\w`, `\d`, "[ab]", "[A-Z]", "[^a]", "(?:a|bb)", "(ab|)", "b?",
		"a+", "(?:ab)*", "a{2}", `\b`, "^", "$", "(?<!a)", "(?=b)", ".", "|", "abababab",
	})
	letters := rapid.SampledFrom([]string{"a", "b", "ab", "A", "B", "é", "É", "茶", " ", ".", "1", "abababab"})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(atoms, 1, 5).Draw(t, "pattern"), "")
		options := Options{MatchCase: rapid.Bool().Draw(t, "case"), InWords: rapid.Bool().Draw(t, "in words")}
		quick, err := new(Index).Compile([]string{source}, options)
		if err != nil {
			t.Fatal(err)
		}
		plain, _ := new(Index).Compile([]string{source}, options)
		plain.patterns[0].keys, plain.patterns[0].opening, plain.keyless = nil, nil, []int{0}
		for range 20 {
			text := strings.Join(rapid.SliceOfN(letters, 1, 40).Draw(t, "text"), "")
			got, err := marked(t.Context(), quick, text, text)
			if want, _ := marked(t.Context(), plain, text, text); got != want || err != nil {
				t.Fatalf("%s: got %q, %v; want %q", source, got, err, want)
			}
		}
	})
}

func TestARunawayPatternEnds(t *testing.T) {
	set, err := new(Index).Compile([]string{`(?<!x)(a+)+b`}, Options{Timeout: time.Millisecond})
	if err == nil {
		_, err = marked(t.Context(), set, strings.Repeat("a", 64)+" ab")
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want a timeout", err)
	}
}

func TestASetAddedLaterIsSearchedToo(t *testing.T) {
	index, text := new(Index), textOf("green tea")
	for _, word := range []string{"green", "tea"} {
		set, _ := index.Compile([]string{word}, Options{})
		if matches, err := set.Find(t.Context(), text, text.Blocks()); len(matches) != 1 {
			t.Errorf("%s: %v, %v", word, matches, err)
		}
	}
}
