package exprrule

import (
	"reflect"

	"github.com/expr-lang/expr/ast"
)

// A rewriter turns a type-checked part of an expression into one that calls
// the env's hooks: for absent keys, dates, deadlines and size.
type rewriter struct {
	lenient  bool
	optional map[ast.Node]bool
	outer    map[ast.Node]bool // # and let variables that are bound outside the part
	written  map[ast.Node]string
	dynamic  map[ast.Node]bool // Dynamic holds the binary nodes whose operands might be dates.
}

func newRewriter(whole, part ast.Node, lenient bool) *rewriter {
	r := &rewriter{
		lenient: lenient, optional: optionalNodes(whole), outer: outerNodes(whole, part),
		written: map[ast.Node]string{}, dynamic: map[ast.Node]bool{},
	}
	for _, node := range nodes(part) {
		switch n := node.(type) {
		case *ast.MemberNode, *ast.CallNode:
			r.written[n] = n.String()
		case *ast.BinaryNode:
			r.dynamic[n] = mayBeDate(n.Left) || mayBeDate(n.Right)
		}
	}
	return r
}

func mayBeDate(node ast.Node) bool {
	kind := node.Type().Kind()
	return kind == reflect.Interface || kind == reflect.Struct || kind == reflect.Int64
}

// optionalNodes finds the lookups that the author expects may be absent:
// left of ??, under ?. or compared with nil.
func optionalNodes(root ast.Node) map[ast.Node]bool {
	optional := map[ast.Node]bool{}
	mark := func(node ast.Node) {
		for node != nil {
			optional[node] = true
			switch n := node.(type) {
			case *ast.MemberNode:
				node = n.Node
			case *ast.BinaryNode: // (a ?? b) ?? c
				node = nil
				if n.Operator == "??" {
					node = n.Right
				}
			default:
				node = nil
			}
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

func outerNodes(whole, part ast.Node) map[ast.Node]bool {
	lets := map[string]bool{}
	for _, node := range nodes(whole) {
		if let, ok := node.(*ast.VariableDeclaratorNode); ok {
			lets[let.Name] = true
		}
	}
	outer := map[ast.Node]bool{}
	for _, node := range nodes(part) {
		switch n := node.(type) {
		case *ast.PointerNode:
			outer[n] = true
		case *ast.IdentifierNode:
			outer[n] = lets[n.Value]
		case *ast.PredicateNode:
			for _, inner := range nodes(n) {
				if _, ok := inner.(*ast.PointerNode); ok {
					delete(outer, inner)
				}
			}
		case *ast.VariableDeclaratorNode:
			for _, inner := range nodes(n.Expr) {
				if identifier(inner) == n.Name {
					delete(outer, inner)
				}
			}
		}
	}
	return outer
}

func hook(name string, args ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: "·" + name}, Arguments: args}
}

func literal(s string) ast.Node { return &ast.StringNode{Value: s} }

// Visit implements [ast.Visitor].
func (r *rewriter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.PointerNode:
		if r.outer[n] && n.Name == "index" {
			*node = &ast.IdentifierNode{Value: "·index"}
		} else if r.outer[n] {
			*node = &ast.IdentifierNode{Value: "·item"}
		}
	case *ast.IdentifierNode:
		if r.outer[n] {
			*node = hook("get", &ast.IdentifierNode{Value: "·lets"}, literal(n.Value))
		} else if n.Value == "backlinks" { // Finding them reads every page, so it waits until they are needed.
			*node = hook("backlinks")
		}
	case *ast.MemberNode:
		_, ofElement := n.Node.(*ast.PointerNode)
		if !n.Method && (!ofElement || n.Node.Type().Kind() != reflect.Struct) {
			*node = r.required(n, hook("get", n.Node, n.Property))
		}
	case *ast.CallNode:
		if name, args := callee(n); name == "section" || name == "doc" {
			*node = r.required(n, n, args...)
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
		n.Node = hook("step", n.Node)
	case *ast.ArrayNode, *ast.MapNode:
		*node = hook("weigh", n)
	case *ast.BuiltinNode:
		*node = weighed(n)
	}
}

// weighed bounds the built-ins that can hold one value many times, and so stand for far more than they occupy.
func weighed(n *ast.BuiltinNode) ast.Node {
	switch n.Name {
	case "concat", "merge", "flatten":
		return hook("weigh", n)
	case "map", "groupBy", "sortBy":
		if predicate, ok := n.Arguments[1].(*ast.PredicateNode); ok {
			predicate.Node = hook("keep", predicate.Node)
		}
	}
	return n
}

func (r *rewriter) required(written, value ast.Node, name ...ast.Node) ast.Node {
	if r.lenient || r.optional[written] {
		return value
	}
	args := []ast.Node{value, literal(r.written[written])}
	if len(name) == 1 && len(nodes(name[0])) < 8 { // It is evaluated twice, so it must be cheap.
		args = append(args, name[0])
	}
	return hook("need", args...)
}

func (r *rewriter) allowNil(node *ast.Node) {
	if r.lenient {
		*node = hook("truthy", *node)
	}
}

func (r *rewriter) binary(n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "and", "&&", "or", "||":
		r.allowNil(&n.Left)
		r.allowNil(&n.Right)
	case "matches":
		return hook("matches", n.Left, n.Right)
	case "in":
		if span, ok := n.Right.(*ast.BinaryNode); ok && span.Operator == ".." {
			return hook("within", n.Left, span.Left, span.Right)
		}
	case "==", "!=", "<", "<=", ">", ">=", "+", "-":
		if r.dynamic[n] {
			return hook("operate", literal(n.Operator), n.Left, n.Right)
		}
	}
	return n
}
