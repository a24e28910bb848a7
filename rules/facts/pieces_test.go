package facts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

func TestPiecesHaveTheirSource(t *testing.T) {
	// ´ stands for a backquote, and ¦ divides the pieces.
	for text, want := range map[string]string{
		`He said "Stop. Now" and left. See No. 5 for it.`:  `He said "Stop. Now" and left.¦See No. 5 for it.`,
		`He said "Stop. Go." Then (a. B) left.`:            `He said "Stop.¦Go."¦Then (a. B) left.`,
		"他说“停。现在”就走了。好。":                                   "他说“停。现在”就走了。¦好。",
		"**When?** At [ten](a.md). ´a. B´ runs. *So* on":   "**When?**¦At [ten](a.md).¦´a. B´ runs.¦*So* on",
		"**何时？**十点。**何地？**这里。":                             "**何时？**¦十点。¦**何地？**¦这里。",
		"A &amp; B\\! Go. Stop.":                           "A &amp; B\\!¦Go.¦Stop.",
		"> One.\n> Two.\n\n1. Three\n   wraps. Four.":      "One.¦Two.¦Three\n   wraps.¦Four.",
		"one\ntwo\nthree":                                  "one\ntwo\nthree",
		"no loss. none seen, e.g. this etc. and so":        "no loss.¦none seen, e.g. this etc. and so",
		"---\na: 1\n---\nT\n=\n\n´´´\nx\n´´´\n<p>\nHi</p>": "a: 1¦T\n=¦´´´\nx\n´´´¦<p>¦Hi</p>",
		"| a | b |\n|---|---|\n| 1 | 2 |\n":                "| a | b |¦| 1 | 2 |",
	} {
		text, want = strings.ReplaceAll(text, "´", "`"), strings.ReplaceAll(want, "´", "`")
		pieces, err := facts.Pieces("a.md", text, strings.HasPrefix(text, "no loss"))
		var got []string
		for _, p := range pieces {
			got = append(got, text[p.Start:p.End])
		}
		if strings.Join(got, "¦") != want || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestPiecesShowWhatAReaderSees(t *testing.T) {
	const text = "файл и\nпечатает grid[3][4]\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n<div>Hi <!-- not\nthis --></div>\n"
	pieces, _ := facts.Pieces("a.md", text, true)
	var got []string
	for _, p := range pieces {
		got = append(got, fmt.Sprint(p.Line, " ", p.Text))
	}
	if want := []string{"1 файл и печатает grid[3][4]", "4 a; b", "6 a: 1; b: 2", "8 Hi", "9 "}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestARowIsReadWithItsHeadersSeparator(t *testing.T) {
	for _, c := range [][4]string{
		{"a.csv", "name,price", `"Tea; green",2`, "name: Tea; green; price: 2"},
		{"a.csv", "name;price", "Tea, green;1,50", "name: Tea, green; price: 1,50"},
		{"a.tsv", "name\tprice", "Tea\t2", "name: Tea; price: 2"},
		{"a.csv", "name,price", "Tea", ""},
		{"a.log", "name,price", "Tea,2", ""},
	} {
		if got := facts.ReadHeader(c[0], c[1]).RowText(c[2]); got != c[3] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestPiecesAreInOrderAndHoldTheSentencesFact(t *testing.T) {
	parts := strings.Split("One.¦ ¦ Two!¦\n¦\n\n¦水。¦**¦`¦- ¦1. ¦> ¦# ¦```¦&amp;¦\\¦\"¦(¦)¦"+
		"[a](b)¦<b>¦<!--¦-->¦|a|\n|-|\n¦\t¦===¦![c](d)¦:::note¦$$", "¦")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "parts"), "")
		name := rapid.SampledFrom([]string{"a.md", "a.mdx", "a.txt"}).Draw(t, "name")
		doc, _ := facts.Parse(name, []byte(text), []string{"sentences"})
		pieces, err := facts.Pieces(name, text, false)
		if err != nil {
			t.Fatal(err)
		}
		end, sentences := 0, []api.Span{}
		for _, p := range pieces {
			if p.Start < end || p.End < p.Start || p.End > len(text) {
				t.Fatalf("%q: %+v", text, pieces)
			}
			if end = p.End; p.Kind == facts.Sentence && api.CountWords(p.Text) > 0 {
				sentences = append(sentences, p.Span)
			}
		}
		// The fact also has the sentences of HTML blocks, which are pieces of another kind, or none if they have no words.
		doc.Sentences = slices.DeleteFunc(doc.Sentences, func(s api.Span) bool {
			isMarkup := func(p facts.Piece) bool { return p.Kind == facts.Markup && p.Line == s.Line }
			return api.CountWords(s.Text) == 0 || slices.ContainsFunc(pieces, isMarkup)
		})
		if !slices.EqualFunc(sentences, doc.Sentences, func(a, b api.Span) bool {
			return a.Text == b.Text && a.Line == b.Line && a.Column == b.Column && a.End == b.End
		}) {
			t.Fatalf("%q: %v, and the fact has %v", text, sentences, doc.Sentences)
		}
	})
}
