package report

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable puts text on one line, and takes out what could steer a terminal or reorder the text around it.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t', r == '\n', r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	return strings.Join(lines, "\n")
}

// plain keeps a document's, a model's or a guest's text from being read as markup, here or on a terminal.
func plain(text string) string {
	var out strings.Builder
	text = Printable(strings.Join(strings.Fields(text), " "))
	for i, r := range text {
		next, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):])
		switch {
		case r == '_' && i > 0 && isAlphanumeric(rune(text[i-1])) && isAlphanumeric(next):
		case strings.ContainsRune("\\`*_[]<>|&~${", r), i == 0 && strings.ContainsRune("#+-=", r), strings.HasPrefix(text[i:], "://"):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		// A word joiner keeps a code host from making a mention, a link or a reference to an issue.
		isHost := next == '.' && strings.EqualFold(text[max(0, i-2):i+1], "www")
		if isHost || r == '@' && isAlphanumeric(next) || r == '#' && '0' <= next && next <= '9' {
			out.WriteString("&#8288;")
		}
	}
	return out.String()
}

func plainList(items []string) string { return plain(strings.Join(items, ", ")) }

func isAlphanumeric(c rune) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// shellWord is safe in a shell, and between backquotes.
func shellWord(name string) string {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./", r)
	}
	if !strings.ContainsFunc(name, isSpecial) {
		return name
	}
	return "'" + strings.Map(func(r rune) rune {
		if r == '`' || !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, strings.ReplaceAll(name, "'", `'\''`)) + "'"
}
