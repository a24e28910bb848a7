package config

import (
	"strings"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/engine/internal/workflow"
)

// A keyLine is the line of one table, key or list element.
type keyLine struct {
	key  workflow.Key
	line int
	// left is the length of the text from a value's start on.
	left int
}

// A locator walks TOML that is known to be valid, only to find those lines.
type locator struct {
	rest   string
	line   int
	found  []keyLine
	counts map[string]int // Counts has the number of elements so far in each array of tables.
}

func locateKeys(text string) []keyLine {
	l := &locator{rest: text, line: 1, counts: map[string]int{}}
	var table workflow.Key
	for l.skipBlank(); l.rest != ""; l.skipBlank() {
		if l.rest[0] == '[' {
			table = l.header()
		} else {
			l.pair(table)
		}
	}
	return l.found
}

func (l *locator) take(n int) string {
	taken := l.rest[:min(n, len(l.rest))]
	l.rest, l.line = l.rest[len(taken):], l.line+strings.Count(taken, "\n")
	return taken
}

// takeUntil takes at least a byte, so that the walk always ends.
func (l *locator) takeUntil(stops string) string {
	if n := strings.IndexAny(l.rest, stops); n >= 0 {
		return l.take(max(n, 1))
	}
	return l.take(len(l.rest))
}

func (l *locator) accept(prefix string) bool {
	return strings.HasPrefix(l.rest, prefix) && l.take(len(prefix)) != ""
}

func (l *locator) skipBlank() {
	for {
		l.take(len(l.rest) - len(strings.TrimLeft(l.rest, " \t\n,")))
		if !strings.HasPrefix(l.rest, "#") {
			return
		}
		l.takeUntil("\n")
	}
}

func (l *locator) header() (key workflow.Key) {
	isArray := l.accept("[[")
	l.accept("[")
	parts := l.dottedKey()
	for i, part := range parts {
		key = key.With(part)
		if isArray && i == len(parts)-1 {
			l.counts[flat(key)]++
		}
		if n := l.counts[flat(key)]; n > 0 {
			key = key.With(n - 1)
		}
	}
	l.found = append(l.found, keyLine{key, l.line, len(l.rest)})
	l.takeUntil("\n")
	return key
}

func (l *locator) dottedKey() (parts []string) {
	for more := true; more; more = l.accept(".") {
		l.skipBlank()
		if quoted := l.quoted(); quoted != "" {
			var decoded struct{ Key string }
			_, _ = toml.Decode("Key = "+quoted, &decoded)
			parts = append(parts, decoded.Key)
		} else {
			parts = append(parts, l.takeUntil(" \t.=]"))
		}
		l.skipBlank()
	}
	return parts
}

// quoted takes a string of any of the four kinds, if one comes next.
func (l *locator) quoted() string {
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		if !strings.HasPrefix(l.rest, quote) {
			continue
		}
		end := len(quote)
		for end < len(l.rest) && !strings.HasPrefix(l.rest[end:], quote) {
			if l.rest[end] == '\\' && quote[0] == '"' {
				end++
			}
			end++
		}
		for end += len(quote); len(quote) == 3 && end < len(l.rest) && l.rest[end] == quote[0]; {
			end++
		}
		return l.take(end)
	}
	return ""
}

func (l *locator) pair(table workflow.Key) {
	key := table
	for _, part := range l.dottedKey() {
		key = key.With(part)
	}
	l.accept("=")
	l.skipBlank()
	l.value(key)
}

func (l *locator) value(key workflow.Key) {
	l.found = append(l.found, keyLine{key, l.line, len(l.rest)})
	switch {
	case l.accept("["):
		for i := 0; l.inside("]"); i++ {
			l.value(key.With(i))
		}
	case l.accept("{"):
		for l.inside("}") {
			l.pair(key)
		}
	case l.quoted() == "":
		l.takeUntil(",]}#\n")
	}
}

func (l *locator) inside(closer string) bool {
	l.skipBlank()
	return l.rest != "" && !l.accept(closer)
}
