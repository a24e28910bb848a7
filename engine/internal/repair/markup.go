package repair

import (
	"regexp"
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
		i := slices.IndexFunc(was, func(place []int) bool { return place[0] > at[0] })
		if i < 0 || len(was) != len(now) {
			continue
		}
		isMarked := func(place []int) bool { return place[0] < now[i][1] && now[i][0] < place[1] }
		if !slices.ContainsFunc(markedUp().FindAllStringIndex(text, -1), isMarked) {
			text = text[:now[i][0]] + marked + text[now[i][1]:]
		}
	}
	return text
}

// wholeWords returns the places of a phrase in a text, except those inside a longer word.
func wholeWords(text, phrase string) [][]int {
	re, err := regexp.Compile(regexp.QuoteMeta(phrase))
	if err != nil { // The phrase is not UTF-8.
		return nil
	}
	return slices.DeleteFunc(re.FindAllStringIndex(text, -1), func(at []int) bool {
		return isAlphabetic(wording.LastRune(text[:at[0]])) || isAlphabetic(wording.FirstRune(text[at[1]:]))
	})
}
