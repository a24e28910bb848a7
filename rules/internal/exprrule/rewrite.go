package exprrule

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"
)

// A hookFunc is Go code that a rewritten expression calls. It fails by a panic with an error, which expr recovers.
type hookFunc func(e *env, args []any) any

// hook returns a node that calls a function with the env and the values of some nodes.
func hook(f hookFunc, args ...ast.Node) ast.Node {
	call := func(values ...any) any { return f(values[0].(*env), values[1:]) }
	withEnv := append([]ast.Node{&ast.IdentifierNode{Value: "$env"}}, args...)
	return &ast.CallNode{Callee: &ast.ConstantNode{Value: call}, Arguments: withEnv}
}

// must raises a hook's error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rewrite returns a copy of a node with hooks patched in: for Sluice's functions, absent keys, dates, deadlines and size.
// Bound has the let variables, and "#", that the part being compiled binds around the node. The env supplies any others.
func (x *Expr) rewrite(written ast.Node, bound []string) ast.Node {
	switch n := written.(type) {
	case *ast.PointerNode:
		if !slices.Contains(bound, "#") && n.Name == "index" {
			return hook(func(e *env, _ []any) any { return e.index })
		} else if !slices.Contains(bound, "#") {
			return hook(func(e *env, _ []any) any { return e.item })
		}
	case *ast.IdentifierNode:
		if x.variables[n.Value] && !slices.Contains(bound, n.Value) {
			return hook(func(e *env, _ []any) any { return e.lets[n.Value] })
		} else if n.Value == "backlinks" { // Finding them reads every page, so it waits until they are needed.
			return hook(backlinks)
		}
	case *ast.PredicateNode:
		bound = append(bound, "#")
	case *ast.VariableDeclaratorNode:
		bound = append(bound, n.Name)
	}
	node := mapChildren(cmp.Or(x.searches[written], written), func(child ast.Node) ast.Node { return x.rewrite(child, bound) })
	return x.patch(node, written)
}

// patch adds the hooks of one node, whose children have theirs.
func (x *Expr) patch(node, written ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.MemberNode:
		if !n.Method && (!isElement(n.Node) || n.Node.Type().Kind() != reflect.Struct) {
			return hook(x.required(written, lookup), n.Node, n.Property)
		}
	case *ast.CallNode:
		if f := functionNamed(identifier(n.Callee)); f.mayBeAbsent {
			return hook(x.required(written, f.call), n.Arguments...)
		} else if f.call != nil {
			return hook(f.call, n.Arguments...)
		}
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			x.allowNil(&n.Node)
		}
	case *ast.ConditionalNode:
		x.allowNil(&n.Cond)
	case *ast.BinaryNode:
		return x.binary(n, written.(*ast.BinaryNode))
	case *ast.PredicateNode:
		n.Node = hook(step, n.Node)
	case *ast.MapNode:
		slices.Reverse(n.Pairs) // Of two equal keys the later is to win, and expr keeps the earlier.
		return hook(weigh, n)
	case *ast.ArrayNode:
		return hook(weigh, n)
	case *ast.BuiltinNode:
		return weighed(n)
	}
	return node
}

// optionalNodes finds the lookups that the author expects may be absent: left of ??, under ?. or compared with nil.
func optionalNodes(root ast.Node) map[ast.Node]bool {
	optional := map[ast.Node]bool{}
	var mark func(ast.Node)
	mark = func(node ast.Node) {
		optional[node] = true
		if member, ok := node.(*ast.MemberNode); ok {
			mark(member.Node)
		} else if n := operation(node, "??"); n != nil { // This is the b of (a ?? b) ?? c.
			mark(n.Right)
		}
	}
	for _, node := range nodes(root) {
		switch n := node.(type) {
		case *ast.ChainNode:
			mark(n.Node)
		case *ast.BinaryNode:
			if _, ok := n.Right.(*ast.NilNode); ok || n.Operator == "??" {
				mark(n.Left)
			} else if _, ok := n.Left.(*ast.NilNode); ok {
				mark(n.Right)
			}
		}
	}
	return optional
}

// required wraps a lookup, so that a nil result raises an [absence] unless the rule allows for it.
func (x *Expr) required(node ast.Node, find hookFunc) hookFunc {
	what, isOptional := node.String(), x.lenient || x.optional[node]
	function, _ := callee(node)
	return func(e *env, args []any) any {
		value := find(e, args)
		if runtime.IsNil(value) {
			if e.sawAbsence = true; !isOptional {
				argument, _ := args[0].(string)
				panic(&absence{what, function, argument})
			}
		}
		return value
	}
}

// allowNil makes nil false in a lenient expression.
func (x *Expr) allowNil(node *ast.Node) {
	if x.lenient {
		*node = &ast.BinaryNode{Operator: "??", Left: *node, Right: &ast.BoolNode{}}
	}
}

func (x *Expr) binary(n, written *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "and", "&&", "or", "||":
		x.allowNil(&n.Left)
		x.allowNil(&n.Right)
	case "matches":
		return hook(matches, n.Left, n.Right)
	case "in":
		if span := operation(n.Right, ".."); span != nil {
			return hook(within, n.Left, span.Left, span.Right)
		}
	case "==", "!=", "<", "<=", ">", ">=", "+", "-":
		if mayBeDate(written.Left) || mayBeDate(written.Right) {
			return hook(func(_ *env, args []any) any { return operate(n.Operator, args[0], args[1]) }, n.Left, n.Right)
		}
	}
	return n
}

func mayBeDate(node ast.Node) bool {
	kind := node.Type().Kind()
	return kind == reflect.Interface || kind == reflect.Struct || kind == reflect.Int64
}
