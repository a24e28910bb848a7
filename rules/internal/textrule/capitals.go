package textrule

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/rules/internal/pattern"
	"sluice.example/sluice/rules/internal/prose"
	"sluice.example/sluice/rules/wording"
)

var (
	styles = []string{"sentence", "title", "chicago", "lower", "upper"}
	// A title leaves these words in lower case. Chicago's style also leaves the longer prepositions.
	smallWords   = strings.Fields("a an and as at but by en for if in nor of off on or per so the to up v via vs yet")
	prepositions = strings.Fields(`aboard about above across after against along amid among around before behind below beneath
		beside besides between beyond despite down during except from inside into like near onto outside over past since
		than through throughout toward towards under underneath unlike until upon versus with within without`)
	spacedWord = wording.Pattern(`[\pL\pN` + prose.Mask + `]\S*`)
)

// capitalized takes the exceptions for its patterns, since an exception excuses its own words and not the whole heading.
func (r *Rule) capitalized(first any) (err error) {
	style, _ := first.(string)
	if !slices.Contains(styles, style) {
		return fmt.Errorf("there is no style %q; %s", style, wording.DidYouMean(style, styles))
	}
	r.findFaults = func(a area, excepted []pattern.Match) (faults []fault) {
		for _, place := range a.ranges {
			if want, share := r.recase(style, a.Text, place, excepted); share < r.share {
				faults = append(faults, fault{
					Range: place, expected: want,
					message:    Quote(a.Quote(place)) + " is not in " + strings.Replace(style, "chicago", "title", 1) + " case",
					suggestion: "Write " + Quote(want) + ", and keep the capitals of any names",
				})
			}
		}
		return faults
	}
	r.patterns, err = r.compile(r.except, true, true)
	r.except = nil
	return err
}

// recase returns a range as the style would have it, and the share of its words that are so already.
func (o options) recase(style string, text *prose.Text, r prose.Range, excepted []pattern.Match) (want string, share float64) {
	all := text.String()
	words := spacedWord().FindAllStringIndex(all[r.Start:r.End], -1)
	var out strings.Builder
	done, wrong, previous, first := r.Start, 0, "", true
	for i, at := range words {
		place := prose.Range{Start: r.Start + at[0], End: r.Start + at[1]}
		word := all[place.Start:place.End]
		follows := func(mark string) bool { return strings.HasSuffix(previous, mark) }
		right := inStyle(style, word, first, i == len(words)-1 || follows(":"))
		if right != word && !overlaps(excepted, place) && !slices.ContainsFunc(o.after, follows) {
			out.WriteString(text.Quote(prose.Range{Start: done, End: place.Start}) + strings.ReplaceAll(right, prose.Mask, "…"))
			done, wrong = place.End, wrong+1
			if first && style == "sentence" { // No share excuses this.
				wrong = len(words)
			}
		}
		isNumber := strings.Trim(word, "0123456789.") == "" && strings.Contains(word, ".") // A heading's number is no word.
		previous, first = word, first && isNumber
	}
	count := max(1, len(words))
	return out.String() + text.Quote(prose.Range{Start: done, End: r.End}), float64(count-wrong) / float64(count)
}

// inStyle returns a word as the style would have it. A word with capitals inside it, such as API or macOS, is a name.
func inStyle(style, word string, first, last bool) string {
	switch style {
	case "lower":
		return strings.ToLower(word)
	case "upper":
		return strings.ToUpper(word)
	}
	head := word
	if end := strings.IndexAny(word, "-'’/"); end > 0 {
		head = word[:end]
	}
	letters := []rune(strings.TrimRightFunc(head, unicode.IsPunct))
	isInitial := len(letters) == 1 && startsUpper(word)
	if len(letters) == 0 || slices.ContainsFunc(letters[1:], unicode.IsUpper) || style == "sentence" && isInitial {
		return word
	}
	lower, rest := strings.ToLower(string(letters)), word[len(string(letters)):]
	isSmall := slices.Contains(smallWords, lower) || style == "chicago" && slices.Contains(prepositions, lower)
	if first || style != "sentence" && (last || !isSmall) {
		return capitalize(lower) + rest
	}
	return lower + rest
}
