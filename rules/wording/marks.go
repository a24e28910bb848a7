package wording

import (
	"cmp"
	"strings"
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
