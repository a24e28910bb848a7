package facts

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/wording"
)

const (
	sentenceEnders = ".!?。！？"
	closingMarks   = `"')]”’）」』》`
	// Each closer is at the offset of its opener.
	asideOpeners = `"(“（「`
	asideClosers = `")”）」`

	longestAbbreviation = 16
)

// sentences yields the start and end of each sentence in a paragraph. In rough notes one may start in lower case.
func sentences(text string, rough bool) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; ; {
			start = len(text) - len(strings.TrimLeftFunc(text[start:], unicode.IsSpace))
			if start == len(text) {
				return
			}
			end := start + sentenceLength(text[start:], rough)
			if !yield(start, end) {
				return
			}
			start = end
		}
	}
}

func sentenceLength(text string, rough bool) int {
	for at := 0; ; {
		n := strings.IndexAny(text[at:], sentenceEnders+asideOpeners)
		if n < 0 {
			return len(strings.TrimRightFunc(text, unicode.IsSpace))
		}
		mark := at + n
		if length := asideLength(text, mark); length > 0 {
			at = mark + length
			continue
		}
		rest := strings.TrimLeft(text[mark:], sentenceEnders+closingMarks)
		at = len(text) - len(rest)
		if text[mark] >= utf8.RuneSelf || endsSentence(text[:mark], text[mark], rest, rough) {
			return at
		}
	}
}

// asideLength returns how much to pass over at an opening mark: a whole quotation or bracket
// that the sentence goes on after, or else the mark alone. It returns 0 at any other character.
func asideLength(text string, at int) int {
	const longest = 300
	opener, size := utf8.DecodeRuneInString(text[at:])
	i := strings.IndexRune(asideOpeners, opener)
	if i < 0 {
		return 0
	}
	previous, closer := wording.LastRune(text[:at]), wording.FirstRune(asideClosers[i:])
	inside, _, closed := strings.Cut(text[at+size:min(at+longest, len(text))], string(closer))
	closes := opener == '"' && at > 0 && previous != ' ' && previous != '(' && !fullWidth(previous)
	if !closed || closes || strings.TrimRight(inside, sentenceEnders) != inside {
		return size
	}
	return size + len(inside) + utf8.RuneLen(closer)
}

// endsSentence judges an ASCII mark, which also ends abbreviations and stands
// inside numbers and file names.
func endsSentence(before string, mark byte, after string, rough bool) bool {
	trimmed := strings.TrimLeft(after, " ")
	previous, next := wording.LastRune(before), wording.FirstRune(trimmed)
	word := before[max(0, len(before)-longestAbbreviation):]
	word = word[strings.LastIndexAny(word, " (")+1:]
	switch {
	case fullWidth(previous) && fullWidth(next):
		return true
	case trimmed == after && after != "", unicode.IsLower(next) && (!rough || mark == '.' && strings.Contains(word, ".")):
		return false
	case mark != '.':
		return true
	}
	switch strings.ToLower(word) {
	case "e.g", "i.e", "vs", "cf", "mr", "mrs", "ms", "dr", "prof", "st", "fig", "approx", "incl", "excl", "u.s", "al":
		return false
	case "no", "p", "pp", "vol":
		return !unicode.IsDigit(next)
	case "etc", "inc", "ltd", "co":
		return !unicode.IsLower(next)
	}
	return true
}
