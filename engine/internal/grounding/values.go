package grounding

import (
	"regexp"
	"slices"
	"strings"

	"sluice.example/sluice/rules/wording"
)

// longestValue is in words. A longer value is a sentence in its writer's own words, and was not meant to be copied.
const longestValue = 6

var (
	quotedKey = wording.Pattern(`^"(?:[^"\\]|\\.)*" ?: `)
	afterKey  = wording.Pattern(`^[\p{L}\d_ -]*"? *[:=](?:[^/]|$)`)
	// compactCode matches a code that has been put in its compact form. Its group leaves out a telephone's country code.
	compactCode = wording.Pattern(`^(?:\+\d{1,3}(\d{9})|(\w{7,40}))$`)
)

// isValue reports whether a token is in a value of a data file, and not in a key.
func (c *comparison) isValue(i int) bool {
	const longestKey = 60
	tok := c.tokens[i]
	if !c.isData() {
		return false
	} else if key := quotedKey().FindString(c.plain); key != "" {
		return tok.start >= len(key)
	}
	return tok.figure.IsTime() || !afterKey().MatchString(c.plain[tok.end:min(len(c.plain), tok.end+longestKey)])
}

// compareValue flags a short value of a data file that has a word which neither the sources nor the task has.
// It takes back every flag of a value that the sources have in another form.
func (c *comparison) compareValue() {
	first, last, size, isAbsent := -1, 0, 0.0, false
	for i, tok := range c.tokens {
		if !c.isValue(i) || tok.key == "" && tok.kind != hanToken {
			continue
		} else if first < 0 {
			first = i
		}
		last, size = i, size+tok.size()
		isKnown := c.sources.hasKey(tok.key) || c.sources.hasWord(tok.word)
		isAbsent = isAbsent || tok.kind == wordToken && !isKnown || tok.kind == hanToken && !c.sources.hasText(tok.key)
	}
	if first < 0 || size > longestValue {
		return
	}
	value := c.between(first, last+1)
	if strings.HasSuffix(c.gap(first), "+") {
		value = "+" + value
	}
	isLiteral := set("true false null")(strings.ToLower(value)) && !strings.HasSuffix(c.gap(first), `"`)
	if isAbsent && !isLiteral && c.sources.useLanguage(c.language.of(value)) {
		c.flag(Flag{Kind: Values, Reason: Values.absence(value)}, first, last+1)
	}
	if c.statement.Flags != nil && (c.sources.hasSpaced(value) || c.sources.hasUnit(value)) {
		c.statement.Flags = nil
	}
}

// hasSpaced reports whether the sources have a code, such as a bank account's, in groups.
func (s *Sources) hasSpaced(code string) bool {
	match := compactCode().FindStringSubmatch(strings.ToLower(code))
	if match == nil || s.hasText(code) || !hasDigit(code) {
		return false
	}
	pattern := strings.Join(strings.Split(match[1]+match[2], ""), `[ ()-]{0,2}`) + `\b`
	if match[2] != "" {
		pattern = `\b` + pattern
	}
	return regexp.MustCompile(pattern).MatchString(s.all)
}

// hasUnit reports whether a word, such as GBP, names the unit of a figure of the sources.
func (s *Sources) hasUnit(word string) bool {
	for named := range wording.Figures("2 " + word) {
		return named.Unit != "" && named.End == len("2 "+word) && slices.ContainsFunc(s.Passages, func(p *Passage) bool {
			return slices.ContainsFunc(p.tokens, func(tok token) bool { return tok.figure.Unit == named.Unit })
		})
	}
	return false
}
