package exprrule

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/facts"
)

// An explainer follows an expression's logic down to the tests that failed.
type explainer struct {
	*env
	// itemPlace is where the element being judged stands, if it is a value of a data file.
	itemPlace *dataformat.Place
	// dataPlaces has the place of each list and table of a data file by its address, which an expression keeps as it passes the value on.
	dataPlaces map[uintptr]*dataformat.Place
	// The cursors count in the document's source, and in that source with Unix line ends.
	rawCursor, dataCursor *facts.Cursor
}

// explain returns the findings that say why a node's value is not want, and none if it is. A test that needs an absent
// value is neither true nor false, so it always has a finding.
func (x *explainer) explain(node ast.Node, want bool) ([]api.Finding, error) {
	findings, err := x.descend(node, want)
	if absent, ok := errors.AsType[*absence](err); ok {
		return []api.Finding{x.absent(absent)}, nil
	}
	if bad, ok := errors.AsType[*notDate](err); ok {
		f := api.Finding{Message: bad.Error(), Actual: fmt.Sprint(bad.value), Expected: "a date", Suggestion: "Write the date as YYYY-MM-DD"}
		return []api.Finding{x.place(f, node)}, nil
	}
	return findings, err
}

func (x *explainer) descend(node ast.Node, want bool) ([]api.Finding, error) {
	switch n := node.(type) {
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			return x.explain(n.Node, !want)
		}
	case *ast.BinaryNode:
		if and, or := n.Operator == "and" || n.Operator == "&&", n.Operator == "or" || n.Operator == "||"; and || or {
			if and == want {
				return x.both(n, want)
			}
			return x.either(n, want)
		}
	case *ast.ConditionalNode:
		holds, err := x.test(n.Cond)
		if err != nil {
			return nil, err
		}
		if holds {
			return x.explain(n.Exp1, want)
		}
		return x.explain(n.Exp2, want)
	case *ast.VariableDeclaratorNode:
		return x.let(n, want)
	case *ast.BuiltinNode:
		if n.Name == "all" || n.Name == "any" || n.Name == "none" {
			return x.quantifier(n, want)
		}
	}
	holds, err := x.test(node)
	if err != nil || holds == want {
		return nil, err
	}
	if want && isTextTest(node) {
		return x.found, nil
	}
	return x.describe(node, want), nil
}

// both explains an operator that needs both of its sides to be want, and either one that needs one side.
func (x *explainer) both(n *ast.BinaryNode, want bool) ([]api.Finding, error) {
	left, err := x.explain(n.Left, want)
	if err != nil {
		return nil, err
	}
	right, err := x.explain(n.Right, want)
	if len(left) == 0 {
		return right, err
	}
	// An error on the right is ignored: the left may have been its guard.
	first := left[0]
	return append(left, slices.DeleteFunc(right, func(f api.Finding) bool {
		return f.Message == first.Message && f.Line == first.Line
	})...), nil
}

func (x *explainer) either(n *ast.BinaryNode, want bool) ([]api.Finding, error) {
	left, err := x.explain(n.Left, want)
	if err != nil || len(left) == 0 {
		return nil, err
	}
	right, err := x.explain(n.Right, want)
	if err != nil || len(right) != 1 || len(left) != 1 {
		return right, err
	}
	a, f := left[0], right[0]
	if a.Message != f.Message {
		f.Message = a.Message + "; and " + strings.TrimPrefix(f.Message, x.prefix())
	}
	if a.Suggestion != "" && a.Suggestion != f.Suggestion {
		f.Suggestion = strings.TrimSuffix(a.Suggestion+". Or: "+f.Suggestion, ". Or: ")
	}
	return []api.Finding{f}, nil
}

func (x *explainer) let(n *ast.VariableDeclaratorNode, want bool) ([]api.Finding, error) {
	value, err := x.eval(n.Value)
	if err != nil {
		return nil, err
	}
	outer := x.lets
	defer func() { x.lets = outer }()
	x.lets = map[string]any{n.Name: value}
	maps.Copy(x.lets, outer)
	return x.explain(n.Expr, want)
}

// quantifier gives each offender a finding, or one finding when nothing fits.
func (x *explainer) quantifier(n *ast.BuiltinNode, want bool) ([]api.Finding, error) {
	list, err := x.eval(n.Arguments[0])
	if err != nil {
		return nil, err
	}
	predicate, _ := n.Arguments[1].(*ast.PredicateNode)
	every := want == (n.Name != "any")
	wantEach := want == (n.Name != "none")
	if always, ok := predicate.Node.(*ast.BoolNode); ok && every && always.Value != wantEach {
		return x.offenders(n.Arguments[0], elements(list)), nil
	}
	// This is where a finding goes if its element has no place of its own.
	around := x.locate(api.Finding{Path: x.otherPath(n.Arguments[0])}, n.Arguments[0])

	item, index, itemPlace := x.item, x.index, x.itemPlace
	restore := func() { x.item, x.index, x.itemPlace = item, index, itemPlace }
	defer restore()
	var all []api.Finding
	for i, element := range elements(list) {
		x.item, x.index = element, i
		x.itemPlace = cmp.Or(x.placeOf(element), x.placeOf(list).Child(strconv.Itoa(i)))
		findings, err := x.explain(predicate.Node, wantEach)
		switch {
		case err != nil && len(all) > 0 && every:
			return all, nil // The evaluation stopped at the first offender, before this error.
		case err != nil:
			return nil, err
		case !every && len(findings) == 0:
			return nil, nil
		}
		for _, f := range findings {
			f.Path, f.Line = cmp.Or(f.Path, around.Path), cmp.Or(f.Line, around.Line)
			all = append(all, f)
		}
	}
	if every {
		return all, nil
	}
	restore()
	test := "`" + predicate.Node.String() + "`"
	if !wantEach {
		test = "not " + test
	}
	f := api.Finding{
		Message: fmt.Sprintf("nothing in %s has %s", nameOf(n.Arguments[0]), test),
		Actual:  "0", Expected: "at least 1", Suggestion: "Add one that has " + test,
	}
	if len(all) > 0 && len(all[0].Parts) == 1 {
		f.Wanted = all[0].Parts[0].Wanted
	}
	return []api.Finding{x.place(f, n.Arguments[0])}, nil
}

// otherPath returns the file that a list came from, if that is doc(path).
func (x *explainer) otherPath(list ast.Node) string {
	if _, base := field(list); callOf(base, "doc") != nil {
		if doc, ok := x.value(base).(*api.Document); ok {
			return doc.Path
		}
	}
	return ""
}
