package api_test

import (
	"strings"
	"testing"

	"sluice.example/sluice/rules/api"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"It's a well-known fact -- 3 times.": "It's|a|well-known|fact|3|times",
		"绿茶 tea，ひら":                          "绿|茶|tea|ひ|ら",
		"cafe\u0301 नमस्ते":                  "cafe\u0301|नमस्ते",
		"a\u200bb\u2060c \u3164 \u200d":      "a\u200bb\u2060c",
		"-- ' !":                             "",
	} {
		var words []string
		for at, word := range api.Words(text) {
			if !strings.HasPrefix(text[at:], word) {
				t.Errorf("%q is not at %d of %q", word, at, text)
			}
			words = append(words, word)
		}
		if got := strings.Join(words, "|"); got != want || api.CountWords(text) != len(words) {
			t.Errorf("%q: got %q, counted as %d", text, got, api.CountWords(text))
		}
	}
}
