package workflow

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Patterns are the entries of a stage's withhold.
type Patterns []*regexp.Regexp

// anyCase is the prefix that makes each pattern ignore case.
const anyCase = "(?i)"

// PatternOf returns a pattern as its author wrote it.
func PatternOf(re *regexp.Regexp) string { return strings.TrimPrefix(re.String(), anyCase) }

// Match returns the first pattern that matches a text, or nil.
// A miss would leak a secret, so a pattern is also tried on the text as a reader sees it, and as a literal: "$5,000" finds that sum.
func (patterns Patterns) Match(text string) *regexp.Regexp {
	if len(patterns) == 0 {
		return nil
	}
	seen := asSeen(text)
	for _, re := range patterns {
		if re.MatchString(text) || re.MatchString(seen) || strings.Contains(seen, literalOf(re)) {
			return re
		}
	}
	return nil
}

// literals maps the source of each pattern to the result of [literalOf].
var literals sync.Map

// literalOf returns a pattern as plain text that a reader sees. It is computed once, since a pattern is tried on every sentence.
func literalOf(re *regexp.Regexp) string {
	known, _ := literals.Load(re.String())
	literal, ok := known.(string)
	if !ok {
		literal = asSeen(PatternOf(re))
		literals.Store(re.String(), literal)
	}
	return literal
}

// asSeen returns a text in lower case, with single plain spaces, straight apostrophes and no invisible characters.
func asSeen(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		} else if r == '’' {
			return '\''
		}
		return unicode.ToLower(r)
	}, text)), " ")
}
