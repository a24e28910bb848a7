package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/engine/internal/workflow"
)

const largestFile = 1 << 20

var errTooLarge = errors.New("the file is larger than the limit of 1 MiB")

// ReadText returns a file of settings as UTF-8 with Unix line ends. Its errors do not name the file.
func ReadText(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, largestFile+1))
	if err != nil {
		return "", errors.Unwrap(err)
	}
	return textOf(data)
}

func textOf(data []byte) (string, error) {
	if len(data) > largestFile {
		return "", errTooLarge
	}
	return workflow.Text(data)
}

func syntaxError(shown, text string, err error) error {
	syntax, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return fmt.Errorf("%s: %w", shown, err)
	}
	lines := strings.Split(text, "\n")
	number := min(max(syntax.Position.Line, 1), len(lines))
	hint := "correct the TOML on this line"
	key, _, _ := strings.Cut(lines[number-1], "=")
	switch line := lines[number-1]; {
	case strings.Contains(syntax.Message, "escape"):
		hint = "put a value with backslashes in 'single quotes'"
	case strings.ContainsAny(line, "“”‘’＝，［］\u00a0\u3000"):
		hint = "write quotes, commas and spaces in ASCII"
	case strings.ContainsFunc(key, func(r rune) bool { return r > unicode.MaxASCII }) && !strings.ContainsAny(key, `"'`):
		hint = `put a key that is not ASCII in quotes, as in "长度" = ... or [rules."长度"]`
	case strings.Count(line, `"`) > 2:
		hint = "put a value that holds double quotes in 'single quotes'"
	}
	return fmt.Errorf("%s:%d: %s; %s", shown, number, strings.TrimSuffix(syntax.Message, "."), hint)
}

// parseTOML returns a text's [plain] values, and the place of every key. A key with no place would not count as the project's.
func parseTOML(text string) (map[string]any, []keyPlace, error) {
	var values map[string]any
	if _, err := toml.Decode(text, &values); err != nil {
		return nil, nil, err
	}
	places, err := locateKeys(text)
	return plain(values).(map[string]any), places, err
}

// plain returns a copy of a value, with the types that a document's data has.
func plain(value any) any {
	switch v := value.(type) {
	case int64:
		return int(v)
	case time.Time:
		if v.Location().String() == "date-local" {
			return v.Format(time.DateOnly)
		}
		return v.Format(time.RFC3339)
	case map[string]any:
		table := make(map[string]any, len(v))
		for name, element := range v {
			table[name] = plain(element)
		}
		return table
	case []map[string]any:
		return plainList(v)
	case []any:
		return plainList(v)
	}
	return value
}

func plainList[E any](elements []E) []any {
	list := make([]any, len(elements))
	for i, element := range elements {
		list[i] = plain(element)
	}
	return list
}
