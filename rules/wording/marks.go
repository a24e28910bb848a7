package wording

import "strings"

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
