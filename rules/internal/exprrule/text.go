package exprrule

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/pattern"
	"sluice.example/sluice/rules/internal/textrule"
)

// Patterns lets many expressions share one pass over a document's text. The zero value is ready, and it is safe for concurrent use.
type Patterns struct{ index pattern.Index }

// A textCall is one call of avoid, prefer or their like.
type textCall struct {
	name string
	// rule is nil if the patterns or the options depend on the document. They are then compiled as they come.
	rule     *textrule.Rule
	compiler textrule.Compiler

	mu    sync.Mutex
	rules map[string]*textrule.Rule
}

// textArguments sorts a call's arguments. Any but the first may be left out, and is then nil.
func textArguments(name string, args []ast.Node) (first, scope, options ast.Node, err error) {
	if name == "spelled" { // It has no patterns.
		args = append([]ast.Node{nil}, args...)
	}
	if n := len(args); n == 3 || n == 2 && args[1].Type().Kind() == reflect.Map {
		options, args = args[n-1], args[:n-1]
	}
	if len(args) == 0 || len(args) > 2 {
		return nil, nil, nil, fmt.Errorf("%s has the wrong number of arguments; `sluice rules` shows them", name)
	}
	if len(args) == 2 && identifier(args[1]) != "text" {
		scope = args[1]
	}
	if name == "capitalized" && len(args) == 1 {
		scope = &ast.IdentifierNode{Value: "headings"}
	}
	return args[0], scope, options, nil
}

// compileTextCalls compiles the patterns that are known at load, so that a wrong one is an error of the rule.
func (p *program) compileTextCalls(constants Constants) error {
	for _, node := range nodes(p.root) {
		name, args := callee(node)
		if !textrule.IsFunction(name) {
			continue
		}
		first, scope, options, err := textArguments(name, args)
		if err != nil {
			return err
		} else if isOfOtherFile(scope) {
			return fmt.Errorf("%s searches only its own document; give the other file a rule of its own", name)
		}
		call := &textCall{name: name, compiler: textrule.Compiler{Index: new(pattern.Index), Timeout: constants.Timeout}}
		p.calls[p.order[node]] = call
		if !isKnownAtLoad(first) || !isKnownAtLoad(options) {
			continue
		}
		if constants.Patterns != nil {
			call.compiler.Index = &constants.Patterns.index
		}
		patterns, err := p.valueAtLoad(first, constants)
		if err != nil {
			return err
		}
		table, err := p.valueAtLoad(options, constants)
		if err == nil {
			call.rule, err = call.compiler.Compile(name, patterns, table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isOfOtherFile(list ast.Node) bool {
	if name, args := callee(list); name == "filter" {
		return isOfOtherFile(args[0])
	}
	key, base := field(list)
	name, _ := callee(base)
	return name == "doc" && key != "data" && key != "meta"
}

// isKnownAtLoad reports whether a node reads nothing but vars and args.
func isKnownAtLoad(root ast.Node) bool {
	if root == nil {
		return true
	}
	for _, outer := range outerNodes(root, root) {
		if outer {
			return false
		}
	}
	return !slices.ContainsFunc(nodes(root), func(node ast.Node) bool {
		name, _ := callee(node)
		return name == "now" || !slices.Contains([]string{"", "vars", "args"}, identifier(node))
	})
}

func (p *program) valueAtLoad(node ast.Node, constants Constants) (any, error) {
	if value, ok := literalValue(node); ok {
		return value, nil
	}
	part, err := p.part(node)
	if err != nil {
		return nil, err
	}
	return newEnv(context.Background(), &api.Pass{Vars: constants.Vars, Args: constants.Args}, new(api.Document)).run(part)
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

// rewrite returns the hook that stands for a call. It is called before the call's arguments are rewritten.
func (call *textCall) rewrite(args []ast.Node) ast.Node {
	first, scope, options, _ := textArguments(call.name, args) // They were sorted at load.
	hookArgs := []ast.Node{&ast.ConstantNode{Value: call}}
	for _, node := range []ast.Node{first, options} {
		if node == nil || call.rule != nil {
			node = &ast.NilNode{}
		}
		hookArgs = append(hookArgs, node)
	}
	if scope != nil {
		hookArgs = append(hookArgs, scope)
	}
	return hook("search", hookArgs...)
}

func (e *env) searchable() (_ *textrule.Page, err error) {
	if e.page == nil {
		e.page, err = textrule.NewPage(e.Document)
	}
	return e.page, err
}

// searchText runs a call, whose arguments are the call itself, its patterns, its options and perhaps its scope.
func (e *env) searchText(args ...any) any {
	call, _ := args[0].(*textCall)
	rule, err := call.ruleFor(args[1], args[2])
	if err == nil {
		_, err = e.searchable()
	}
	var scope any
	if len(args) > 3 {
		scope = args[3:]
	}
	if err == nil {
		e.found, err = rule.Run(e.ctx, e.page, scope)
	}
	if err != nil {
		panic(err)
	}
	if call.name != "found" {
		return len(e.found) == 0
	}
	matches := make([]api.Span, len(e.found))
	for i, f := range e.found {
		matches[i] = api.Span{Text: f.Actual, Line: f.Line, Column: f.Column, End: api.Position{Line: f.EndLine, Column: f.EndColumn}}
	}
	return matches
}

func (call *textCall) ruleFor(patterns, options any) (*textrule.Rule, error) {
	if call.rule != nil {
		return call.rule, nil
	}
	key := fmt.Sprintf("%q %q", patterns, options)
	call.mu.Lock()
	defer call.mu.Unlock()
	if rule, ok := call.rules[key]; ok {
		return rule, nil
	}
	if len(call.rules)%maxPatterns == 0 {
		call.rules = map[string]*textrule.Rule{}
	}
	rule, err := textrule.Compiler{Index: new(pattern.Index), Timeout: call.compiler.Timeout}.Compile(call.name, patterns, options)
	if err == nil {
		call.rules[key] = rule
	}
	return rule, err
}

// isTextTest reports whether a node is a call whose findings are those of its last run.
func isTextTest(node ast.Node) bool {
	name, _ := callee(node)
	return name != "found" && textrule.IsFunction(name)
}
