package exprrule

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/internal/pattern"
)

// expr has no timeout, and its memory budget counts a shared value once.
// So the hooks here, and Go's own regular expressions, are patched into each expression to stop one that runs away.
const (
	maxWeight     = 48 << 20 // This is about the bytes that a value would take if written out.
	elementWeight = 16
	maxPattern    = 64 << 10
	quickMatch    = 1 << 20         // A match needs no deadline if the text's length times the pattern's is under this.
	slowMatch     = 64 * quickMatch // A search for every match cannot be interrupted, so it is refused past this.
)

var errTooBig = fmt.Errorf("the expression builds a value of more than %d MiB", maxWeight>>20)

// weighed bounds the built-ins that can hold one value many times, and so stand for far more than they occupy.
func weighed(n *ast.BuiltinNode) ast.Node {
	switch n.Name {
	case "concat", "merge", "flatten":
		return hook(weigh, n)
	case "map", "groupBy", "sortBy":
		if predicate, ok := n.Arguments[1].(*ast.PredicateNode); ok {
			predicate.Node = hook(keep, predicate.Node)
		}
	}
	return n
}

// step passes on one result of a predicate, unless time is up.
func step(e *env, args []any) any { return must(args[0], e.ctx.Err()) }

// keep passes on a result that its built-in will hold on to, unless such results add up to too much.
func keep(e *env, args []any) any {
	e.kept = addWeight(e.kept, args[0], 0)
	return args[0]
}

// weigh passes on a collection, unless it is too large or time is up.
func weigh(e *env, args []any) any {
	addWeight(0, args[0], 0)
	return step(e, args)
}

// addWeight adds a value's weight to a total, and raises errTooBig as soon as that passes the limit.
func addWeight(total int, value any, depth int) int {
	total += elementWeight
	if text, ok := value.(string); ok {
		total += len(text)
	}
	if total > maxWeight || depth > 1000 {
		panic(errTooBig)
	}
	if list, ok := value.([]any); ok { // It is the commonest collection, and reflection is slow.
		for _, element := range list {
			total = addWeight(total, element, depth+1)
		}
		return total
	}
	switch v := reflect.Indirect(reflect.ValueOf(value)); v.Kind() {
	case reflect.Slice, reflect.Map:
		for _, element := range v.Seq2() {
			total = addWeight(total, element.Interface(), depth+1)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Field(i); f.CanInterface() {
				total = addWeight(total, f.Interface(), depth+1)
			}
		}
	default:
	}
	return total
}

// matches is the matches operator, within the deadline.
func matches(e *env, args []any) any {
	if args[0] == nil {
		return false
	}
	source, ok := args[1].(string)
	if !ok {
		panic(fmt.Errorf("matches needs a pattern in quotes, not %s", show(args[1])))
	}
	text, ok := args[0].(string)
	if !ok {
		text = fmt.Sprint(args[0]) // A title of 2024 is a number to YAML.
	}
	re := must(e.expr.regexp(source))
	if len(text)*len(source) <= quickMatch {
		return re.MatchString(text)
	}
	return must(re.MatchReader(pattern.Reader(e.ctx, text)), e.ctx.Err())
}

func countMatches(e *env, args []any) any {
	const most = 10_000
	text, source := orEmpty(args[0]), orEmpty(args[1])
	re := must(e.expr.regexp(source))
	if len(text)*len(source) > slowMatch {
		panic(errors.New("the text is too long for count_matches with this pattern; count over lines or paragraphs, and sum"))
	}
	count := len(re.FindAllStringIndex(text, most+1))
	if count > most {
		panic(fmt.Errorf("count_matches found more than its limit of %d; count over lines or paragraphs, and sum", most))
	}
	return must(count, e.ctx.Err())
}

func (x *Expr) regexp(source string) (*regexp.Regexp, error) {
	if len(source) > maxPattern {
		return nil, fmt.Errorf("the pattern is longer than the limit of %d KiB", maxPattern>>10)
	}
	return x.regexps.get(source, regexp.Compile)
}

// A cache holds compiled patterns. It is emptied when it is full, since each document may bring new ones.
type cache[V any] struct {
	values sync.Map
	added  atomic.Int64
}

func (c *cache[V]) get(key string, compile func(string) (V, error)) (V, error) {
	const size = 64
	if value, ok := c.values.Load(key); ok {
		return value.(V), nil
	}
	value, err := compile(key)
	if err == nil {
		if c.added.Add(1)%size == 0 {
			c.values.Clear()
		}
		c.values.Store(key, value)
	}
	return value, err
}
