package withhold

import (
	"index/suffixarray"
	"regexp"
	"slices"
	"strings"
)

// A secret is a text that may not reach a model. It is found in any case of ASCII letters, with or without its commas and spaces.
type secret string

// pattern returns a regular expression for the secret as a whole word.
func (s secret) pattern() string {
	pattern := strings.NewReplacer(",", ",?", " ", " ?").Replace(regexp.QuoteMeta(string(s)))
	if isWordByte(s[0]) {
		pattern = `\b` + pattern
	}
	if isWordByte(s[len(s)-1]) {
		pattern += `\b`
	}
	return pattern
}

func isWordByte(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// An index finds secrets in a text. A column may hold thousands, so no search reads all of the text.
type index struct{ *suffixarray.Index }

func newIndex(text string) index { return index{suffixarray.New(lowerASCII(text))} }

// lowerASCII keeps every offset, as [strings.ToLower] would not.
func lowerASCII(text string) []byte {
	data := []byte(text)
	for i, c := range data {
		if 'A' <= c && c <= 'Z' {
			data[i] |= 0x20
		}
	}
	return data
}

// find returns the start and end of each place where a secret stands as a whole word.
func (x index) find(s secret) (places [][2]int) {
	text, spaced := x.Bytes(), string(s)
	forms := []string{spaced, strings.ReplaceAll(spaced, " ", ""), strings.ReplaceAll(spaced, ",", "")}
	isInWord := func(at int) bool { return at > 0 && at < len(text) && isWordByte(text[at-1]) && isWordByte(text[at]) }
	slices.Sort(forms)
	for _, form := range slices.Compact(forms) {
		for _, at := range x.Lookup(lowerASCII(form), -1) {
			if !isInWord(at) && !isInWord(at+len(form)) {
				places = append(places, [2]int{at, at + len(form)})
			}
		}
	}
	return places
}
