// Package dataformat reads JSON, YAML, TOML and files of rows into the same plain values, and
// says where a mistake is. It is small enough to compile into a guest.
package dataformat

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/rules/wording"
)

const maxDepth = 200

var errDataTooDeep = fmt.Errorf("values nest more than %d deep", maxDepth)

// A Mistake is why a text does not parse.
type Mistake struct {
	// Offset is in bytes, and lies inside the text unless that is empty.
	Offset              int
	Message, Suggestion string
}

// Parse reads text as "json", "yaml" or "toml".
func Parse(format, text string) (any, *Mistake) {
	parse := parseYAML
	switch format {
	case "json":
		parse = parseJSON
	case "toml":
		parse = parseTOML
	}
	value, offset, err := parse(text)
	if err == nil {
		value, err = plain(value, 0)
	}
	if err == nil {
		return value, nil
	}
	name := strings.ToUpper(format)
	hint := "Correct the " + name + " at or just before this line"
	if strings.Contains(err.Error(), "mapping values are not allowed") {
		hint = `Put quotes around a value that holds ": "`
	}
	return nil, &Mistake{Offset: max(0, min(offset, len(text)-1)), Message: fmt.Sprintf("invalid %s: %v", name, err), Suggestion: hint}
}

// KeyLine finds the first line, from a given line on, that sets a key in any of the formats. It returns 0 if none does.
func KeyLine(text, key string, from int) int {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if number < from {
			continue
		}
		rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t-{[\"'"), key)
		rest = strings.TrimLeft(rest, " \t\"'")
		if ok && rest != "" && strings.IndexByte(":=]", rest[0]) >= 0 {
			return number
		}
	}
	return 0
}

// Each parser returns the offset of its error.

func parseJSON(text string) (value any, offset int, err error) {
	// Unmarshal, unlike a Decoder, reports trailing text and an early end with their place.
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = int(syntax.Offset) - 1
		}
		return nil, offset, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, 0, err
}

func parseTOML(text string) (value any, offset int, err error) {
	if offset := tooDeepInTOML(text); offset >= 0 {
		return nil, offset, errDataTooDeep
	}
	table := map[string]any{}
	_, err = toml.Decode(text, &table)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, syntax.Position.Start, errors.New(syntax.Message)
	}
	return table, 0, err
}

// tooDeepInTOML returns where brackets or a dotted key pass the limit, or -1.
// The library has none, and would run out of stack or take quadratic time.
func tooDeepInTOML(text string) int {
	depth, dots := 0, 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; c {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '.':
			dots++
		case ',', '=', '\n':
			dots = 0
		case '#':
			at = max(at, wording.LineEnd(text, at)-2)
		case '"', '\'':
			quote := text[at : at+1]
			if strings.HasPrefix(text[at:], quote+quote+quote) {
				quote = text[at : at+3]
			}
			for at += len(quote); at < len(text) && !strings.HasPrefix(text[at:], quote); at++ {
				if c == '"' && text[at] == '\\' {
					at++
				}
			}
			for len(quote) == 3 && at+1 < len(text) && text[at+1] == c {
				at++
			}
		}
		if depth > maxDepth || dots > maxDepth {
			return at
		}
	}
	return -1
}
