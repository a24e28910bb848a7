package rules

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"sluice.example/sluice/rules/api"
)

// forms finds a name from another form of it.
// It is keyed by the set of a name's letters and digits, so that no search compares all the names.
type forms map[string][]form

// A form is one way to write a name.
type form struct {
	letters []rune
	name    string
}

// lettersOf leaves out letter case, accents and punctuation, in which generators' slugs differ.
// A mark between digits stays, since 1.12 is not 11.2.
func lettersOf(text string) (letters []rune, key string) {
	gap := false
	for _, r := range norm.NFKD.String(strings.ToLower(text)) {
		switch {
		case unicode.IsDigit(r) && gap && len(letters) > 0 && unicode.IsDigit(letters[len(letters)-1]):
			letters, gap = append(letters, '-', r), false
		case unicode.IsLetter(r), unicode.IsDigit(r):
			letters, gap = append(letters, r), false
		default:
			gap = true
		}
	}
	return letters, string(slices.Compact(slices.Sorted(slices.Values(letters))))
}

func (f forms) add(written, name string) {
	if letters, key := lettersOf(written); key != "" {
		f[key] = append(f[key], form{letters, name})
	}
}

func (f forms) addStems(names []string) {
	for _, name := range names {
		f.add(stemOf(name), stemOf(name))
	}
}

// has reports whether any name has exactly a text's letters.
func (f forms) has(text string) bool {
	letters, key := lettersOf(text)
	return slices.ContainsFunc(f[key], func(candidate form) bool { return slices.Equal(letters, candidate.letters) })
}

// only returns the one name that has a text's letters, or "".
func (f forms) only(text string) (name string) {
	letters, key := lettersOf(text)
	if len(f[key]) > mostCompared {
		return ""
	}
	for _, candidate := range f[key] {
		switch {
		case candidate.name == name || !slices.Equal(letters, candidate.letters) && !isSlip(letters, candidate.letters):
		case name != "":
			return ""
		default:
			name = candidate.name
		}
	}
	return name
}

// isSlip reports whether two names differ only by two neighbouring letters that are swapped, or by one that is doubled.
// Such a slip adds no letter, so it cannot turn a word into its opposite. In a short name it may still make another word.
func isSlip(a, b []rune) bool {
	const shortest = 5
	if len(a) > len(b) {
		a, b = b, a
	}
	at := 0
	for at < len(a) && a[at] == b[at] {
		at++
	}
	isLetter := func(r rune) bool { return unicode.IsLetter(r) && !api.Unspaced(r) }
	switch {
	case len(a) < shortest || !isLetter(b[at]):
		return false
	case len(a) == len(b):
		return at+1 < len(a) && isLetter(a[at]) && a[at] == b[at+1] && a[at+1] == b[at] && slices.Equal(a[at+2:], b[at+2:])
	}
	return at > 0 && b[at] == b[at-1] && slices.Equal(a[at:], b[at+1:])
}
