package exprrule

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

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

// arguments sorts a call's arguments. One that is left out is nil.
func (call *textCall) arguments(args []ast.Node) (first, scope, options ast.Node, err error) {
	if call.search == textrule.Spelled { // It has no patterns.
		args = append([]ast.Node{nil}, args...)
	}
	if n := len(args); n == 3 || n == 2 && args[1].Type().Kind() == reflect.Map {
		options, args = args[n-1], args[:n-1]
	}
	switch {
	case len(args) == 0 || len(args) > 2:
		return nil, nil, nil, fmt.Errorf("%s has the wrong number of arguments; `sluice rules` shows them", call.name)
	case len(args) == 2 && isString(args[1]):
		return nil, nil, nil, fmt.Errorf(`the second argument of %s says where to search; put several patterns in a list, as in ["a", "b"]`,
			call.name)
	case len(args) == 2 && isOfOtherFile(args[1]):
		return nil, nil, nil, fmt.Errorf("%s searches only its own document; give the other file a rule of its own", call.name)
	case len(args) == 2 && identifier(args[1]) != "text":
		scope = args[1]
	case len(args) == 1 && call.search == textrule.Capitalized:
		scope = &ast.IdentifierNode{Value: "headings"}
	}
	return args[0], scope, options, nil
}

func (call *textCall) compile(first, options any, index *Patterns, timeout time.Duration) (*textrule.Rule, error) {
	rule, err := call.search.Compile(first, options, cmp.Or(index, new(Patterns)), timeout)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call.name, err)
	}
	return rule, nil
}

// compileSearches compiles the patterns that are known at load, so that a wrong one is an error of the rule.
func (x *Expr) compileSearches() error {
	x.searches = map[file.Location]*textCall{}
	for _, node := range nodes(x.root) {
		name, args := callee(node)
		if f := functionNamed(name); f.search != nil {
			x.searches[node.Location()] = &textCall{function: f}
			if err := x.compileSearch(x.searches[node.Location()], args); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *Expr) compileSearch(call *textCall, args []ast.Node) error {
	first, _, options, err := call.arguments(args)
	if err != nil || !isKnownAtLoad(first) || !isKnownAtLoad(options) {
		return err
	}
	var values [2]any
	for i, node := range []ast.Node{first, options} {
		var isLiteral bool
		if values[i], isLiteral = literalValue(node); isLiteral {
			continue
		} else if values[i], err = x.envAtLoad().eval(node); err != nil {
			return err
		}
	}
	call.rule, err = call.compile(values[0], values[1], x.constants.Patterns, x.constants.Timeout)
	return err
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

// isKnownAtLoad reports whether a node reads nothing but vars and args.
func isKnownAtLoad(root ast.Node) bool {
	return len(outerNodes(root, root)) == 0 && !slices.ContainsFunc(nodes(root), func(node ast.Node) bool {
		name, _ := callee(node)
		return name == "now" || !slices.Contains([]string{"", "vars", "args"}, identifier(node))
	})
}

// literalValue reads a value that is written out, which spares a long list of patterns a second parse.
func literalValue(node ast.Node) (value any, ok bool) {
	switch n := node.(type) {
	case nil:
		return nil, true
	case *ast.StringNode:
		return n.Value, true
	case *ast.BoolNode:
		return n.Value, true
	case *ast.ArrayNode:
		list := make([]any, len(n.Nodes))
		for i, element := range n.Nodes {
			if list[i], ok = literalValue(element); !ok {
				return nil, false
			}
		}
		return list, true
	case *ast.MapNode:
		table := map[string]any{}
		for _, element := range n.Pairs {
			pair, _ := element.(*ast.PairNode)
			key, isText := pair.Key.(*ast.StringNode)
			if value, ok = literalValue(pair.Value); !ok || !isText {
				return nil, false
			}
			table[key.Value] = value
		}
		return table, true
	}
	return nil, false
}

// rewriteSearch puts a hook in place of a call that searches text. It needs the call's arguments as they were written.
func (x *Expr) rewriteSearch(node *ast.Node) {
	name, args := callee(*node)
	if functionNamed(name).search == nil {
		return
	}
	call, none := x.searches[(*node).Location()], ast.Node(&ast.NilNode{})
	first, scope, options, _ := call.arguments(args) // They were checked at load.
	if call.rule != nil {
		first, options = nil, nil
	}
	args = []ast.Node{cmp.Or(first, none), cmp.Or(options, none)}
	if scope != nil {
		args = append(args, scope)
	}
	*node = hook(call.run, args...)
}

// run is the hook of a call. Its arguments are the patterns, the options and perhaps the scope.
func (call *textCall) run(e *env, args []any) any {
	rule := call.rule
	if rule == nil {
		rule = must(call.rules.get(fmt.Sprintf("%q", args[:2]), func(string) (*textrule.Rule, error) {
			return call.compile(args[0], args[1], nil, e.expr.constants.Timeout)
		}))
	}
	var scope any
	if len(args) > 2 {
		scope = args[2:]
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
