package wording

import "testing"

func TestInvention(t *testing.T) {
	const source = "Run `sync --all` on thirty keys in max_keys, for $12k."
	for text, want := range map[string]string{
		"It takes 30 keys, one by one, for $12,000.": "", "Use --all or `sync`.": "",
		"It takes 31 keys.": "31", "It takes nine keys.": "nine", "Use `sync --none`.": "sync --none", "Set min_keys.": "min_keys", "See /etc/keys": "/etc/keys",
	} {
		if got := Invention(text, source); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
