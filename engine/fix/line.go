package fix

import (
	"strings"

	"sluice.example/sluice/rules/api"
)

// spliced takes from a reply to one line only its change around the offending line[first:past], or returns "".
// Shown a line that stops in mid-sentence, a model finishes the sentence with words of its own.
func spliced(line, reply string, first, past int) string {
	const anchor = 2 // This many words must be unchanged on each side, beyond one that may change.
	start, offending, end := line[:first], line[first:past], line[past:]
	before, after := strings.SplitAfter(start, " "), strings.SplitAfter(end, " ")
	from, to := max(len(before)-2, 0), min(len(after), 2)
	left, right := strings.Join(before[max(from-anchor, 0):from], ""), strings.Join(after[to:min(to+anchor, len(after))], "")
	if strings.TrimSpace(right) == "" { // This happens in a padded table cell.
		right = ""
	}
	_, middle, found := strings.Cut(reply, left)
	if right != "" && found {
		middle, _, found = strings.Cut(middle, strings.TrimRight(right, " "))
	}
	head, tail := strings.Join(before[:from], ""), strings.Join(after[to:], "")
	old := line[len(head) : len(line)-len(tail)]
	if right == "" { // The reply must stop where the line does.
		last := old[strings.LastIndexByte(strings.TrimRight(old, " "), ' ')+1:]
		if at := strings.Index(middle, last); at >= 0 && !strings.Contains(offending, last) {
			middle = middle[:at+len(last)]
		} else if api.CountWords(middle) > api.CountWords(old) {
			return ""
		}
	}
	if words := api.CountWords(middle) - api.CountWords(old); !found || words > 2 || words < -api.CountWords(offending) {
		return ""
	}
	return head + middle + tail
}
