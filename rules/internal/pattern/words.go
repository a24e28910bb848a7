package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// wordClass is what \w stands for: digits, and the Latin, Greek and Cyrillic letters with their accents.
// It ends with a class, so that a hyphen may follow it as one may follow \w.
const wordClass = "A-Za-z_À-ÖØ-öø-ɏ\u0300-\u036FͰ-ϿЀ-ԯḀ-῾" + `\d`

// A script is a kind of letter that runs on into a word with others of its kind.
type script int

const (
	noWord script = iota // Spaces and punctuation are this, and so is any script that does not space its words.
	alphabetic
	hangul // A Korean particle is written straight after a Latin word.
)

func scriptOf(r rune) script {
	switch {
	case r < utf8.RuneSelf:
		if 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_' {
			return alphabetic
		}
	case api.Unspaced(r), 0x3000 <= r && r <= 0x30FF, 0xFF61 <= r && r <= 0xFF9F:
	case unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan):
	case unicode.Is(unicode.Hangul, r):
		return hangul
	case unicode.In(r, unicode.L, unicode.Mn, unicode.Mc, unicode.Nd) && !unicode.Is(unicode.Variation_Selector, r):
		return alphabetic
	}
	return noWord
}

// InWord reports whether an offset lies between two letters of one word.
func InWord(text string, at int) bool {
	s := scriptOf(wording.LastRune(text[:at]))
	return s != noWord && s == scriptOf(wording.FirstRune(text[at:]))
}

// hasAccents reports whether a text has a letter that \w takes in and Go's \b does not.
func hasAccents(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return 'À' <= r && r < 0x2000 && scriptOf(r) == alphabetic })
}

// fold gives all cases of a letter one form of the same length, so that offsets still hold.
func fold(text string) []byte {
	out := []byte(text)
	for at := 0; at < len(out); at++ {
		switch c := out[at]; {
		case 'A' <= c && c <= 'Z':
			out[at] = c | 0x20
		case c < 0xC0, 0xE3 <= c && c <= 0xE9: // Chinese and Japanese characters, which have no case, start with these bytes.
		default:
			r, size := utf8.DecodeRune(out[at:])
			least := r
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				if utf8.RuneLen(other) == size {
					least = min(least, other)
				}
			}
			if least != r {
				utf8.EncodeRune(out[at:], least)
			}
		}
	}
	return out
}
