package wording

import (
	"regexp"
	"strings"
	"sync"
)

// Pattern returns a regular expression that is compiled when first used, so that it costs nothing at start-up.
func Pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var code = Pattern("`[^`]+`|https?://[^\\s)>]*[^\\s)>.,。，]|\\B--?[a-zA-Z][\\w-]*|\\b[a-zA-Z][a-zA-Z0-9]+(?:[_.@]\\w{2,})+|~?\\B(?:/[\\w.-]*\\w){2,}")

// Code lists what a piece of Markdown must spell exactly: inline code without its backquotes, addresses, flags, paths and identifiers.
func Code(markdown string) (found []string) {
	for _, match := range code().FindAllString(markdown, -1) {
		found = append(found, strings.Trim(match, "` "))
	}
	return found
}
