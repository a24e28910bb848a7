package facts

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"

	"sluice.example/sluice/rules/api"
)

var errDataTooDeep = fmt.Errorf("values nest more than %d deep", maxDepth)

// parseData reads src.text[start:end] as JSON, YAML or TOML.
func parseData(format string, src *source, start, end int) (any, *api.Finding) {
	parse := parseYAML
	switch format {
	case "json":
		parse = parseJSON
	case "toml":
		parse = parseTOML
	}
	value, offset, err := parse(src.text[start:end])
	if err == nil {
		value, err = plain(value, 0)
	}
	if err == nil {
		return value, nil
	}
	line, column := src.position(start + min(max(offset, 0), max(end-start-1, 0)))
	name := strings.ToUpper(format)
	return nil, &api.Finding{
		Line: line, Column: column,
		Message:    fmt.Sprintf("invalid %s: %v", name, err),
		Suggestion: syntaxHint(name, err),
	}
}

func syntaxHint(format string, err error) string {
	if strings.Contains(err.Error(), "mapping values are not allowed") {
		return `Put quotes around a value that holds ": "`
	}
	return "Correct the " + format + " at or just before this line"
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
			at = max(at, lineEnd(text, at)-2)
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

// parseYAML returns a stream of several documents as a list.
func parseYAML(text string) (value any, offset int, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var stream []any
	for {
		var next any
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			offset, err = locateYAMLError(text, err)
			return nil, offset, err
		}
		if next != nil {
			stream = append(stream, next)
		}
	}
	switch len(stream) {
	case 0:
		return nil, 0, nil
	case 1:
		return stream[0], 0, nil
	}
	return stream, 0, nil
}

// locateYAMLError takes the line out of the message, the only place where the library gives it.
func locateYAMLError(text string, err error) (offset int, cause error) {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if typeError, ok := errors.AsType[*yaml.TypeError](err); ok && len(typeError.Errors) > 0 {
		message, _, _ = strings.Cut(typeError.Errors[0], " at line ")
	}
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		number, reason, _ := strings.Cut(rest, ": ")
		if line, err := strconv.Atoi(number); err == nil {
			for range line - 1 {
				offset = lineEnd(text, offset)
			}
			message = reason
		}
	}
	return offset, errors.New(message)
}

// plain reduces a decoded value to what JSON can hold, so that every format,
// and a rule and a guest, see the same thing. A date becomes its ISO text.
func plain(value any, depth int) (any, error) {
	if depth > maxDepth {
		return nil, errDataTooDeep
	}
	switch v := value.(type) {
	case map[string]any:
		return plainMap(v, depth)
	case map[any]any:
		return plainMap(v, depth)
	case []any:
		return plainList(v, depth)
	case []map[string]any:
		return plainList(v, depth)
	}
	return plainScalar(value), nil
}

func plainMap[K comparable](m map[K]any, depth int) (_ any, err error) {
	out := make(map[string]any, len(m))
	for key, value := range m {
		if out[fmt.Sprint(plainScalar(key))], err = plain(value, depth+1); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func plainList[E any](list []E, depth int) (_ any, err error) {
	out := make([]any, len(list))
	for i, value := range list {
		if out[i], err = plain(value, depth+1); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func plainScalar(value any) any {
	switch v := value.(type) {
	case int64:
		return int(v)
	case uint64:
		return float64(v)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Sprint(v)
		}
	case json.Number:
		if n, err := strconv.Atoi(v.String()); err == nil {
			return n
		}
		if f, err := v.Float64(); err == nil {
			return f
		}
		return v.String()
	case time.Time:
		return dateText(v)
	}
	return value
}

func dateText(t time.Time) string {
	// The TOML library marks values without a zone by these location names.
	switch zone := t.Location().String(); {
	case zone == "time-local":
		return t.Format(time.TimeOnly)
	case zone == "datetime-local":
		return t.Format("2006-01-02T15:04:05")
	case zone == "date-local", zone == "UTC" && t.Equal(t.Truncate(24*time.Hour)):
		return t.Format(time.DateOnly)
	}
	return t.Format(time.RFC3339Nano)
}
