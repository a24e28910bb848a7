package facts

import (
	"regexp"
	"strings"
	"unicode"

	"sluice.example/sluice/rules/wording"
)

// A mark is a stretch of text that stands among prose but is not prose.
type mark struct {
	start, end int
	// shown says that a reader sees it, as with a path. Otherwise the generator takes it out, as with an attribute list.
	shown bool
}

const attribute = `(?:[#.][\pL_][\pL\pN_:.-]*|[\w-]+=(?:"[^"]*"|'[^']*'|[^\s"'{},]+))`

var (
	attributeList = wording.Pattern(`^\{(?::[^{}\n]*|\s*` + attribute + `(?:\s+` + attribute + `)*\s*)\}`)
	attributeID   = wording.Pattern(`(?:^|[\s{:])(?:#([^\s}]+)|id=["']?([^\s"'}]+))`)
	roleName      = wording.Pattern(`^\{[a-z][\w:-]*\}$`)
	alertMarker   = wording.Pattern(`^\[![A-Za-z-]+\][+-]?`)
	wikiLink      = wording.Pattern(`^\[\[[^\[\]|\n]+(?:\||\]\])`)
	label         = wording.Pattern(`^\[[^\[\]\n]+\]`)
	emojiName     = wording.Pattern(`^:[a-z+][a-z0-9_+-]*:`)
	directiveName = wording.Pattern(`^::?[a-z][\w-]*[\[{]`)
	address       = wording.Pattern(`^(?:[\w.+-]*@[\w-]+(?:[./][\w-]+)*|[A-Za-z]:\\.*|` +
		`(?:~|\.\.?|\.[\w-]+)?/[\w.].*|.*/.*(?:/|\.[a-z][a-z0-9]{0,4}))$`)
)

// longestMark is the size in bytes of the longest mark, which keeps the search for one short.
const longestMark = 400

// nextMark finds the first mark in text[from:], which is one run of prose. With beforeCode, a code span follows the run.
func nextMark(text string, from int, beforeCode bool) (m mark, found bool) {
	if strings.HasPrefix(text[from:], "--8<--") {
		return mark{start: from, end: len(text)}, true
	}
	for at := from; at < len(text); at++ {
		switch c := text[at]; c {
		case '{', '[', ':':
			m = enclosedMark(text, at, beforeCode)
		case '/', '@', '\\':
			m = wordAround(text, from, at)
			before, word := wording.LastRune(text[:m.start]), text[m.start:m.end]
			// This is the second half of "and/or", where the first is in another script or another run.
			isAlternative := strings.LastIndexByte(word, '/') == 0 && (unicode.IsLetter(before) || m.start == 0)
			if len(word) < 2 || len(word) > longestMark || isAlternative || !address().MatchString(word) {
				at, m = max(at, m.end-1), mark{}
			}
		default:
			continue
		}
		if m.end > m.start {
			return m, true
		}
	}
	return mark{}, false
}

// enclosedMark returns the mark that opens with the bracket or colon at text[at], or the zero mark.
func enclosedMark(text string, at int, beforeCode bool) mark {
	rest, before := text[at:min(at+longestMark, len(text))], byte(' ')
	if at > 0 {
		before = text[at-1]
	}
	if len(rest) < 3 || before == '\\' || rest[0] == ':' && (isAlnumOr(before, "") || rest[1] == ' ') {
		return mark{}
	}
	match := func(p func() *regexp.Regexp) int { return at + len(p().FindString(rest)) }
	switch {
	case rest[0] == '{' && beforeCode && roleName().MatchString(rest):
		return mark{at, match(roleName), false}
	case rest[0] == '{':
		return mark{at, match(attributeList), false}
	case rest[0] == ':' && emojiName().MatchString(rest):
		return mark{at, match(emojiName), true}
	case rest[0] == ':':
		return mark{at, match(directiveName) - len("["), false}
	case rest[1] == '[':
		return mark{at, match(wikiLink), true}
	case rest[1] == '!' && at == 0:
		return mark{at, match(alertMarker), false}
	case before == ']': // It is the label of a link that another file, or a plugin, defines.
		return mark{at, match(label), true}
	}
	return mark{}
}

// wordAround returns the stretch around text[at] that has only the characters of a path, less the punctuation at its end.
func wordAround(text string, from, at int) mark {
	const inPath = `_.~@+:/\$%-`
	start := at
	for start > from && isAlnumOr(text[start-1], inPath) {
		start--
	}
	word := strings.TrimRight(text[start:skipAlnumOr(text, at, inPath)], ".:")
	return mark{start, start + len(word), true}
}

// idIn returns the id that an attribute list gives, or "".
func idIn(list string) string {
	if m := attributeID().FindStringSubmatch(list); m != nil {
		return m[1] + m[2]
	}
	return ""
}
