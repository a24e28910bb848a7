package exprrule

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"

	"sluice.example/sluice/rules/api"
)

// comparisons has, for each operator that compares, its test, the operators that it turns into, and its words before a limit.
var comparisons = map[string]struct {
	holds                           func(a, b any) bool
	mirrored, negated, amount, date string
}{
	"==": {runtime.Equal, "==", "!=", "", ""},
	"!=": {func(a, b any) bool { return !runtime.Equal(a, b) }, "!=", "==", "anything but ", "any date but "},
	"<":  {runtime.Less, ">", ">=", "less than ", "a date before "},
	"<=": {runtime.LessOrEqual, ">=", ">", "at most ", "no later than "},
	">":  {runtime.More, "<", "<=", "more than ", "a date after "},
	">=": {runtime.MoreOrEqual, "<=", "<", "at least ", "no earlier than "},
}

// describeOperator returns nil for an operator that it has no words for.
func (x *explainer) describeOperator(n *ast.BinaryNode, want bool) []api.Finding {
	switch n.Operator {
	case "in":
		return x.membership(n, want)
	case "contains", "matches", "startsWith", "endsWith":
		return x.search(n, want)
	case "==", "!=", "<", "<=", ">", ">=":
		subject, operator, bound := oriented(n)
		if !want {
			operator = comparisons[operator].negated
		}
		limit := x.value(bound)
		return x.comparison(subject, operator, limit, strings.TrimPrefix(operator+" "+plainText(limit), "== "))
	}
	return nil
}

// oriented puts the side that depends on the document first.
func oriented(n *ast.BinaryNode) (subject ast.Node, operator string, bound ast.Node) {
	if isConstant(n.Left) && !isConstant(n.Right) {
		return n.Right, comparisons[n.Operator].mirrored, n.Left
	}
	return n.Left, n.Operator, n.Right
}

func (x *explainer) comparison(subject ast.Node, operator string, limit any, expected string) []api.Finding {
	actual, name := x.value(subject), nameOf(subject)
	counted := x.counted(subject)
	if list := elements(actual); len(list) > 0 && operator == "==" && len(elements(limit)) == 0 {
		return x.offenders(subject, list)
	}
	if mustBeZero := limit == 0 && (operator == "==" || operator == "<=") || limit == 1 && operator == "<"; mustBeZero && len(counted) > 0 {
		return x.unwanted(subject, counted)
	}

	need := needed(actual, operator, limit)
	f := api.Finding{
		Message: fmt.Sprintf("%s is %s, needs %s", name, show(actual), need),
		Actual:  plainText(actual), Expected: expected, Suggestion: fmt.Sprintf("Make %s %s", name, need),
	}
	switch {
	case operator == "!=" && limit == nil:
		return []api.Finding{x.absent(&absence{what: subject.String()})}
	case operator == "!=" && limit == "":
		f.Message, f.Expected, f.Suggestion = name+" is empty", "not empty", "Give "+name+" a value"
	case isNumber(actual) && isNumber(limit) && operator != "!=":
		f = x.measure(f, subject, shortfall(actual, operator, limit), counted)
	case operator == "==":
		f = x.recase(f, subject, actual, limit)
	}
	f = x.place(f, subject)
	if extra := len(counted) - f.Excess; 0 <= extra && extra < len(counted) && (x.item == nil || !isFound(subject)) {
		if it := identify(counted[extra]); it.line > 0 { // The finding points at the first element that is one too many.
			f.Line, f.Column, f.Subject = it.line, it.column, counted[extra]
		}
	}
	return []api.Finding{f}
}

// needed says in words what a comparison asks of its subject.
func needed(actual any, operator string, limit any) string {
	words := comparisons[operator].amount
	_, isDate := asTime(actual)
	if _, ok := asTime(limit); ok && isDate {
		words = comparisons[operator].date
	}
	need := words + show(limit)
	if _, isSpan := actual.(time.Duration); isSpan && isNumber(limit) {
		need += " days"
	}
	return need
}

// shortfall is how much to add to actual, or with a minus how much to take away.
func shortfall(actual any, operator string, limit any) int {
	gap := runtime.ToFloat64(limit) - runtime.ToFloat64(actual)
	switch operator {
	case ">":
		return int(math.Floor(gap)) + 1
	case "<":
		return int(math.Ceil(gap)) - 1
	case "<=":
		return int(math.Floor(gap))
	}
	return int(math.Ceil(gap))
}

// counted returns the elements behind len(list) or count(list, test).
func (x *explainer) counted(subject ast.Node) []any {
	args := callOf(subject, "len", "count")
	if args == nil {
		return nil
	}
	list := elements(x.value(args[0]))
	if callOf(subject, "len") != nil {
		return list
	}
	predicate, ok := args[len(args)-1].(*ast.PredicateNode)
	if !ok {
		return nil
	}
	item, index := x.item, x.index
	defer func() { x.item, x.index = item, index }()
	var counted []any
	for x.index, x.item = range list {
		if x.value(predicate.Node) == true {
			counted = append(counted, x.item)
		}
	}
	return counted
}

// unwanted explains a len or a count that should be zero. A count is explained by its condition, as none is.
func (x *explainer) unwanted(subject ast.Node, counted []any) []api.Finding {
	function, args := callee(subject)
	if function == "count" {
		findings, err := x.quantifier(&ast.BuiltinNode{Name: "none", Arguments: args}, true)
		if err == nil && len(findings) > 0 {
			return findings
		}
	}
	return x.offenders(args[0], counted)
}

// offenders gives a finding to each element of a list that should be empty.
func (x *explainer) offenders(list ast.Node, items []any) []api.Finding {
	findings := make([]api.Finding, len(items))
	for i, item := range items {
		it := identify(item)
		f := api.Finding{
			Path: x.otherPath(list), Line: it.line, Column: it.column, Subject: item,
			Message: fmt.Sprintf("%s is not allowed: %s must be empty", it.label(), nameOf(list)),
			Actual:  it.text, Expected: "none", Suggestion: "Change or remove it",
		}
		switch link, _ := item.(api.Link); {
		case identifier(list) == "placeholders":
			f.Message, f.Suggestion = "placeholder "+quote(it.text)+" is left in the text", "Replace it with real content, or remove it"
		case link.Broken && strings.Contains(list.String(), "broken"):
			flagged := describeFlag(link, "broken", false)
			f.Message, f.Suggestion = flagged.Message, flagged.Suggestion
		case it.line == 0:
			f = x.locate(f, list)
		}
		findings[i] = f
	}
	return findings
}

func (x *explainer) membership(n *ast.BinaryNode, want bool) []api.Finding {
	actual := x.value(n.Left)
	if span := operation(n.Right, ".."); span != nil {
		low, high := x.value(span.Left), x.value(span.Right)
		expected := plainText(low) + ".." + plainText(high)
		switch {
		case !want || actual == nil:
			return nil
		case operate("<", actual, low) == true:
			return x.comparison(n.Left, ">=", low, expected)
		}
		return x.comparison(n.Left, "<=", high, expected)
	}
	set := x.value(n.Right)
	if _, isTable := set.(map[string]any); isTable && want && isConstant(n.Left) {
		return []api.Finding{x.absent(&absence{what: fmt.Sprintf("%s.%v", n.Right, actual)})}
	}
	left, right, one, all := nameOf(n.Left), nameOf(n.Right), show(actual), show(set)
	f := api.Finding{Actual: plainText(actual)}
	switch constant := isConstant(n.Left); {
	case constant && want:
		f.Message, f.Actual, f.Expected, f.Suggestion = right+" lacks "+one, all, "includes "+one, "Add "+one+" to "+right
	case constant:
		f.Message, f.Actual, f.Expected, f.Suggestion = right+" includes "+one, all, "without "+one, "Remove "+one+" from "+right
	case want:
		f.Message, f.Expected, f.Suggestion = left+" is "+one+", needs one of "+all, "one of "+all, "Use one of "+all
	default:
		f.Message, f.Expected, f.Suggestion = left+" is "+one+", which is not allowed", "none of "+all, "Use another value"
	}
	return []api.Finding{x.place(f, n)}
}
