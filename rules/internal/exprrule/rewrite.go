package exprrule

import (
	"reflect"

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

// A rewriter patches hooks into an expression: for Sluice's functions, absent keys, dates, deadlines and size.
// Its maps describe the nodes as they were written, since a node's children are rewritten before it is.
type rewriter struct {
	lenient  bool
	optional map[ast.Node]bool
	outer    map[ast.Node]bool
	written  map[ast.Node]string
	// dated holds the binary nodes whose operands might be dates.
	dated map[ast.Node]bool
}

// rewrite returns a part of a type-checked tree with its hooks. It changes the tree.
func (x *Expr) rewrite(whole, part ast.Node) ast.Node {
	r := &rewriter{
		lenient: x.lenient, optional: optionalNodes(whole), outer: outerNodes(whole, part),
		written: map[ast.Node]string{}, dated: map[ast.Node]bool{},
	}
	for _, node := range nodes(part) {
		if name, _ := callee(node); functionNamed(name).mayBeAbsent {
			r.written[node] = node.String()
		}
		switch n := node.(type) {
		case *ast.MemberNode:
			r.written[n] = n.String()
		case *ast.BinaryNode:
			r.dated[n] = mayBeDate(n.Left) || mayBeDate(n.Right)
		}
	}
	ast.Walk(&part, visitor(x.rewriteSearch))
	ast.Walk(&part, r)
	return part
}

func mayBeDate(node ast.Node) bool {
	kind := node.Type().Kind()
	return kind == reflect.Interface || kind == reflect.Struct || kind == reflect.Int64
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

// outerNodes finds each # and let variable of a part that is bound outside the part.
func outerNodes(whole, part ast.Node) map[ast.Node]bool {
	lets := map[string]bool{}
	for _, node := range nodes(whole) {
		if let, ok := node.(*ast.VariableDeclaratorNode); ok {
			lets[let.Name] = true
		}
	}
	outer := map[ast.Node]bool{}
	bind := func(scope ast.Node, isBound func(ast.Node) bool) {
		for _, inner := range nodes(scope) {
			if isBound(inner) {
				delete(outer, inner)
			}
		}
	}
	for _, node := range nodes(part) {
		switch n := node.(type) {
		case *ast.PointerNode:
			outer[n] = true
		case *ast.IdentifierNode:
			if lets[n.Value] {
				outer[n] = true
			}
		case *ast.PredicateNode:
			bind(n, isElement)
		case *ast.VariableDeclaratorNode:
			bind(n.Expr, func(inner ast.Node) bool { return identifier(inner) == n.Name })
		}
	}
	return outer
}

// Visit implements [ast.Visitor].
func (r *rewriter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.PointerNode:
		if r.outer[n] && n.Name == "index" {
			*node = hook(func(e *env, _ []any) any { return e.index })
		} else if r.outer[n] {
			*node = hook(func(e *env, _ []any) any { return e.item })
		}
	case *ast.IdentifierNode:
		if r.outer[n] {
			*node = hook(func(e *env, _ []any) any { return e.lets[n.Value] })
		} else if n.Value == "backlinks" { // Finding them reads every page, so it waits until they are needed.
			*node = hook(backlinks)
		}
	case *ast.MemberNode:
		if !n.Method && (!isElement(n.Node) || n.Node.Type().Kind() != reflect.Struct) {
			*node = hook(r.required(n, lookup), n.Node, n.Property)
		}
	case *ast.CallNode:
		if f := functionNamed(identifier(n.Callee)); f.mayBeAbsent {
			*node = hook(r.required(n, f.call), n.Arguments...)
		} else if f.call != nil {
			*node = hook(f.call, n.Arguments...)
		}
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			r.allowNil(&n.Node)
		}
	case *ast.ConditionalNode:
		r.allowNil(&n.Cond)
	case *ast.BinaryNode:
		*node = r.binary(n)
	case *ast.PredicateNode:
		n.Node = hook(step, n.Node)
	case *ast.ArrayNode, *ast.MapNode:
		*node = hook(weigh, n)
	case *ast.BuiltinNode:
		*node = weighed(n)
	}
}

// required wraps a lookup, so that a nil result raises an [absence] unless the rule allows for it.
func (r *rewriter) required(node ast.Node, find hookFunc) hookFunc {
	what, isOptional := r.written[node], r.lenient || r.optional[node]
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
func (r *rewriter) allowNil(node *ast.Node) {
	if r.lenient {
		*node = &ast.BinaryNode{Operator: "??", Left: *node, Right: &ast.BoolNode{}}
	}
}

func (r *rewriter) binary(n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "and", "&&", "or", "||":
		r.allowNil(&n.Left)
		r.allowNil(&n.Right)
	case "matches":
		return hook(matches, n.Left, n.Right)
	case "in":
		if span := operation(n.Right, ".."); span != nil {
			return hook(within, n.Left, span.Left, span.Right)
		}
	case "==", "!=", "<", "<=", ">", ">=", "+", "-":
		if r.dated[n] {
			return hook(func(_ *env, args []any) any { return operate(n.Operator, args[0], args[1]) }, n.Left, n.Right)
		}
	}
	return n
}
