package facts

import "strings"

// The scanners here read HTML and JSX alike, which no library does. Each
// takes the offset where a construct starts, and returns the offset just past
// it. On failure it returns the complement of the offset it reached.

// tagEnd scans <name a="b" c={d}>, </name> or <>. It reports each attribute, whose value is text[from:to].
func tagEnd(text string, start int, attribute func(key string, from, to int)) int {
	at := start + 1
	if strings.HasPrefix(text[at:], "/") {
		at++
	}
	if at >= len(text) || !isLetter(text[at]) && text[at] != '>' {
		return ^at
	}
	at = nameEnd(text, at)
	if strings.HasPrefix(text[at:], "//") || strings.Contains(text[start:at], "@") {
		return ^at // It is an autolink.
	}
	for at >= 0 {
		at = skipSpace(text, at)
		switch {
		case at == len(text), text[at] == '<':
			return ^at
		case text[at] == '>':
			return at + 1
		case text[at] == '/':
			at++
		case text[at] == '{':
			at = balancedEnd(text, at)
		default:
			at = attributeEnd(text, at, attribute)
		}
	}
	return at
}

func attributeEnd(text string, start int, attribute func(key string, from, to int)) int {
	end := nameEnd(text, start)
	if end == start {
		return ^start
	}
	key, at := text[start:end], skipSpace(text, end)
	if !strings.HasPrefix(text[at:], "=") {
		attribute(key, end, end)
		return end
	}
	at, quotes := skipSpace(text, at+1), 0
	switch {
	case at == len(text):
		return ^at
	case text[at] == '"', text[at] == '\'':
		end, quotes = markEnd(text, at+1, text[at:at+1]), 1
	case text[at] == '{':
		end = balancedEnd(text, at)
	default:
		for end = at; end < len(text) && text[end] > ' ' && text[end] != '>'; {
			end++
		}
	}
	if end >= 0 {
		attribute(key, at+quotes, end-quotes)
	}
	return end
}

func nameEnd(text string, at int) int {
	for at < len(text) && text[at] > ' ' && strings.IndexByte(`<>/={}"'`, text[at]) < 0 {
		at++
	}
	return at
}

func skipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' {
		at++
	}
	return at
}

// balancedEnd scans JavaScript or JSON from an opening bracket to its partner.
func balancedEnd(text string, start int) int {
	depth, closer := 0, "})]"[strings.IndexByte("{([", text[start])]
	for at := start; at < len(text); at++ {
		switch c := text[at]; {
		case c == text[start]:
			depth++
		case c == closer && depth == 1:
			return at + 1
		case c == closer:
			depth--
		case c == '"', c == '\'', c == '`':
			at = stringEnd(text, at)
		case c == '/' && strings.HasPrefix(text[at:], "/*"):
			if at = markEnd(text, at, "*/") - 1; at < 0 {
				return ^len(text)
			}
		}
	}
	return ^len(text)
}

// markEnd scans to the end of the first mark.
func markEnd(text string, start int, mark string) int {
	if n := strings.Index(text[start:], mark); n >= 0 {
		return start + n + len(mark)
	}
	return ^len(text)
}

// stringEnd returns the offset of a string's closing quote. An apostrophe in
// JSX text opens no string, and then it returns start.
func stringEnd(text string, start int) int {
	quote := text[start]
	if quote == '\'' && start > 0 && isLetter(text[start-1]) {
		return start
	}
	for at := start + 1; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\\':
			at++
		case c == quote, c == '\n' && quote != '`':
			return at
		}
	}
	return len(text)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// isAlnumOr reports whether a byte is an ASCII letter, a digit or one of some marks.
func isAlnumOr(c byte, marks string) bool {
	return isLetter(c) || '0' <= c && c <= '9' || strings.IndexByte(marks, c) >= 0
}

// skipAlnumOr returns the offset of the first byte, from an offset on, that fails [isAlnumOr].
func skipAlnumOr(text string, at int, marks string) int {
	for at < len(text) && isAlnumOr(text[at], marks) {
		at++
	}
	return at
}
