package exprrule

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"

	"sluice.example/sluice/rules/api"
)

var (
	mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
	negated  = map[string]string{"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

	amountWords = map[string]string{"==": "", "!=": "anything but ", "<": "less than ", "<=": "at most ", ">": "more than ", ">=": "at least "}
	dateWords   = map[string]string{"==": "", "!=": "any date but ", "<": "a date before ", "<=": "no later than ", ">": "a date after ", ">=": "no earlier than "}
)

// describeOperator returns nil for an operator that it has no words for.
func (x *explainer) describeOperator(n *ast.BinaryNode, want bool) []api.Finding {
	if _, ok := negated[n.Operator]; ok {
		subject, operator, bound := oriented(n)
		if !want {
			operator = negated[operator]
		}
		limit := x.value(bound)
		expected := operator + " " + plainText(limit)
		return x.comparison(subject, operator, limit, strings.TrimPrefix(expected, "== "))
	}
	switch n.Operator {
	case "in":
		return x.membership(n, want)
	case "contains", "matches", "startsWith", "endsWith":
		return x.search(n, want)
	}
	return nil
}

// oriented puts the side that depends on the document first.
func oriented(n *ast.BinaryNode) (subject ast.Node, operator string, bound ast.Node) {
	if isConstant(n.Left) && !isConstant(n.Right) {
		return n.Right, mirrored[n.Operator], n.Left
	}
	return n.Left, n.Operator, n.Right
}

// isConstant reports whether a node is the same for every document.
func isConstant(root ast.Node) bool {
	return !slices.ContainsFunc(nodes(root), func(node ast.Node) bool {
		_, isElement := node.(*ast.PointerNode)
		return isElement || !slices.Contains([]string{"", "vars", "args", "today", "days", "duration", "date"}, identifier(node))
	})
}

func (x *explainer) comparison(subject ast.Node, operator string, limit any, expected string) []api.Finding {
	actual, name := x.value(subject), x.name(subject)
	counted := x.counted(subject)
	if list := elements(actual); len(list) > 0 && operator == "==" && len(elements(limit)) == 0 {
		return x.offenders(subject, list)
	}
	if count, ok := limit.(int); ok && len(counted) > 0 && (count == 0 && (operator == "==" || operator == "<=") || count == 1 && operator == "<") {
		return x.unwanted(subject, counted)
	}

	need := needed(actual, operator, limit)
	f := api.Finding{
		Message: fmt.Sprintf("%s is %s, needs %s", name, show(actual), need),
		Actual:  plainText(actual), Expected: expected, Suggestion: fmt.Sprintf("Make %s %s", name, need),
	}
	switch {
	case operator == "!=" && limit == nil:
		return []api.Finding{x.absent(&absence{what: subject.String(), name: subject.String()})}
	case operator == "!=" && limit == "":
		f.Message, f.Expected, f.Suggestion = name+" is empty", "not empty", "Give "+name+" a value"
	case isNumber(actual) && isNumber(limit) && operator != "!=":
		f.Suggestion = x.adjustment(subject, shortfall(actual, operator, limit), f.Suggestion)
		f = x.measure(f, subject, shortfall(actual, operator, limit), counted)
	case operator == "==":
		f = x.recase(f, subject, actual, limit)
	}
	f = x.place(f, subject)
	if extra := len(counted) - f.Excess; 0 <= extra && extra < len(counted) && (x.env.Item == nil || !isFound(subject)) {
		if it := identify(counted[extra]); it.line > 0 { // The finding points at the first element that is one too many.
			f.Line, f.Column, f.Subject = it.line, it.column, counted[extra]
		}
	}
	return []api.Finding{f}
}

// needed says in words what a comparison asks of its subject.
func needed(actual any, operator string, limit any) string {
	wording := amountWords
	_, isDate := asTime(actual)
	if _, ok := asTime(limit); ok && isDate {
		wording = dateWords
	}
	need := wording[operator] + show(limit)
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

// adjustment turns a shortfall into advice, where the unit is known.
func (x *explainer) adjustment(subject ast.Node, amount int, fallback string) string {
	verb := "Add"
	if amount < 0 {
		verb, amount = "Remove", -amount
	}
	function, args := callee(subject)
	switch unit := x.unitOf(subject); {
	case unit == "words":
		return fmt.Sprintf("%s about %s", verb, plural(amount, "word"))
	case unit == "characters":
		return fmt.Sprintf("%s %s", verb, plural(amount, "character"))
	case function != "len" && function != "count":
		return fallback
	}
	if len(args) == 2 {
		return fmt.Sprintf("%s %d with `%s`", verb, amount, args[1])
	}
	return fmt.Sprintf("%s %d", verb, amount)
}

// counted returns the elements behind len(list) or count(list, test).
func (x *explainer) counted(subject ast.Node) []any {
	function, args := callee(subject)
	if function != "len" && function != "count" {
		return nil
	}
	list := elements(x.value(args[0]))
	if function == "len" {
		return list
	}
	predicate, ok := args[len(args)-1].(*ast.PredicateNode)
	if !ok {
		return nil
	}
	item, index := x.env.Item, x.env.Index
	defer func() { x.env.Item, x.env.Index = item, index }()
	var counted []any
	for x.env.Index, x.env.Item = range list {
		if x.value(predicate.Node) == true {
			counted = append(counted, x.env.Item)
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
			Message: fmt.Sprintf("%s is not allowed: %s must be empty", it.label(), x.name(list)),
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
	if span, ok := n.Right.(*ast.BinaryNode); ok && span.Operator == ".." {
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
		what := fmt.Sprintf("%s.%v", n.Right, actual)
		return []api.Finding{x.absent(&absence{what: what, name: what})}
	}
	left, right := x.name(n.Left), x.name(n.Right)
	var f api.Finding
	switch constant := isConstant(n.Left); {
	case constant && want:
		f = api.Finding{Message: fmt.Sprintf("%s lacks %s", right, show(actual)), Actual: show(set), Expected: "includes " + show(actual), Suggestion: fmt.Sprintf("Add %s to %s", show(actual), right)}
	case constant:
		f = api.Finding{Message: fmt.Sprintf("%s includes %s", right, show(actual)), Actual: show(set), Expected: "without " + show(actual), Suggestion: fmt.Sprintf("Remove %s from %s", show(actual), right)}
	case want:
		f = api.Finding{Message: fmt.Sprintf("%s is %s, needs one of %s", left, show(actual), show(set)), Actual: plainText(actual), Expected: "one of " + show(set), Suggestion: "Use one of " + show(set)}
	default:
		f = api.Finding{Message: fmt.Sprintf("%s is %s, which is not allowed", left, show(actual)), Actual: plainText(actual), Expected: "none of " + show(set), Suggestion: "Use another value"}
	}
	return []api.Finding{x.place(f, n)}
}
