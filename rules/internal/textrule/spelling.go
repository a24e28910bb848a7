package textrule

import (
	"context"
	_ "embed"
	"strings"
	"sync"

	"github.com/golangci/misspell"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/pattern"
	"sluice.example/sluice/rules/internal/prose"
)

var corrections = sync.OnceValue(func() map[string]string {
	pairs := misspell.DictMain
	table := make(map[string]string, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		table[pairs[i]] = pairs[i+1]
	}
	return table
})

// spelled finds common misspellings. It passes over a word with capitals inside it, which may be a name.
func (Compiler) spelled(any, options) (judge, error) {
	return func(ctx context.Context, a area, report func(fault)) error {
		for _, r := range a.ranges {
			text := a.String()[r.Start:r.End]
			for at, compound := range api.Words(text) {
				for word := range strings.SplitSeq(compound, "-") {
					right, wrong := corrections()[strings.ToLower(word[:1])+word[1:]]
					if wrong && !pattern.InWord(text, at) && !pattern.InWord(text, at+len(word)) {
						report(misspelling(a.String(), prose.Range{Start: r.Start + at, End: r.Start + at + len(word)}, right))
					}
					at += len(word) + len("-")
				}
			}
		}
		return ctx.Err()
	}, nil
}

// longWord is the length from which a word with one wrong letter is seldom another word, or a name.
const longWord = 8

func misspelling(all string, r prose.Range, right string) fault {
	word := all[r.Start:r.End]
	isCertain := isSlip(strings.ToLower(word), right) && !strings.Contains(doubtful, "\n"+strings.ToLower(word)+"\n")
	if startsUpper(word) {
		right, isCertain = capitalize(right), isCertain && len(word) >= longWord && startsSentence(all[:r.Start])
	}
	return fault{Range: r, expected: right, mends: true, unsafe: !isCertain, advise: func(quoted string) (string, string) {
		return quoted + " is a misspelling of " + quote(right), "Replace it with " + quote(right)
	}}
}

// doubtful lists the misspellings that are a slip from their correction, and yet are a name, a word of English or of one of its neighbours,
// or a slip from a second word too. Debian's word lists for English, Dutch, French, German, Italian, Portuguese and Spanish decide that.
//
//go:embed doubtful.txt
var doubtful string

// isSlip reports whether one slip of the hand parts two words: two letters swapped, or one doubled.
// Inside a long word it may also be one letter more or less, or one vowel for another.
func isSlip(a, b string) bool {
	isLong := len(a) >= longWord
	if len(a) > len(b) {
		a, b = b, a
	}
	at := 0
	for at < len(a) && a[at] == b[at] {
		at++
	}
	isInside, isVowel := isLong && at > 0 && at < len(b)-1, func(c byte) bool { return strings.IndexByte("aeiou", c) >= 0 }
	switch {
	case len(a) != len(b):
		return a[at:] == b[at+1:] && (isInside || at > 0 && b[at] == b[at-1])
	case at+1 >= len(a):
		return false
	}
	return a[at] == b[at+1] && a[at+1] == b[at] && a[at+2:] == b[at+2:] || isInside && isVowel(a[at]) && isVowel(b[at]) && a[at+1:] == b[at+1:]
}
