package facts

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// external reports whether a URL has a scheme or a host.
func external(url string) bool {
	scheme := skipAlnumOr(url, 0, "+-.")
	return strings.HasPrefix(url[scheme:], ":") && isLetter(url[0]) || strings.HasPrefix(url, "//")
}

// findURL finds the first URL that starts in text[start:end]. It may run past
// end, since the parser cuts text at underscores and the like.
func findURL(text string, start, end int) (from, to int) {
	if piece := text[start:end]; len(piece) < 256 && !strings.Contains(piece, "://") && !strings.Contains(piece, "www.") {
		return end, end
	}
	for from = start; from < end; from++ {
		if c := text[from]; c != 'h' && c != 'w' || from > 0 && isAlnumOr(text[from-1], "./-@") {
			continue
		}
		for _, prefix := range [...]string{"https://", "http://", "www."} {
			if host, ok := strings.CutPrefix(text[from:], prefix); ok && host != "" && isAlnumOr(host[0], "") {
				return from, from + urlLength(text[from:])
			}
		}
	}
	return end, end
}

func urlLength(text string) int {
	if end := strings.IndexFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("<>\"`|]", r) || r >= utf8.RuneSelf && unicode.IsPunct(r)
	}); end >= 0 {
		text = text[:end]
	}
	unmatched := strings.Count(text, ")") - strings.Count(text, "(")
	for {
		text = strings.TrimRight(text, "?!.,:;*_~'")
		if unmatched <= 0 || !strings.HasSuffix(text, ")") {
			return len(text)
		}
		text, unmatched = text[:len(text)-1], unmatched-1
	}
}
