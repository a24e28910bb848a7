package pattern

import (
	"regexp"
	"strings"

	"sluice.example/sluice/rules/wording"
)

// A translation is a pattern in the three forms that are needed of it.
type translation struct {
	// linear is for Go's engine, and backtracking for regexp2.
	linear, backtracking string
	// outline has no look-around and no back-reference, and matches at least what the pattern does.
	outline string
}

// token matches an escape, a character class, the start or end of a group, or a run of other text.
var token = wording.Pattern(`(?s)\\Q.*?(?:\\E|$)|\\u[[:xdigit:]]{4}|\\k<\w+>|\\.|` +
	`\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\(\?<?[=!]|\(\?>|[()]|[^\\\[()]+|.`)

const (
	word     = "(?-i:[" + wordClass + "])"
	notWord  = "(?-i:[^" + wordClass + "])"
	boundary = "(?:(?<=" + word + ")(?!" + word + ")|(?<!" + word + ")(?=" + word + "))"
)

// translate makes \w and \b know accented letters, which neither engine does by itself.
func translate(source string) translation {
	if !strings.Contains(source, `\`) && !strings.Contains(source, "(?") {
		return translation{linear: source, backtracking: source, outline: source}
	}
	var linear, backtracking, outline strings.Builder
	inside := 0 // This counts the open groups of a look-around.
	for _, piece := range token().FindAllString(source, -1) {
		piece = widen(piece)
		linear.WriteString(piece)
		switch piece {
		case `\b`:
			backtracking.WriteString(boundary)
		case `\B`:
			backtracking.WriteString("(?!" + boundary + ")")
		default:
			backtracking.WriteString(piece)
		}
		switch opens := piece == "(" || piece == "(?>"; {
		case piece == "(?=", piece == "(?!", piece == "(?<=", piece == "(?<!", opens && inside > 0:
			inside++
		case piece == ")" && inside == 1:
			inside--
			outline.WriteString("(?:)")
		case piece == ")" && inside > 1:
			inside--
		case inside > 0:
		case piece == "(?>":
			outline.WriteString("(?:")
		case len(piece) > 1 && piece[0] == '\\' && (piece[1] == 'k' || '1' <= piece[1] && piece[1] <= '9'):
			outline.WriteString("(?s:.*)")
		default:
			outline.WriteString(piece)
		}
	}
	return translation{linear: linear.String(), backtracking: backtracking.String(), outline: outline.String()}
}

var shortEscape = wording.Pattern(`(?s)\\u[[:xdigit:]]{4}|\\.`)

// widen rewrites one token in the syntax that both engines share.
func widen(piece string) string {
	switch {
	case piece == `\w`:
		return word
	case piece == `\W`:
		return notWord
	case strings.HasPrefix(piece, `\Q`):
		return regexp.QuoteMeta(strings.TrimSuffix(piece[2:], `\E`))
	case !strings.Contains(piece, `\w`) && !strings.Contains(piece, `\u`):
		return piece
	}
	return shortEscape().ReplaceAllStringFunc(piece, func(escape string) string {
		switch {
		case escape == `\w`:
			return wordClass
		case len(escape) == len(`\u0000`):
			return `\x{` + escape[2:] + "}"
		}
		return escape
	})
}
