package address

import "testing"

func TestMask(t *testing.T) {
	for address, want := range map[string]string{
		"http://me:s3cret@a.example:1/x": "http://me:xxxxx@a.example:1/x",
		"me:s3@c/r://et@a.example":       "me:xxxxx@a.example",
		"https://s3cret@a.example":       "https://xxxxx@a.example",
		"https://a.example/@me/ollama":   "https://a.example/@me/ollama",
		"a.example:11434":                "a.example:11434",
	} {
		if got := Mask(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}
