package api

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words yields each word of s with its byte offset. A Han or kana character
// is a word, and so is a run of other letters, marks and digits, which a
// single hyphen or apostrophe does not end. An [Invisible] character neither starts a word nor splits one.
func Words(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(s); {
			r, size := utf8.DecodeRuneInString(s[start:])
			end := start + size
			switch {
			case isAlphanumeric(s[start]):
				end = wordEnd(s, end)
			case r < utf8.RuneSelf, isChinesePunctuation(r):
				start = end
				continue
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

// Invisible reports whether r is drawn as nothing, as a zero-width joiner or a Hangul filler is. White space is not.
func Invisible(r rune) bool {
	if r < 0xAD || 0x4E00 <= r && r <= 0x9FFF {
		return false
	}
	const brailleBlank = 0x2800
	return r == brailleBlank || unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// These two spare the commonest characters a search of Unicode's tables, which is slow inside a guest.

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

func isChinesePunctuation(r rune) bool {
	return r == '、' || r == '。' || '！' <= r && r <= '／' || '：' <= r && r <= '？'
}

func startsWord(r rune) bool {
	return !Unspaced(r) && (unicode.IsLetter(r) || unicode.IsNumber(r)) && !Invisible(r)
}

func wordEnd(s string, end int) int {
	for end < len(s) {
		if isAlphanumeric(s[end]) {
			end++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[end:])
		switch r {
		case ' ', ',', '.', '，', '。':
			return end
		case '-', '\'', '’', '‐', '‑', '\u00ad':
			if next, _ := utf8.DecodeRuneInString(s[end+size:]); !startsWord(next) {
				return end
			}
		default:
			if startsWord(r) || r >= 0x300 && unicode.IsMark(r) {
				break
			}
			// From Thai on, scripts use the zero-width space to part their words.
			const zeroWidthSpace, thai = 0x200B, 0x0E00
			rest := strings.TrimLeftFunc(s[end:], Invisible)
			if next, _ := utf8.DecodeRuneInString(rest); !startsWord(next) || r == zeroWidthSpace && next >= thai {
				return end
			}
			size = len(s) - len(rest) - end
		}
		end += size
	}
	return end
}
