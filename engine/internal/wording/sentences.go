package wording

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// ending matches a sentence's end, or else what may hold a false one: code, a quotation, a bracket.
var ending = pattern("`[^`]*`|\"[^\"]{0,200}[^\".!?]\"|“[^”]{0,200}[^”.!?。]”|\\([^()]{0,200}[^().!?]\\)|" + `([.!?]+["”’)*_]*\s+|[。！？]+[”’）」]*\s*)`)

var abbreviations = strings.Fields("e.g i.e vs cf mr mrs ms dr prof st fig approx u.s al inc incl")

// Sentences splits a paragraph of Markdown source. Unlike the sentences fact it
// takes one that starts in lower case, as those of rough notes do.
func Sentences(text string) (sentences []string) {
	start := 0
	for _, match := range ending().FindAllStringSubmatchIndex(text, -1) {
		if match[2] < 0 {
			continue
		}
		before := text[start:match[2]]
		word := strings.ToLower(before[strings.LastIndexAny(before, " \n(")+1:])
		if text[match[2]] != '.' || !slices.Contains(abbreviations, word) && (word != before || strings.Trim(word, "0123456789") != "") {
			sentences, start = append(sentences, strings.TrimSpace(text[start:match[3]])), match[3]
		}
	}
	if rest := strings.TrimSpace(text[start:]); rest != "" {
		sentences = append(sentences, rest)
	}
	return sentences
}
