// Package exprrule makes a checker of a one-line expression over a document's
// facts, and says why the expression was false.
package exprrule

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"sluice.example/sluice/rules/api"
)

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
	*program
	constants Constants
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
	p, err := newProgram(source, constants, lenient)
	if err != nil {
		return nil, err
	}
	if kind := p.root.Type().Kind(); kind != reflect.Bool && kind != reflect.Interface {
		return nil, fmt.Errorf("%q is %s, and a rule must be true or false; compare it with something", source, typeName(p.root.Type()))
	}
	return &Expr{p, constants}, nil
}

// Checker returns the expression as a checker of each document in a pass.
func (x *Expr) Checker() api.Checker {
	return api.Checker{Facts: x.facts, Check: x.check}
}

func (x *Expr) check(ctx context.Context, pass *api.Pass) ([]api.Finding, error) {
	if pass.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, pass.Timeout)
		defer cancel()
	}
	var all []api.Finding
	for _, doc := range pass.Documents {
		findings, err := x.checkDocument(newEnv(ctx, pass, doc))
		if errors.Is(err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("timed out after %v; simplify the expression or raise the rule's timeout", pass.Timeout)
		}
		if err != nil {
			return nil, err
		}
		for _, f := range findings {
			if f.Path == "" {
				f.Path = doc.Path
			}
			f.Unplaced, f.Line, f.Column = f.Line < 1, max(f.Line, 1), max(f.Column, 1)
			all = append(all, f)
		}
	}
	return all, nil
}

func (x *Expr) checkDocument(e *env) ([]api.Finding, error) {
	holds, err := e.truth(e.run(x.whole))
	_, absent := errors.AsType[*absence](err)
	_, undated := errors.AsType[*notDate](err)
	undecided := absent || undated
	switch {
	case holds, x.lenient && err == nil:
		return x.unless(holds), nil
	case x.lenient && e.sawAbsence:
		return x.unless(false), nil
	case err != nil && !undecided:
		return nil, err
	case err == nil && isTextTest(x.root):
		return e.found, nil
	}
	findings, err := newExplainer(x.program, e).judge(x.root, true)
	if undecided {
		// The other side of an "or" may settle the rule without the absent key.
		return findings, err
	}
	if err != nil || len(findings) == 0 {
		return x.unless(false), nil //nolint:nilerr // The verdict stands without its explanation.
	}
	return findings, nil
}

func (x *Expr) unless(holds bool) []api.Finding {
	if holds {
		return nil
	}
	return []api.Finding{{Message: "`" + x.source + "` is false", Actual: "false", Expected: "true"}}
}
