package config

import (
	"strings"
	"testing"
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
nested = [
  [1], [] ]
`

func TestLocateKeys(t *testing.T) {
	lines := map[string]int{}
	_, places, err := parseTOML(awkward)
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range places {
		lines[strings.Join(k.key, "/")] = k.line
	}
	for key, want := range map[string]int{
		"a/b.c": 2, "text": 3, "fake": 0, "when": 5, "s/0/s/0": 7, "s/1/s/1": 10,
		"s/1/s/1/list/0/1": 12, "s/1/s/1/list/1/l/m": 14, "s/1/t/": 17, "s/1/t/nested/0": 19,
	} {
		if lines[key] != want {
			t.Errorf("%s is at line %d, want %d", key, lines[key], want)
		}
	}
}

// Every top-level key that is decoded has a place.
func FuzzLocateKeys(f *testing.F) {
	f.Add(awkward)
	f.Fuzz(func(t *testing.T, text string) {
		values, places, err := parseTOML(text)
		if err != nil {
			return
		}
		for _, k := range places {
			delete(values, k.key[0])
		}
		if len(values) > 0 {
			t.Errorf("not found: %v", values)
		}
	})
}
