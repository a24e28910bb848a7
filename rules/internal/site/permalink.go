package site

import (
	"path"
	"slices"
)

var (
	permalinkToken = pattern(`:[a-z_]+(?:\[[^\]]*\])?`)
	datePrefix     = pattern(`^(\d{4})-(\d\d?)-(\d\d?)`)
)

// fillIn replaces the tokens of a pattern for addresses. If one has no value, the generator may make any address that starts as the pattern does.
func (s *Site) fillIn(form, prefix string, values map[string]string) string {
	known := ""
	for rest := form; ; {
		at := permalinkToken().FindStringIndex(rest)
		if at == nil {
			return known + rest
		}
		value, ok := values[rest[at[0]:at[1]]]
		if made := path.Dir(path.Join(prefix, known+rest[:at[0]]+"x")); !ok && !slices.Contains(s.made, made) {
			s.made = append(s.made, made)
		}
		known, rest = known+rest[:at[0]]+value, rest[at[1]:]
	}
}
