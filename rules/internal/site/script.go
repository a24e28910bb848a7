package site

import (
	"regexp"
	"strings"

	"sluice.example/sluice/rules/wording"
)

// A script is a configuration in JavaScript or TypeScript, less its comments. Only its plain literals are read.
type script string

func scripts(stem string) (names []string) {
	for _, extension := range []string{".js", ".ts", ".mjs", ".mts", ".cjs"} {
		names = append(names, stem+extension)
	}
	return names
}

const quoted = `'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|` + "`[^`]*`"

var (
	quotedOrComment = wording.Pattern(quoted + `|//[^\n]*|(?s:/\*.*?\*/)`)
	quotedOrBracket = wording.Pattern(quoted + `|[\[\]{}(),]`)
	quotedText      = wording.Pattern(quoted)
)

// script reads the first file with a stem that is there.
func (s *Site) script(stem string) script {
	for _, name := range scripts(s.at(stem)) {
		if s.files.IsFile(name) {
			return script(quotedOrComment().ReplaceAllStringFunc(s.files.Text(name), func(token string) string {
				if token[0] == '/' {
					return " "
				}
				return token
			}))
		}
	}
	return ""
}

// after returns the value that follows each match of a pattern: all up to the next comma or closing bracket at its own depth.
func (js script) after(lead string) (values []script) {
	const mostValues = 2000
	for _, at := range regexp.MustCompile(lead).FindAllStringIndex(string(js), mostValues) {
		rest, end, depth := string(js[at[1]:]), 0, 0
		for {
			token := quotedOrBracket().FindStringIndex(rest[end:])
			if token == nil {
				end = len(rest)
				break
			}
			c := rest[end+token[0]]
			if depth == 0 && strings.IndexByte(",]})", c) >= 0 {
				end += token[0]
				break
			}
			depth += strings.Count("[{(", string(c)) - strings.Count("]})", string(c))
			end += token[1]
		}
		values = append(values, script(strings.TrimSpace(rest[:end])))
	}
	return values
}

// values returns the value of each key with a name, at any depth.
func (js script) values(name string) []script { return js.after(`[{,]\s*["']?` + name + `["']?\s*:`) }

func (js script) has(name string) bool { return len(js.values(name)) > 0 }

// literal returns the text of a value that is one plain string.
func (js script) literal() (text string, ok bool) {
	if js == "" || quotedText().FindString(string(js)) != string(js) || strings.Contains(string(js), "${") {
		return "", false
	}
	return string(js[1 : len(js)-1]), true
}

// setting returns the first value of a key, or a default if it has none. Known is false if that value is computed.
func (js script) setting(name, fallback string) (value string, known bool) {
	values := js.values(name)
	if len(values) == 0 {
		return fallback, true
	}
	if value, known = values[0].literal(); !known {
		value = fallback
	}
	return value, known
}

// literals returns every plain string in the values of a key.
func (js script) literals(name string) (texts []string) {
	for _, value := range js.values(name) {
		for _, token := range quotedText().FindAllString(string(value), -1) {
			if text, ok := script(token).literal(); ok {
				texts = append(texts, text)
			}
		}
	}
	return texts
}
