package facts

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	sentenceEnders = ".!?。！？"
	closingMarks   = `"')]”’）」』》`
)

// sentences yields the start and end of each sentence in a paragraph.
func sentences(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; ; {
			start = len(text) - len(strings.TrimLeftFunc(text[start:], unicode.IsSpace))
			if start == len(text) {
				return
			}
			end := start + sentenceLength(text[start:])
			if !yield(start, end) {
				return
			}
			start = end
		}
	}
}

func sentenceLength(text string) int {
	for at := 0; ; {
		n := strings.IndexAny(text[at:], sentenceEnders)
		if n < 0 {
			return len(strings.TrimRightFunc(text, unicode.IsSpace))
		}
		mark := at + n
		rest := strings.TrimLeft(text[mark:], sentenceEnders+closingMarks)
		at = len(text) - len(rest)
		if text[mark] >= utf8.RuneSelf || endsSentence(text[:mark], text[mark], rest) {
			return at
		}
	}
}

// endsSentence judges an ASCII mark, which also ends abbreviations and stands
// inside numbers and file names.
func endsSentence(before string, mark byte, after string) bool {
	trimmed := strings.TrimLeft(after, " ")
	next, _ := utf8.DecodeRuneInString(trimmed)
	previous, _ := utf8.DecodeLastRuneInString(before)
	switch {
	case fullWidth(previous) && fullWidth(next):
		return true
	case trimmed == after && after != "", unicode.IsLower(next):
		return false
	case mark != '.':
		return true
	}
	word := before[strings.LastIndexAny(before, " (")+1:]
	switch strings.ToLower(word) {
	case "e.g", "i.e", "vs", "cf", "mr", "mrs", "ms", "dr", "prof", "st", "fig", "approx", "u.s", "al":
		return false
	case "no", "p", "pp", "vol":
		return !unicode.IsDigit(next)
	}
	return true
}
