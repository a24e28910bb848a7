package workflow

import (
	"regexp"
	"strings"
	"unicode"
)

// A Pattern is an entry of a stage's withhold. It ignores case.
type Pattern struct {
	*regexp.Regexp
	// Written is the pattern as its author wrote it, and literal is that text as a reader sees it.
	Written, literal string
}

// CompilePattern returns an error if the text is no regular expression.
func CompilePattern(text string) (*Pattern, error) {
	re, err := regexp.Compile("(?i)" + text)
	return &Pattern{re, text, asSeen(text)}, err
}

// Patterns are all the entries of a stage's withhold.
type Patterns []*Pattern

// Match returns the first pattern that matches a text, or nil.
// A miss would leak a secret, so a pattern is also tried on the text as a reader sees it, and as a literal: "$5,000" finds that sum.
func (patterns Patterns) Match(text string) *Pattern {
	if len(patterns) == 0 {
		return nil
	}
	seen := asSeen(text)
	for _, p := range patterns {
		if p.MatchString(text) || p.MatchString(seen) || strings.Contains(seen, p.literal) {
			return p
		}
	}
	return nil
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
