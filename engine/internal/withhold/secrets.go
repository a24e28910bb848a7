package withhold

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

var digits = wording.Pattern(`\d(?:[\d,.]*\d)?`)

// secretsOf returns each figure, name and piece of code in a text, unless the model is told it anyway.
func secretsOf(text string, isKnown func(secret) bool) (secrets []secret) {
	add := func(forms ...string) {
		if i := slices.IndexFunc(forms, func(form string) bool { return len(form) > 1 && !isKnown(secret(form)) }); i >= 0 {
			secrets = append(secrets, secret(forms[i]))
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
	return secrets
}

// groupDigits puts commas into a whole number that has none, so that its pattern finds it either way.
func groupDigits(number string) string {
	if len(number) <= 3 || strings.ContainsAny(number, ",.") {
		return number
	}
	return fmt.Sprint(groupDigits(number[:len(number)-3]), ",", number[len(number)-3:])
}
