package withhold

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

var digits = wording.Pattern(`\d(?:[\d,.]*\d)?`)

// secretsOf returns a pattern for each figure, name and piece of code that appears in text and not in rest.
func secretsOf(text, rest string) (patterns []string) {
	add := func(literals ...string) {
		for _, literal := range literals {
			pattern := strings.NewReplacer(",", ",?", " ", " ?").Replace(regexp.QuoteMeta(literal))
			if isWordByte(literal[0]) {
				pattern = `\b` + pattern
			}
			if isWordByte(literal[len(literal)-1]) {
				pattern += `\b`
			}
			if re, err := regexp.Compile("(?i)" + pattern); err == nil && len(literal) > 1 && !re.MatchString(rest) {
				patterns = append(patterns, pattern)
				return
			}
		}
	}
	for f := range wording.Figures(text) {
		if number := digits().FindString(text[f.Start:f.End]); number != "" {
			add(groupDigits(number), text[f.Start:f.End])
		}
	}
	for _, code := range wording.Code(text) {
		if code != "" {
			add(code)
		}
	}
	for at, word := range api.Words(text) {
		first, _ := utf8.DecodeRuneInString(word)
		next, _ := utf8.DecodeRuneInString(strings.TrimLeft(text[at+len(word):], " "))
		// The first word is always capitalized, so it counts as a name only if the next word is capitalized too.
		if unicode.IsUpper(first) && (api.CountWords(text[:at]) > 0 || unicode.IsUpper(next)) && len(wording.Terms(word)) > 0 {
			add(strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "’s"))
		}
	}
	return patterns
}

func isWordByte(c byte) bool {
	return c < utf8.RuneSelf && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)))
}

// groupDigits puts commas into a whole number that has none, so that its pattern finds it either way.
func groupDigits(number string) string {
	if len(number) <= 3 || strings.ContainsAny(number, ",.") {
		return number
	}
	return fmt.Sprint(groupDigits(number[:len(number)-3]), ",", number[len(number)-3:])
}
