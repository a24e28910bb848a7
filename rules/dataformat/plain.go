package dataformat

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"
)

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
		out[fmt.Sprint(plainScalar(key))], err = plain(value, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

func plainList[E any](list []E, depth int) (_ any, err error) {
	out := make([]any, len(list))
	for i, value := range list {
		out[i], err = plain(value, depth+1)
		if err != nil {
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
	switch t.Location().String() {
	case "time-local":
		return t.Format(time.TimeOnly)
	case "datetime-local":
		return t.Format("2006-01-02T15:04:05")
	case "date-local":
		return t.Format(time.DateOnly)
	}
	return t.Format(time.RFC3339Nano)
}
