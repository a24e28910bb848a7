package config

import (
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

const awkward = `# [not] = "a table"
a . "b.c" = 'x' # d = 1
text = """
fake = "1" \""" ""[]"""""
when = 1979-05-27 07:32:00
[[s]]
[[s.s]]
[[s]]
[[s.s]]
[[ s . s ]]
list = [ [1,
  2], # ]
  { k = "}", 'l' = {
    m = true } },
]
[s.t]
"" = 1
`

func TestLocateKeys(t *testing.T) {
	lines := map[string]int{}
	for _, k := range locateKeys(awkward) {
		lines[strings.Join(k.key, "/")] = k.line
	}
	for key, want := range map[string]int{
		"a/b.c": 2, "text": 3, "fake": 0, "when": 5, "s/0/s/0": 7, "s/1/s/1": 10,
		"s/1/s/1/list/0/1": 12, "s/1/s/1/list/1/l/m": 14, "s/1/t/": 17,
	} {
		if lines[key] != want {
			t.Errorf("%s is at line %d, want %d", key, lines[key], want)
		}
	}
}

// Every top-level key that the library finds, the locator finds.
func FuzzLocateKeys(f *testing.F) {
	f.Add(awkward)
	f.Fuzz(func(t *testing.T, text string) {
		var values map[string]any
		if _, err := toml.Decode(text, &values); err != nil || strings.ContainsAny(text, "\r\ufeff") || strings.ToValidUTF8(text, "") != text {
			return
		}
		for _, k := range locateKeys(text) {
			delete(values, k.key[0])
		}
		if len(values) > 0 {
			t.Errorf("not found: %v", values)
		}
	})
}
