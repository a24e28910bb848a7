package repair

import (
	"slices"
	"strings"

	"sluice.example/sluice/rules/wording"
)

var (
	// markedUp matches a code span or an emphasis that has no markup inside it.
	markedUp   = wording.Pattern("`[^`]+`|\\*\\*[^*_`]+\\*\\*|\\*[^*_`\\s][^*_`]*\\*|\\b_[^*_`]+_\\b")
	apostrophe = wording.Pattern(`(\pL)'(\pL)`)
)

// withMarkupOf gives the words that a rewrite has kept the code spans, emphasis and curly apostrophes that they had in old.
// A small model often drops those as it copies.
func withMarkupOf(old, text string) string {
	if strings.Contains(old, "’") && !strings.Contains(old, "'") {
		text = apostrophe().ReplaceAllString(text, "$1’$2")
	}
	for _, at := range markedUp().FindAllStringIndex(old, -1) {
		marked := old[at[0]:at[1]]
		inner := strings.Trim(marked, marked[:1])
		was, now := wholeWords(old, inner), wholeWords(text, inner)
		i := slices.IndexFunc(was, func(place span) bool { return place.start > at[0] })
		if i < 0 || len(was) != len(now) {
			continue
		}
		isMarked := func(place []int) bool { return now[i].overlaps(span{place[0], place[1]}) }
		if !slices.ContainsFunc(markedUp().FindAllStringIndex(text, -1), isMarked) {
			text = text[:now[i].start] + marked + text[now[i].end:]
		}
	}
	return text
}

// wholeWords returns the places of a phrase in a text, except those inside a longer word.
func wholeWords(text, phrase string) (places []span) {
	done := 0
	for before := range strings.SplitSeq(text, phrase) {
		start := done + len(before)
		done = start + len(phrase)
		if done <= len(text) && !isAlphabetic(wording.LastRune(text[:start])) && !isAlphabetic(wording.FirstRune(text[done:])) {
			places = append(places, span{start, done})
		}
	}
	return places
}
