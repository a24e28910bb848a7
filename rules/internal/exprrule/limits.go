package exprrule

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
)

// expr has no timeout, and its memory budget counts a shared value once.
// These hooks stop an expression that runs away.
const (
	maxWeight     = 48 << 20 // This is about the bytes that a value would take if written out.
	elementWeight = 16
	maxPattern    = 64 << 10
	maxPatterns   = 64      // This many are cached in one evaluation.
	quickMatch    = 1 << 20 // A match needs no deadline if the text's length times the pattern's is under this.
)

var errTooBig = fmt.Errorf("the expression builds a value of more than %d MiB", maxWeight>>20)

// step passes on one result of a predicate.
func (e *env) step(args ...any) any {
	e.checkDeadline()
	return args[0]
}

// keep passes on a result that its builtin will hold on to, unless they add up to too much.
func (e *env) keep(args ...any) any {
	budget := maxWeight - e.kept
	spend(args[0], &budget, 0)
	e.kept = maxWeight - budget
	return args[0]
}

func (e *env) checkDeadline() {
	if err := e.ctx.Err(); err != nil {
		panic(err)
	}
}

// weigh passes on a collection, unless it is too large.
func (e *env) weigh(args ...any) any {
	e.checkDeadline()
	budget := maxWeight
	spend(args[0], &budget, 0)
	return args[0]
}

func spend(value any, budget *int, depth int) {
	*budget -= elementWeight
	if *budget < 0 || depth > 1000 {
		panic(errTooBig)
	}
	switch v := value.(type) {
	case nil, bool, int, float64:
	case string:
		*budget -= len(v)
	case []any:
		for _, element := range v {
			spend(element, budget, depth+1)
		}
	default:
		spendReflected(reflect.Indirect(reflect.ValueOf(value)), budget, depth+1)
	}
	if *budget < 0 {
		panic(errTooBig)
	}
}

func spendReflected(v reflect.Value, budget *int, depth int) {
	switch v.Kind() {
	case reflect.Slice, reflect.Map:
		for _, element := range v.Seq2() {
			spend(element.Interface(), budget, depth)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Field(i); f.CanInterface() {
				spend(f.Interface(), budget, depth)
			}
		}
	default:
	}
}

// matches is the matches operator, within the deadline.
func (e *env) matches(args ...any) any {
	if args[0] == nil {
		return false
	}
	text, isText := args[0].(string)
	pattern, isPattern := args[1].(string)
	if !isText || !isPattern {
		text = fmt.Sprint(args[0]) // A title of 2024 is a number to YAML.
	}
	if !isPattern {
		panic(fmt.Errorf("matches needs a pattern in quotes, not %s", show(args[1])))
	}
	re := e.pattern(pattern)
	if len(text)*len(pattern) <= quickMatch {
		return re.MatchString(text)
	}
	return re.MatchReader(&deadlineReader{strings.NewReader(text), e})
}

// countMatches cannot be interrupted, so it refuses what could take long.
func (e *env) countMatches(text, pattern string) int {
	const most = 10_000
	re := e.pattern(pattern)
	if len(text)*len(pattern) > 64*quickMatch {
		panic(errors.New("the text is too long for count_matches with this pattern; count over lines or paragraphs, and sum"))
	}
	e.checkDeadline()
	count := len(re.FindAllStringIndex(text, most+1))
	if count > most {
		panic(fmt.Errorf("count_matches found more than its limit of %d; count over lines or paragraphs, and sum", most))
	}
	return count
}

func (e *env) pattern(source string) *regexp.Regexp {
	if re, ok := e.patterns[source]; ok {
		return re
	}
	if len(source) > maxPattern {
		panic(fmt.Errorf("the pattern is longer than the limit of %d KiB", maxPattern>>10))
	}
	re, err := regexp.Compile(source)
	if err != nil {
		panic(err)
	}
	if len(e.patterns)%maxPatterns == 0 {
		e.patterns = map[string]*regexp.Regexp{}
	}
	e.patterns[source] = re
	return re
}

type deadlineReader struct {
	io.RuneReader
	env *env
}

func (r *deadlineReader) ReadRune() (rune, int, error) {
	r.env.checkDeadline()
	return r.RuneReader.ReadRune()
}
