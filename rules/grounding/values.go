package grounding

import "strings"

// longestValue is in words. A longer value is a sentence in its writer's own words, and was not meant to be copied.
const longestValue = 6

// compareValue flags a short value of a data file that has a word which neither the sources nor the task has.
func (c *comparison) compareValue() {
	first, last, size, isAbsent := -1, 0, 0.0, false
	for i, tok := range c.tokens {
		if !c.isValue(i) || tok.key == "" {
			continue
		} else if first < 0 {
			first = i
		}
		last, size = i, size+tok.size()
		isKnown := c.sources.byKey[tok.key] != nil || c.sources.given.keys[tok.key] || c.sources.hasWord(tok.word)
		if tok.kind == hanToken { // Its key has the next character too, which the last of a value lacks.
			isKnown = c.sources.hasText(tok.word)
		}
		isAbsent = isAbsent || !isKnown && tok.kind <= hanToken
	}
	if !isAbsent || size > longestValue || !c.sources.speak(c.language.of(c.between(first, last+1))) {
		return
	}
	value := c.between(first, last+1)
	if lower := strings.ToLower(value); lower != "true" && lower != "false" && lower != "null" {
		c.flag(Flag{Kind: Values, Reason: Values.absence(value)}, first, last+1)
	}
}
