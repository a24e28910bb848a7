package dataformat

import (
	"cmp"
	"encoding/json"
	"iter"
	"strconv"
	"strings"

	"sluice.example/sluice/rules/wording"
)

// quoted matches a comment or a string of JSON or TOML. Its groups are the string, and the mark that follows a key.
var quoted = wording.Pattern(`(?s)#[^\n]*|("""(?:\\.|.)*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*')(\s*[:=.])?`)

// Strings yields each string value of a valid text of "json", "yaml" or "toml", with the offset at which it starts.
func Strings(format, text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		goOn := true
		if format == "yaml" {
			locateYAML(text).Leaves(func(_ []string, leaf *Place) { goOn = goOn && yield(leaf.textAt, leaf.text) })
			return
		}
		for _, at := range quoted().FindAllStringSubmatchIndex(text, -1) {
			if at[2] >= 0 && at[4] < 0 && !yield(at[2], unquote(text[at[2]:at[3]])) {
				return
			}
		}
	}
}

func unquote(source string) (value string) {
	if json.Unmarshal([]byte(source), &value) == nil {
		return value
	}
	inside := strings.Trim(source, source[:1])
	if source[0] == '"' {
		value, _ = strconv.Unquote(`"` + strings.ReplaceAll(inside, "\n", `\n`) + `"`)
	}
	return cmp.Or(value, inside)
}
