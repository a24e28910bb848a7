package exprrule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr/vm/runtime"
)

const day = 24 * time.Hour

var dateLayouts = []string{
	"2006-1-2", time.RFC3339Nano, "2006-1-2T15:04:05", "2006-1-2 15:04:05", "2006-1-2T15:04", "2006-1-2 15:04",
	"2006-1-2 15:04:05 -0700", "2006-1-2 15:04:05Z07:00", "2006-1-2 15:04:05 Z07:00", "2006/1/2", "2006/1/2 15:04:05", "2006年1月2日",
	"Jan 2 2006", "Jan 2, 2006", "January 2 2006", "January 2, 2006", "2 Jan 2006", "2 January 2006",
}

// asTime reads a date in any layout that cannot be misread; 01/02/2026 can.
func asTime(value any) (time.Time, bool) {
	switch v := value.(type) {
	case time.Time:
		return v, true
	case string:
		if len(v) < 8 || len(v) > 40 || !hasYear(v) {
			break
		}
		for _, layout := range dateLayouts {
			if t, err := time.Parse(layout, strings.TrimSpace(v)); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

// hasYear is a quick test that spares most texts the layouts.
func hasYear(text string) bool {
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	return slices.ContainsFunc(numbers, func(digits string) bool { return len(digits) >= 4 })
}

// A notDate is a document's value that a rule needs to be a date.
type notDate struct{ value any }

func (n *notDate) Error() string { return show(n.value) + " is not a date" }

func date(_ *env, args []any) any {
	if len(args) != 1 && len(args) != 2 {
		panic(fmt.Errorf("date takes a value and perhaps a layout, not %d arguments", len(args)))
	}
	t, ok := asTime(args[0])
	if len(args) == 2 {
		parsed, err := time.Parse(fmt.Sprint(args[1]), fmt.Sprint(args[0]))
		t, ok = parsed, err == nil
	}
	if !ok {
		panic(&notDate{args[0]})
	}
	return t
}

func days(value any) any {
	if span, ok := value.(time.Duration); ok {
		return int(span / day)
	}
	return time.Duration(runtime.ToFloat64(value) * float64(day))
}

func duration(_ *env, args []any) any {
	text := args[0].(string)
	for suffix, unit := range map[string]time.Duration{"d": day, "w": 7 * day} {
		if n, err := strconv.ParseFloat(strings.TrimSuffix(text, suffix), 64); err == nil && strings.HasSuffix(text, suffix) {
			return time.Duration(n * float64(unit))
		}
	}
	return must(time.ParseDuration(text))
}

func isNumber(value any) bool {
	switch value.(type) {
	case int, int64, float64:
		return true
	}
	return false
}

// asDates converts two operands so that dates compare as they would on paper: quoted or not, with a bare number as
// days, and by the calendar day when one of them has no time.
func asDates(operator string, a, b any) (any, any) {
	ta, aIsDate := asTime(a)
	tb, bIsDate := asTime(b)
	_, aIsTime := a.(time.Time)
	_, bIsTime := b.(time.Time)
	_, aIsSpan := a.(time.Duration)
	_, bIsSpan := b.(time.Duration)
	arithmetic := operator == "+" || operator == "-"
	switch {
	case a == nil || b == nil:
	case aIsDate && bIsDate && operator != "+":
		if isMidnight(ta) || isMidnight(tb) {
			return calendarDay(ta), calendarDay(tb)
		}
		return ta, tb
	case aIsDate && arithmetic && bIsSpan:
		return ta, b
	case aIsDate && arithmetic && isNumber(b):
		return ta, days(b)
	case aIsSpan && isNumber(b):
		return a, days(b)
	case bIsSpan && isNumber(a):
		return days(a), b
	case aIsTime && !bIsSpan:
		panic(&notDate{b})
	case (bIsTime || bIsSpan && arithmetic) && !aIsSpan:
		panic(&notDate{a})
	}
	return a, b
}

func isMidnight(t time.Time) bool { return t.Equal(calendarDay(t)) }

func calendarDay(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// operate applies a binary operator to operands of unknown type.
func operate(operator string, a, b any) any {
	a, b = asDates(operator, a, b)
	if comparison, ok := comparisons[operator]; ok {
		return comparison.holds(a, b)
	} else if operator == "-" {
		return runtime.Subtract(a, b)
	}
	sum := runtime.Add(a, b)
	if text, ok := sum.(string); ok && len(text) > maxWeight {
		panic(errTooBig)
	}
	return sum
}

// within is args[0] in args[1]..args[2], without building the range.
func within(_ *env, args []any) any {
	return args[0] != nil && operate(">=", args[0], args[1]) == true && operate("<=", args[0], args[2]) == true
}
