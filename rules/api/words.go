package api

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

// Words yields each word of s with its byte offset. A Han or kana character
// is a word, and so is a run of other letters, marks and digits, which a
// single hyphen or apostrophe does not end.
func Words(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(s); {
			r, size := utf8.DecodeRuneInString(s[start:])
			end := start + size
			switch {
			case Unspaced(r):
			case startsWord(r):
				end = wordEnd(s, end)
			default:
				start = end
				continue
			}
			if !yield(start, s[start:end]) {
				return
			}
			start = end
		}
	}
}

// CountWords counts the [Words] of s.
func CountWords(s string) int {
	n := 0
	for range Words(s) {
		n++
	}
	return n
}

// Unspaced reports whether r is Han or kana, which are written without spaces.
func Unspaced(r rune) bool {
	if r < 0x2E80 {
		return false
	}
	return 0x4E00 <= r && r <= 0x9FFF || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func startsWord(r rune) bool {
	return !Unspaced(r) && (unicode.IsLetter(r) || unicode.IsNumber(r))
}

func wordEnd(s string, end int) int {
	for end < len(s) {
		r, size := utf8.DecodeRuneInString(s[end:])
		switch r {
		case '-', '\'', '’', '‐', '‑', '\u00ad':
			if next, _ := utf8.DecodeRuneInString(s[end+size:]); !startsWord(next) {
				return end
			}
		default:
			if !startsWord(r) && (r < 0x300 || !unicode.IsMark(r)) {
				return end
			}
		}
		end += size
	}
	return end
}
