package exprrule

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/textrule"
)

// A textCall is one call of avoid, prefer or their like.
type textCall struct {
	function
	// rule is nil if the patterns or the options depend on the document. They are then compiled as they come, into rules.
	rule  *textrule.Rule
	rules cache[*textrule.Rule]
}

// compileSearch makes the hook for a node, if that calls avoid or its like. It compiles the patterns that are known at load,
// so that a wrong one is an error of the rule.
func (x *Expr) compileSearch(node ast.Node) error {
	name, args := callee(node)
	if functionNamed(name).search == nil {
		return nil
	}
	call := &textCall{function: functionNamed(name)}
	args, err := call.arguments(args)
	if err != nil {
		return err
	}
	if isKnownAtLoad(args[0]) {
		given, err := x.envAtLoad().eval(args[0])
		if err != nil {
			return err
		} else if call.rule, err = call.compile(given, x.constants.Patterns, x.constants.Timeout); err != nil {
			return err
		}
		args[0] = &ast.NilNode{}
	}
	x.searches[node] = hook(call.run, args...)
	return nil
}

// arguments turns a call's arguments into those of its hook: a list of the patterns and the options, and perhaps a scope.
func (call *textCall) arguments(args []ast.Node) ([]ast.Node, error) {
	options := ast.Node(&ast.NilNode{})
	if call.search == textrule.Spelled { // It has no patterns.
		args = append([]ast.Node{&ast.NilNode{}}, args...)
	}
	if n := len(args); n == 3 || n == 2 && args[1].Type().Kind() == reflect.Map {
		options, args = args[n-1], args[:n-1]
	}
	var scope []ast.Node
	switch {
	case len(args) >= 2 && isString(args[1]):
		return nil, fmt.Errorf(`the second argument of %s says where to search; put several patterns in a list, as in ["a", "b"]`, call.name)
	case len(args) == 0 || len(args) > 2:
		return nil, fmt.Errorf("%s has the wrong number of arguments; `sluice rules` shows them", call.name)
	case len(args) == 2 && isOfOtherFile(args[1]):
		return nil, fmt.Errorf("%s searches only its own document; give the other file a rule of its own", call.name)
	case len(args) == 2 && identifier(args[1]) != "text":
		scope = args[1:]
	case len(args) == 1 && call.search == textrule.Capitalized:
		scope = []ast.Node{&ast.IdentifierNode{Value: "headings"}}
	}
	return append([]ast.Node{&ast.ArrayNode{Nodes: []ast.Node{args[0], options}}}, scope...), nil
}

func (call *textCall) compile(given any, index *Patterns, timeout time.Duration) (*textrule.Rule, error) {
	rule, err := call.search.Compile(elements(given)[0], elements(given)[1], cmp.Or(index, new(Patterns)), timeout)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.name, err)
	}
	return rule, nil
}

func isString(node ast.Node) bool {
	_, ok := node.(*ast.StringNode)
	return ok
}

func isOfOtherFile(list ast.Node) bool {
	if args := callOf(list, "filter"); args != nil {
		return isOfOtherFile(args[0])
	}
	key, base := field(list)
	return callOf(base, "doc") != nil && key != "data" && key != "meta"
}

// isKnownAtLoad reports whether a node reads nothing but vars, args and the elements of its own predicates.
func isKnownAtLoad(root ast.Node) bool {
	unbound := map[ast.Node]bool{}
	for _, node := range nodes(root) {
		if name, _ := callee(node); name == "now" || !slices.Contains([]string{"", "vars", "args"}, identifier(node)) {
			return false
		} else if isElement(node) {
			unbound[node] = true
		} else if _, binds := node.(*ast.PredicateNode); binds {
			for _, inner := range nodes(node) {
				delete(unbound, inner)
			}
		}
	}
	return len(unbound) == 0
}

// run is the hook of a call.
func (call *textCall) run(e *env, args []any) any {
	rule := call.rule
	if rule == nil {
		rule = must(call.rules.get(fmt.Sprintf("%q", args[0]), func(string) (*textrule.Rule, error) {
			return call.compile(args[0], nil, e.expr.constants.Timeout)
		}))
	}
	var scope any
	if len(args) > 1 {
		scope = args[1:]
	}
	e.found = must(rule.Run(e.ctx, must(e.searchable()), scope))
	if call.search != textrule.Found {
		return len(e.found) == 0
	}
	spans := make([]api.Span, len(e.found))
	for i, f := range e.found {
		spans[i] = api.Span{Text: f.Actual, Line: f.Line, Column: f.Column, End: api.Position{Line: f.EndLine, Column: f.EndColumn}}
	}
	return spans
}

func (e *env) searchable() (_ *textrule.Page, err error) {
	if e.page == nil {
		e.page, err = textrule.NewPage(e.Document)
	}
	return e.page, err
}

// isTextTest reports whether a node is a call whose findings are left in the env when it runs.
func isTextTest(node ast.Node) bool {
	name, _ := callee(node)
	return functionNamed(name).search != nil && name != "found"
}
