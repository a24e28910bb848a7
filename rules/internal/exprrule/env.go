package exprrule

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	goruntime "runtime"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"
	"github.com/expr-lang/expr/vm/runtime"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/textrule"
)

// An env is one evaluation of an expression. Its exported fields are the values that the expression can name.
type env struct {
	*api.Document
	Vars      map[string]string `expr:"vars" doc:"The [vars] table"`
	Args      map[string]any    `expr:"args" doc:"The rule's args"`
	Shared    map[string]any    `expr:"shared" doc:"Data that earlier stages set"`
	Today     any               `expr:"today" doc:"Today's date; add or subtract days, as in today - 90"`
	Backlinks []api.Backlink    `expr:"backlinks" doc:"The links to this page from the other pages"`

	// These are the element, its index and the let variables around the part being run.
	item  any
	index int
	lets  map[string]any

	ctx       context.Context //nolint:containedctx // The functions of expr take no context.
	expr      *Expr
	workspace api.Workspace
	machine   vm.VM
	// kept is the weight of the values that built-ins have held on to.
	kept       int
	sawAbsence bool
	page       *textrule.Page
	// found has the findings of the last search of the text.
	found []api.Finding
}

func (x *Expr) newEnv(ctx context.Context, pass *api.Pass, doc *api.Document) *env {
	e := &env{Document: doc, Vars: pass.Vars, Args: pass.Args, Shared: pass.Shared, ctx: ctx, expr: x, workspace: pass.Workspace}
	if today, ok := asTime(pass.Today); ok {
		e.Today = today
	}
	// Splitting or mapping a large document is honest work.
	e.machine.MemoryBudget = 1_000_000 + uint(len(doc.Raw))
	return e
}

// envAtLoad returns an env that has the constants, and an empty document.
func (x *Expr) envAtLoad() *env {
	return x.newEnv(context.Background(), &api.Pass{Vars: x.constants.Vars, Args: x.constants.Args}, new(api.Document))
}

// eval runs one node of the expression. Its error is the one that a hook raised, or expr's own without the drawing of the source.
func (e *env) eval(node ast.Node) (any, error) {
	program, err := e.expr.part(node)
	if err != nil {
		return nil, err
	}
	e.kept = 0
	value, err := e.machine.Run(program, e)
	located, ok := errors.AsType[*file.Error](err)
	switch {
	case !ok:
		return value, err
	case located.Prev != nil && !errors.As(located.Prev, new(*goruntime.TypeAssertionError)):
		return nil, located.Prev
	}
	message := strings.ReplaceAll(located.Message, "interface {}", "any")
	if strings.Contains(message, "invalid") || strings.Contains(message, "conversion") {
		message += "; a value is not of the type that the rule expects: correct it, or convert it with string() or int()"
		message += e.textAmongNumbers(node)
	}
	return nil, errors.New(message)
}

// textAmongNumbers names a cell that has made text of a column which a node reads, and which seems to hold numbers.
func (e *env) textAmongNumbers(node ast.Node) string {
	rows, _ := e.Data.([]any)
	for _, part := range nodes(node) {
		column, _ := field(part)
		first, hasDigits := "", false
		for i, row := range rows {
			cells, _ := row.(map[string]any)
			cell, _ := cells[column].(string)
			if hasDigits = hasDigits || strings.ContainsAny(cell, "0123456789"); first == "" && strings.Trim(cell, "0123456789.,-") != "" {
				first = fmt.Sprintf(" (row %d has %s in %s)", i+1, quote(cell), quote(column))
			}
		}
		if hasDigits && first != "" {
			return first
		}
	}
	return ""
}

// value is eval for a node that has just been run, and so runs again without error.
func (e *env) value(node ast.Node) any {
	value, _ := e.eval(node)
	return value
}

// test is eval for a node that must be true or false.
func (e *env) test(node ast.Node) (bool, error) {
	value, err := e.eval(node)
	holds, ok := value.(bool)
	if err == nil && !ok {
		err = fmt.Errorf("the expression gives %s, not true or false", show(value))
	}
	return holds, err
}

func (e *env) files() api.Workspace {
	if e.workspace == nil {
		panic(errors.New("there is no workspace to read other files from"))
	}
	return e.workspace
}

// An absence is a key, element, section or file that a rule needs and cannot find.
type absence struct {
	// what is the expression as the rule wrote it.
	what string
	// For a call such as section("Usage"), these are the function's name and its argument.
	function, argument string
}

func (a *absence) Error() string { return a.what + " is not set" }

// lookup is args[0][args[1]], or nil when there is no such key or element.
func lookup(_ *env, args []any) any {
	base, key := args[0], args[1]
	if runtime.IsNil(base) {
		return nil
	}
	name, byName := key.(string)
	switch v := reflect.ValueOf(base); v.Kind() {
	case reflect.Map:
		if !runtime.In(key, base) {
			return nil
		}
	case reflect.Slice:
		if byName {
			return nil
		}
		if i := runtime.ToInt(key); i >= v.Len() || i < -v.Len() {
			return nil
		}
	case reflect.Struct, reflect.Pointer:
	default:
		if name != "" { // This is the case of meta.author.name, where author is only text.
			return nil
		}
	}
	return runtime.Fetch(base, key)
}
