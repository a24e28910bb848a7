// Package exprrule makes a checker of a one-line expression over a document's facts, and says why the expression was false.
//
// To add a function that rules can call:
//
//  1. Add an entry to the table in functions.go. List each fact that the function reads, since no other is parsed.
//     A function fails by panicking with an error.
//  2. If it returns a count that falls as text is cut, name it in amount.go: in unitOf for words or characters, or else
//     in measure. Its findings then have an excess or a shortfall, for which the repair loop cuts or adds text.
//  3. Add a case to TestEachFunctionListsTheFactsThatItReads, and a row to docs/rules.md.
//
// To add a fact, see package facts: an expression sees every field of an [api.Document].
//
// An expression is parsed and checked (vet.go), rewritten to call hooks (rewrite.go), and run in an env (env.go).
// If it is false, an explainer (explain.go) runs its parts alone to find the tests that failed.
package exprrule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/pattern"
)

// Patterns lets many expressions share one pass over a document's text. The zero value is ready.
type Patterns = pattern.Index

// Constants are the values that are fixed when a rule is loaded. An
// expression that needs one which is not there does not compile.
type Constants struct {
	Vars map[string]string
	Args map[string]any
	// Patterns, if it is not nil, takes the patterns of avoid and prefer. Timeout bounds one that backtracks.
	Patterns *Patterns
	Timeout  time.Duration
}

// An Expr is a compiled expression. It is safe for concurrent use.
type Expr struct {
	source    string
	constants Constants
	// lenient says that an absent key is nil, and that nil is false.
	lenient bool
	// root is the expression as written, with types.
	root  ast.Node
	facts []string
	// optional has the lookups that may be absent, and variables the names that a let declares.
	optional  map[ast.Node]bool
	variables map[string]bool
	// searches has the hook that stands for each call of avoid and its like.
	searches map[ast.Node]ast.Node
	// parts has the *vm.Program of each node that has been run.
	parts   sync.Map
	regexps cache[*regexp.Regexp]
}

// Compile compiles a rule. A key that it needs and a document lacks fails the rule.
func Compile(source string, constants Constants) (*Expr, error) {
	return compileTest(source, constants, false)
}

// CompileCondition compiles a test of whether a rule applies. In it an absent
// key is nil, and nil is false.
func CompileCondition(source string, constants Constants) (*Expr, error) {
	return compileTest(source, constants, true)
}

func compileTest(source string, constants Constants, lenient bool) (*Expr, error) {
	x, err := compile(source, constants, lenient)
	if err != nil {
		return nil, err
	}
	if t := x.root.Type(); t.Kind() != reflect.Bool && t.Kind() != reflect.Interface {
		return nil, fmt.Errorf("%q is %s, and a rule must be true or false; compare it with something", source, typeName(t))
	}
	return x, nil
}

func compile(source string, constants Constants, lenient bool) (*Expr, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the expression is empty; write one such as `words >= 100`")
	}
	root, err := parse(source)
	if err != nil {
		return nil, explainCompileError(source, root, err)
	}
	x := &Expr{
		source: source, constants: constants, lenient: lenient, root: root, facts: factsRead(root),
		optional: optionalNodes(root), variables: map[string]bool{}, searches: map[ast.Node]ast.Node{},
	}
	for _, node := range nodes(root) {
		if let, ok := node.(*ast.VariableDeclaratorNode); ok {
			x.variables[let.Name] = true
		} else if err := cmp.Or(x.vet(node), x.compileSearch(node)); err != nil {
			return nil, err
		}
	}
	if _, err := x.part(root); err != nil {
		return nil, explainCompileError(source, root, err)
	}
	return x, nil
}

// compiling guards the shared config, whose type cache is not safe for concurrent use.
var (
	compiling sync.Mutex
	config    = sync.OnceValue(func() *conf.Config {
		c := conf.CreateNew()
		expr.Env(&env{})(c)
		for _, f := range functions {
			c.Functions[f.name] = &builtin.Function{Name: f.name, Types: []reflect.Type{f.signature}}
		}
		c.MaxNodes = 200_000 // A style guide's list of words may be long.
		c.Optimize = false   // It would fold away what the guards watch.
		return c
	})
)

// parse returns the root even when only its types are wrong.
func parse(source string) (ast.Node, error) {
	compiling.Lock()
	defer compiling.Unlock()
	tree, err := parser.ParseWithConfig(source, config())
	if err != nil {
		return nil, err
	}
	_, err = checker.Check(tree, config())
	return tree.Node, err
}

// part compiles one node, so that it can be run alone.
func (x *Expr) part(node ast.Node) (*vm.Program, error) {
	if program, ok := x.parts.Load(node); ok {
		return program.(*vm.Program), nil
	}
	tree := &parser.Tree{Node: x.rewrite(node, nil), Source: file.NewSource(x.source)}
	compiling.Lock()
	defer compiling.Unlock()
	if _, err := checker.Check(tree, config()); err != nil {
		return nil, err
	}
	program, err := compiler.Compile(tree, config())
	if err == nil {
		x.parts.Store(node, program)
	}
	return program, err
}

// Checker returns the expression as a checker of each document in a pass.
func (x *Expr) Checker() api.Checker {
	return api.Checker{Facts: x.facts, Check: x.check}
}

func (x *Expr) check(ctx context.Context, pass *api.Pass) (all []api.Finding, _ error) {
	if pass.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, pass.Timeout)
		defer cancel()
	}
	for _, doc := range pass.Documents {
		findings, err := x.checkDocument(x.newEnv(ctx, pass, doc))
		if errors.Is(err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("timed out after %v; simplify the expression or raise the rule's timeout", pass.Timeout)
		} else if err != nil {
			return nil, err
		}
		for _, f := range findings {
			f.Path, f.Unplaced, f.Line, f.Column = cmp.Or(f.Path, doc.Path), f.Line < 1, max(f.Line, 1), max(f.Column, 1)
			all = append(all, f)
		}
	}
	return all, nil
}

func (x *Expr) checkDocument(e *env) ([]api.Finding, error) {
	holds, err := e.test(x.root)
	_, absent := errors.AsType[*absence](err)
	_, undated := errors.AsType[*notDate](err)
	switch {
	case holds:
		return nil, nil
	case x.lenient && (err == nil || e.sawAbsence): // A condition needs no explanation.
	case absent || undated: // The other side of an "or" may settle the rule without that value.
		return (&explainer{env: e}).explain(x.root, true)
	case err != nil:
		return nil, err
	case isTextTest(x.root):
		return e.found, nil
	default: // The verdict stands even if it cannot be explained.
		if findings, err := (&explainer{env: e}).explain(x.root, true); err == nil && len(findings) > 0 {
			return findings, nil
		}
	}
	return []api.Finding{{Message: "`" + x.source + "` is false", Actual: "false", Expected: "true"}}, nil
}
