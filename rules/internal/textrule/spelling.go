package textrule

import (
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
func (r *Rule) spelled(any) error {
	r.findFaults = func(a area, _ []pattern.Match) (faults []fault) {
		for _, place := range a.ranges {
			text := a.String()[place.Start:place.End]
			for at, compound := range api.Words(text) {
				for word := range strings.SplitSeq(compound, "-") {
					right, wrong := corrections()[strings.ToLower(word[:1])+word[1:]]
					if start := place.Start + at; wrong && !pattern.InWord(text, at) && !pattern.InWord(text, at+len(word)) {
						faults = append(faults, misspelling(a.String(), prose.Range{Start: start, End: start + len(word)}, right))
					}
					at += len(word) + len("-")
				}
			}
		}
		return faults
	}
	return nil
}

// longWord is the length from which a word with one wrong letter is seldom another word, or a name.
const longWord = 8

func misspelling(all string, r prose.Range, right string) fault {
	word := all[r.Start:r.End]
	isCertain := isTypo(strings.ToLower(word), right) && !strings.Contains(doubtful, "\n"+strings.ToLower(word)+"\n")
	if startsUpper(word) {
		right, isCertain = capitalize(right), isCertain && len(word) >= longWord && startsSentence(all[:r.Start])
	}
	return fault{
		Range: r, expected: right, fixable: true, unsafe: !isCertain,
		message: Quote(word) + " is a misspelling of " + Quote(right), suggestion: "Replace it with " + Quote(right),
	}
}

// doubtful lists the misspellings that are one typo from their correction, and yet are a name, a word of some language,
// or one typo from a second word too. It was made from Debian's word lists for English, Dutch, French, German, Italian,
// Portuguese and Spanish.
//
//go:embed doubtful.txt
var doubtful string

// isTypo reports whether two words differ by one typing mistake: two letters swapped, or one doubled.
// Inside a long word it may also be one letter more or less, or one vowel for another.
func isTypo(a, b string) bool {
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
	isSwap := a[at] == b[at+1] && a[at+1] == b[at] && a[at+2:] == b[at+2:]
	return isSwap || isInside && isVowel(a[at]) && isVowel(b[at]) && a[at+1:] == b[at+1:]
}
