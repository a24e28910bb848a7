package wording

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
)

// IsQuestion reports whether a text ends in a question mark.
func IsQuestion(text string) bool { return endsIn(text, "?？") }

// IsLeadIn reports whether a text ends in a colon.
func IsLeadIn(text string) bool { return endsIn(text, ":：") }

// IsEnded reports whether a text ends as a sentence does.
func IsEnded(text string) bool { return endsIn(text, ".!?。！？") }

func endsIn(text, marks string) bool {
	text = strings.TrimRight(text, " \"”’)）*_")
	return strings.TrimRight(text, marks) != text
}

// Cut divides a text into parts of at most so many bytes, at a line's end or a space where it can.
func Cut(text string, longest int) (parts []string) {
	for len(text) > longest {
		head := strings.ToValidUTF8(text[:longest], "")
		end := cmp.Or(strings.LastIndexByte(head, '\n')+1, strings.LastIndexByte(head, ' ')+1, len(head), longest)
		parts, text = append(parts, text[:end]), text[end:]
	}
	return append(parts, text)
}

var code = Pattern("`[^`]+`" + `|https?://[^\s)>]*[^\s)>.,。，]|\B--?[a-zA-Z][\w-]*|` +
	`\b[a-zA-Z][a-zA-Z0-9]+(?:[_.@]\w{2,})+|~?\B(?:/[\w.-]*\w){2,}`)

// Code lists what a piece of Markdown must spell exactly: inline code without its backquotes, addresses, flags, paths and identifiers.
func Code(markdown string) (found []string) {
	for _, match := range code().FindAllString(markdown, -1) {
		found = append(found, strings.Trim(match, "` "))
	}
	return found
}

// IsChinese reports whether a text is mostly Han characters, with no kana.
func IsChinese(text string) bool {
	han, all := 0, 0
	for _, word := range api.Words(text) {
		switch r := FirstRune(word); {
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			return false
		case api.Unspaced(r):
			han++
		}
		all++
	}
	return 3*han > all
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' || '０' <= r && r <= '９' }

// InWord reports whether a character makes one word with its neighbours, as a Chinese one does not.
func InWord(r rune) bool {
	return r == '_' || (unicode.IsLetter(r) || unicode.IsDigit(r)) && !api.Unspaced(r)
}

// LineEnd returns the offset just past the line that holds an offset.
func LineEnd(text string, at int) int {
	if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(text)
}

// FirstRune returns a text's first character, or utf8.RuneError.
func FirstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

// LastRune returns a text's last character, or utf8.RuneError.
func LastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}
