// Package wording compares texts by their words and figures, in English and Chinese, and finds the name that a
// misspelling meant. It is shared by Sluice's own packages, and is no promised API.
//
// It compiles into guests, so it does no work at start-up: each table and pattern is built when first used.
package wording

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kljensen/snowball/english"

	"sluice.example/sluice/rules/api"
)

// stopWords say nothing of a subject. They include the words of a template's guidance.
var stopWords = sync.OnceValue(func() []string {
	return strings.Fields(`a an and are as at be by can describe do does each explain for from give has have how if in into is it
		its list mention not of on one or say section that the their them then there these they this to was what when where which
		who why will with write you your about all also am any been being both but could did had he her him his i me my no now our
		she so some such than those us we were while would please kindly however additionally furthermore moreover therefore`)
})

// Terms returns what a text is about: the stems of its words and, in Chinese
// and Japanese, each pair of neighbouring characters.
func Terms(text string) map[string]bool {
	terms := map[string]bool{}
	previous, previousEnd := "", -1
	for at, word := range api.Words(text) {
		if !api.Unspaced(FirstRune(word)) {
			if term := Term(word); term != "" {
				terms[term] = true
			}
			continue
		}
		if at == previousEnd {
			terms[previous+word] = true
		}
		previous, previousEnd = word, at+len(word)
	}
	return terms
}

// Term returns the stem of a word that is written with spaces around it, or "" if the word says nothing of a subject.
func Term(word string) string {
	word = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(word), "'s"), "’s")
	if slices.Contains(stopWords(), word) {
		return ""
	}
	return stem(word)
}

// stem also drops what follows the first six letters, so that "electric" and "electrician" are one term.
func stem(word string) string {
	if rest, ok := strings.CutSuffix(word, "able"); ok && len(rest) > 3 {
		word = rest
	}
	word = english.Stem(word, true)
	if letters := []rune(word); len(letters) > 6 {
		return string(letters[:6])
	}
	return word
}

// Shared returns the fraction of terms that other has too.
func Shared(terms, other map[string]bool) float64 {
	count := 0
	for term := range terms {
		if other[term] {
			count++
		}
	}
	return float64(count) / float64(max(len(terms), 1))
}

// Pattern returns a regular expression that is compiled when first used, so that it costs nothing at start-up.
func Pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}
