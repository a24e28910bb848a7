package facts

import "strings"

// The scanners here read HTML and JSX alike, which no library does. Each
// takes the offset where a construct starts, and returns the offset just past
// it. On failure it returns the complement of the offset it reached.

// tagEnd scans <name a="b" c={d}>, </name> or <>.
func tagEnd(text string, start int) int {
	return walkTag(text, start, func(_, _ string) {})
}

// walkTag is [tagEnd], and reports each attribute.
func walkTag(text string, start int, attribute func(key, value string)) int {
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

func attributeEnd(text string, start int, attribute func(key, value string)) int {
	end := nameEnd(text, start)
	if end == start {
		return ^start
	}
	key := text[start:end]
	at := skipSpace(text, end)
	if !strings.HasPrefix(text[at:], "=") {
		attribute(key, "")
		return end
	}
	at = skipSpace(text, at+1)
	if at == len(text) {
		return ^at
	}
	switch quote := text[at]; quote {
	case '"', '\'':
		n := strings.IndexByte(text[at+1:], quote)
		if n < 0 {
			return ^len(text)
		}
		attribute(key, text[at+1:at+1+n])
		return at + n + 2
	case '{':
		end = balancedEnd(text, at)
		if end > 0 {
			attribute(key, text[at:end])
		}
		return end
	}
	for end = at; end < len(text) && text[end] > ' ' && text[end] != '>'; {
		end++
	}
	attribute(key, text[at:end])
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
	depth := 0
	for at := start; at < len(text); at++ {
		switch c := text[at]; c {
		case '{', '[', '(':
			if c == text[start] {
				depth++
			}
		case '}', ']', ')':
			if c == closerOf(text[start]) {
				depth--
				if depth == 0 {
					return at + 1
				}
			}
		case '"', '\'', '`':
			at = stringEnd(text, at)
		case '/':
			if strings.HasPrefix(text[at:], "/*") {
				n := strings.Index(text[at:], "*/")
				if n < 0 {
					return ^len(text)
				}
				at += n + 1
			}
		}
	}
	return ^len(text)
}

func closerOf(opener byte) byte { return "})]"[strings.IndexByte("{([", opener)] }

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

func htmlCommentEnd(text string, start int) int {
	if n := strings.Index(text[start:], "-->"); n >= 0 {
		return start + n + len("-->")
	}
	return ^len(text)
}
