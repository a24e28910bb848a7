package exprrule

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"sluice.example/sluice/rules/internal/textrule"
)

// show writes a value for a message.
func show(value any) string {
	if text, ok := value.(string); ok {
		return quote(text)
	}
	return plainText(value)
}

// plainText is [show] without quotes around text.
func plainText(value any) string {
	switch v := value.(type) {
	case nil:
		return "nil"
	case string:
		return v
	case float64:
		return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(v, 'f', 4, 64), "0"), ".")
	case time.Time:
		if isMidnight(v) {
			return v.Format(time.DateOnly)
		}
		return v.Format(time.RFC3339)
	case time.Duration:
		if v.Abs() >= day || v == 0 {
			return plural(int(v/day), "day")
		}
		return v.String()
	case int, bool:
		return fmt.Sprint(v)
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprintf("a %T", value)
	}
	return shorten(strings.TrimSpace(out.String()))
}

var quote, shorten = textrule.Quote, textrule.Shorten

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// elements returns the elements of a list of any type, and none for another value.
func elements(list any) []any {
	if all, ok := list.([]any); ok {
		return all
	}
	v := reflect.ValueOf(list)
	if v.Kind() != reflect.Slice {
		return nil
	}
	all := make([]any, v.Len())
	for i := range all {
		all[i] = v.Index(i).Interface()
	}
	return all
}
