package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/rules/facts"
)

// WithModule returns a configuration file in which [modules] gives a name this
// source. All else stays as it was: comments, line ends and encoding.
func WithModule(file []byte, name, source string) ([]byte, error) {
	text, err := facts.Decode(file)
	if err != nil {
		return nil, err
	}
	encoded, err := toml.Marshal(map[string]string{name: source})
	if err != nil {
		return nil, err
	}
	pair := strings.TrimSpace(string(encoded))
	edited := withPair(strings.ReplaceAll(text, "\r\n", "\n"), name, pair)
	if strings.Contains(text, "\r\n") {
		edited = strings.ReplaceAll(edited, "\n", "\r\n")
	}
	var want, got map[string]any
	if _, err := toml.Decode(text, &want); err != nil {
		return nil, err
	}
	merge(want, map[string]any{"modules": map[string]any{name: source}})
	if _, err := toml.Decode(edited, &got); err != nil || !reflect.DeepEqual(plain(want), plain(got)) {
		return nil, fmt.Errorf("its modules are not written as a [modules] table; add %s to them yourself, then run `sluice mod add %s`", pair, name)
	}
	return facts.Encode(edited, file)
}

func withPair(text, name, pair string) string {
	lines, last := strings.Split(text, "\n"), 0
	for _, k := range locateKeys(text) {
		if flat(k.key) == flat([]string{"modules", name}) {
			if _, value, ok := strings.Cut(lines[k.line-1], "="); ok {
				old := &locator{rest: strings.TrimLeft(value, " \t")}
				old.quoted() // All that is left of the line is its comment.
				lines[k.line-1] = pair + old.rest
			}
			return strings.Join(lines, "\n")
		}
		if k.key[0] == "modules" {
			last = k.line
		}
	}
	if last > 0 {
		return strings.Join(slices.Insert(lines, last, pair), "\n")
	}
	text = strings.TrimRight(text, "\n")
	if text != "" {
		text += "\n\n"
	}
	return text + "[modules]\n" + pair + "\n"
}
