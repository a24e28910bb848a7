package exprrule

import (
	"errors"
	"strings"
	"sync"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// A program is an expression whose every part can be run alone, which is how
// a failure is explained.
type program struct {
	source  string
	lenient bool
	root    ast.Node // Root is the expression as written, with types.
	facts   []string
	whole   *vm.Program
	calls   map[int]*textCall // Calls has those that search text, by their order.

	mu    sync.Mutex
	order map[ast.Node]int // Order has each node's place in a walk, which is the same in every parse.
	parts map[ast.Node]*vm.Program
}

// compiling guards the shared config, whose type cache is not safe for concurrent use.
var (
	compiling sync.Mutex
	config    = sync.OnceValue(func() *conf.Config {
		c := conf.CreateNew()
		expr.Env(&env{})(c)
		c.MaxNodes = 200_000 // A style guide's list of words may be long.
		c.Optimize = false   // It would fold away what the guards watch.
		return c
	})
)

func newProgram(source string, constants Constants, lenient bool) (*program, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the expression is empty; write one such as `words >= 100`")
	}
	p := &program{source: source, lenient: lenient, order: map[ast.Node]int{}, parts: map[ast.Node]*vm.Program{}, calls: map[int]*textCall{}}
	tree, err := parse(source)
	if err != nil {
		return nil, explainCompileError(source, tree, err)
	}
	p.root = tree.Node
	if err := vet(p.root, constants, lenient); err != nil {
		return nil, err
	}
	for i, node := range nodes(p.root) {
		if _, seen := p.order[node]; !seen {
			p.order[node] = i
		}
	}
	p.facts = factsRead(p.root)
	if err := p.compileTextCalls(constants); err != nil {
		return nil, err
	}
	p.whole, err = p.part(p.root)
	if err != nil {
		return nil, explainCompileError(source, tree, err)
	}
	return p, nil
}

// parse returns the tree even when only its types are wrong.
func parse(source string) (*parser.Tree, error) {
	compiling.Lock()
	defer compiling.Unlock()
	tree, err := parser.ParseWithConfig(source, config())
	if err != nil {
		return nil, err
	}
	_, err = checker.Check(tree, config())
	return tree, err
}

// part compiles one node. It rewrites a fresh parse, since root is shared.
func (p *program) part(node ast.Node) (*vm.Program, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if compiled, ok := p.parts[node]; ok {
		return compiled, nil
	}
	tree, err := parse(p.source)
	if err != nil {
		return nil, err
	}
	whole, all := tree.Node, nodes(tree.Node)
	tree.Node = all[p.order[node]]
	rewriter := newRewriter(whole, tree.Node, p.lenient)
	if len(p.calls) > 0 {
		calls := map[ast.Node]*textCall{}
		for order, call := range p.calls {
			calls[all[order]] = call
		}
		ast.Walk(&tree.Node, visitor(func(node *ast.Node) {
			if _, args := callee(*node); calls[*node] != nil {
				*node = calls[*node].rewrite(args)
			}
		}))
	}
	ast.Walk(&tree.Node, rewriter)

	compiling.Lock()
	defer compiling.Unlock()
	if _, err := checker.Check(tree, config()); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(tree, config())
	if err == nil {
		p.parts[node] = compiled
	}
	return compiled, err
}

type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

// nodes lists a tree, children before their parent.
func nodes(root ast.Node) []ast.Node {
	var all []ast.Node
	ast.Walk(&root, visitor(func(node *ast.Node) { all = append(all, *node) }))
	return all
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

func identifier(node ast.Node) string {
	if id, ok := node.(*ast.IdentifierNode); ok {
		return id.Value
	}
	return ""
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
