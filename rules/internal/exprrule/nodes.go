package exprrule

import (
	"reflect"
	"slices"

	"github.com/expr-lang/expr/ast"
)

type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

// nodes lists a tree, children before their parent.
func nodes(root ast.Node) (all []ast.Node) {
	ast.Walk(&root, visitor(func(node *ast.Node) { all = append(all, *node) }))
	return all
}

// mapChildren returns a copy of a node that has, in place of each child, what a function makes of it.
func mapChildren(node ast.Node, change func(ast.Node) ast.Node) ast.Node {
	v := reflect.New(reflect.TypeOf(node).Elem()).Elem()
	v.Set(reflect.ValueOf(node).Elem())
	for i := 1; i < v.NumField(); i++ { // The first field has only the node's place and type.
		switch field := v.Field(i).Addr().Interface().(type) {
		case *ast.Node:
			if *field != nil {
				*field = change(*field)
			}
		case *[]ast.Node:
			*field = slices.Clone(*field)
			for i, child := range *field {
				(*field)[i] = change(child)
			}
		}
	}
	return v.Addr().Interface().(ast.Node)
}

// callee returns the name of the function that node calls, and its arguments.
func callee(node ast.Node) (string, []ast.Node) {
	switch n := node.(type) {
	case *ast.BuiltinNode:
		return n.Name, n.Arguments
	case *ast.CallNode:
		return identifier(n.Callee), n.Arguments
	}
	return "", nil
}

// callOf returns the arguments of a call of any of some functions, or nil if the node is no such call.
func callOf(node ast.Node, names ...string) []ast.Node {
	if name, args := callee(node); slices.Contains(names, name) {
		return args
	}
	return nil
}

// operation returns the node if it applies any of some binary operators, and otherwise nil.
func operation(node ast.Node, operators ...string) *ast.BinaryNode {
	if n, ok := node.(*ast.BinaryNode); ok && slices.Contains(operators, n.Operator) {
		return n
	}
	return nil
}

func identifier(node ast.Node) string {
	if id, ok := node.(*ast.IdentifierNode); ok {
		return id.Value
	}
	return ""
}

// isElement reports whether a node is #, the element of a predicate.
func isElement(node ast.Node) bool {
	_, ok := node.(*ast.PointerNode)
	return ok
}

// field returns the key of x.key, and x.
func field(node ast.Node) (string, ast.Node) {
	if member, ok := node.(*ast.MemberNode); ok {
		if key, ok := member.Property.(*ast.StringNode); ok {
			return key.Value, member.Node
		}
	}
	return "", nil
}

// isConstant reports whether a node is the same for every document.
func isConstant(root ast.Node) bool {
	return !slices.ContainsFunc(nodes(root), func(node ast.Node) bool {
		return isElement(node) || !slices.Contains([]string{"", "vars", "args", "today", "days", "duration", "date"}, identifier(node))
	})
}

// isWholeText reports whether a node is text or raw, perhaps trimmed or in one case.
func isWholeText(node ast.Node) bool {
	if args := callOf(node, "lower", "upper", "trim"); args != nil {
		return isWholeText(args[0])
	}
	return identifier(node) == "text" || identifier(node) == "raw"
}
