package textrule

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/internal/prose"
	"sluice.example/sluice/rules/wording"
)

// inCaseOf returns a replacement in the letter case of its range: in capitals, in title case, or with an opening
// capital. With ownCapital, the term itself opens with a capital. The flag mayBeName says that the text around the
// range does not explain its capitals.
func inCaseOf(all string, r prose.Range, replacement string, ownCapital bool) (cased string, mayBeName bool) {
	const near = 60
	actual, before, after := all[r.Start:r.End], all[max(0, r.Start-near):r.Start], all[r.End:min(len(all), r.End+near)]
	if !startsUpper(actual) || ownCapital && !startsSentence(before) {
		return replacement, false
	}
	after, _, _ = strings.Cut(after, "\n")
	before = before[strings.LastIndexByte(before, '\n')+1:]
	left, right := wordsOf(before), wordsOf(after)
	around := slices.Concat(left[max(0, len(left)-4):], right[:min(len(right), 4)])
	isCapitals := func(text string) bool { return text == strings.ToUpper(text) }
	switch {
	case !ownCapital && isCapitals(actual) && len(wordsOf(actual)) > 0 && !isCapitals(replacement):
		if isShouted := len(around) > 0 && isCapitals(strings.Join(around, "")); isShouted || !startsUpper(replacement) {
			return strings.ToUpper(replacement), !isShouted
		}
	case isTitle(slices.Concat(around, wordsOf(actual))) && !strings.ContainsAny(after, ".,") && len(around) > 0:
		words := strings.Split(replacement, " ")
		for i, word := range words {
			if i == 0 || !slices.Contains(smallWords, word) {
				words[i] = capitalize(word)
			}
		}
		return strings.Join(words, " "), false
	}
	cased = capitalize(replacement)
	return cased, cased != replacement && !startsSentence(before)
}

// wordsOf returns the words that have two letters or more, in a script that has capitals.
func wordsOf(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsUpper(r) && !unicode.IsLower(r) })
	return slices.DeleteFunc(words, func(word string) bool { return utf8.RuneCountInString(word) < 2 })
}

func isTitle(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !startsUpper(word) && !slices.Contains(smallWords, word) })
}

func startsUpper(text string) bool { return unicode.IsUpper(wording.FirstRune(text)) }

func startsSentence(before string) bool {
	last, size := utf8.DecodeLastRuneInString(strings.TrimRight(before, ` "'“‘()”’`))
	return size == 0 || strings.ContainsRune("\n.!?:。！？", last)
}

// capitalize leaves alone a first word that has capitals of its own, such as iOS.
func capitalize(text string) string {
	word, _, _ := strings.Cut(text, " ")
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 || strings.ContainsFunc(word, unicode.IsUpper) {
		return text
	}
	return string(unicode.ToTitle(first)) + text[size:]
}
