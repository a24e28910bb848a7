package textrule

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"sluice.example/sluice/rules/internal/pattern"
	"sluice.example/sluice/rules/internal/prose"
	"sluice.example/sluice/rules/wording"
)

var (
	styles = []string{"sentence", "title", "chicago", "lower", "upper"}
	// A title leaves these words in lower case. Chicago's style also leaves the longer prepositions.
	smallWords   = strings.Fields("a an and as at but by en for if in nor of off on or per so the to up v via vs yet")
	prepositions = strings.Fields(`aboard about above across after against along amid among around before behind below beneath beside besides between beyond
		despite down during except from inside into like near onto outside over past since than through throughout toward towards under underneath unlike until upon versus with within without`)
	spacedWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN` + prose.Mask + `]\S*`) })
)

// A casing is a style of capitals.
type casing struct {
	style string
	options
}

func (c Compiler) capitalized(first any, o options) (judge, error) {
	style, _ := first.(string)
	if !slices.Contains(styles, style) {
		return nil, fmt.Errorf("there is no style %q; %s", style, wording.DidYouMean(style, styles))
	}
	names, err := c.set(o.except, options{matchCase: true})
	k := casing{style, o}
	return func(ctx context.Context, a area, report func(fault)) error {
		excepted, err := names.Find(ctx, a.Text, a.ranges)
		for _, r := range a.ranges {
			if want, share := k.recase(a.Text, r, excepted); share < k.share {
				report(fault{Range: r, expected: want, advise: func(quoted string) (string, string) {
					return quoted + " is not in " + strings.Replace(style, "chicago", "title", 1) + " case", "Write " + quote(want) + ", and keep the capitals of any names"
				}})
			}
		}
		return err
	}, err
}

// recase returns a range as the style would have it, and the share of its words that are so already.
func (k casing) recase(text *prose.Text, r prose.Range, excepted []pattern.Match) (want string, share float64) {
	all := text.String()
	words := spacedWord().FindAllStringIndex(all[r.Start:r.End], -1)
	var out strings.Builder
	done, wrong, previous, first := r.Start, 0, "", true
	for i, at := range words {
		place := prose.Range{Start: r.Start + at[0], End: r.Start + at[1]}
		word := all[place.Start:place.End]
		follows := func(mark string) bool { return strings.HasSuffix(previous, mark) }
		if right := k.word(word, first, i == len(words)-1 || follows(":")); right != word && !overlaps(excepted, place) && !slices.ContainsFunc(k.after, follows) {
			out.WriteString(text.Quote(prose.Range{Start: done, End: place.Start}) + strings.ReplaceAll(right, prose.Mask, "…"))
			done, wrong = place.End, wrong+1
			if first && k.style == "sentence" { // No share excuses this.
				wrong = len(words)
			}
		}
		previous, first = word, first && strings.Trim(word, "0123456789.") == "" && strings.Contains(word, ".") // A heading's number is no word.
	}
	return out.String() + text.Quote(prose.Range{Start: done, End: r.End}), float64(max(1, len(words))-wrong) / float64(max(1, len(words)))
}

// word returns a word as the style would have it. A word with capitals inside it, such as API or macOS, is a name.
func (k casing) word(word string, first, last bool) string {
	switch k.style {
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
	if len(letters) == 0 || slices.ContainsFunc(letters[1:], unicode.IsUpper) || k.style == "sentence" && len(letters) == 1 && startsUpper(word) {
		return word
	}
	lower, rest := strings.ToLower(string(letters)), word[len(string(letters)):]
	isSmall := slices.Contains(smallWords, lower) || k.style == "chicago" && slices.Contains(prepositions, lower)
	if first || k.style != "sentence" && (last || !isSmall) {
		return capitalize(lower) + rest
	}
	return lower + rest
}
