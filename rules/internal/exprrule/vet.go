package exprrule

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/file"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/pattern"
	"sluice.example/sluice/rules/wording"
)

// vet refuses a node that has a mistake, though it type-checks.
func (x *Expr) vet(node ast.Node) error {
	if n := operation(node, "matches"); n != nil && isString(n.Right) {
		source := n.Right.(*ast.StringNode).Value
		if strings.Contains(source, "\b") {
			return pattern.ErrBackspace
		}
		_, err := x.regexp(source)
		return err
	}
	if name, args := callee(node); name == "has_sections" && len(args) == 0 {
		return errors.New(`has_sections needs at least one title, as in has_sections("Usage")`)
	}
	if x.lenient || x.optional[node] {
		return nil
	}
	key, base := field(node)
	if _, ok := x.constants.Vars[key]; !ok && identifier(base) == "vars" {
		return fmt.Errorf("vars.%s is not set in [vars]; %s", key, wording.DidYouMean(key, slices.Collect(maps.Keys(x.constants.Vars))))
	}
	if _, ok := x.constants.Args[key]; !ok && identifier(base) == "args" {
		return fmt.Errorf("args.%s is not set; give the rule args = { %s = ... }", key, key)
	}
	return nil
}

// factsRead lists the facts that a tree reads from its own document.
func factsRead(root ast.Node) (facts []string) {
	for _, node := range nodes(root) {
		name := identifier(node)
		if name == "$env" {
			return api.FactNames()
		} else if slices.Contains(api.FactNames(), name) {
			facts = append(facts, name)
		}
		f := functionNamed(name)
		facts = append(facts, f.facts...)
		isSearch := operation(node, "contains", "matches") != nil || callOf(node, "count_matches") != nil
		if f.search != nil || isSearch && slices.Contains(facts, "text") { // The prose is needed to place each match.
			facts = append(facts, "prose")
		}
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

// A misspelling is an unknown name or field for which the error offers known ones.
type misspelling struct{ error }

// explainCompileError words the library's error for a rule's author. The root is nil for a syntax error.
func explainCompileError(source string, root ast.Node, err error) error {
	located, ok := errors.AsType[*file.Error](err)
	if !ok {
		return err
	}
	message := located.Message
	if name, ok := strings.CutPrefix(message, "unknown name "); ok {
		if near, ok := wording.Nearest(name, knownNames()); ok {
			return misspelling{fmt.Errorf("unknown name %q in `%s`; did you mean %q?", name, source, near)}
		}
		return fmt.Errorf("unknown name %q in `%s`; `sluice rules` lists the facts and functions, and text needs quotes", name, source)
	}
	if _, name, ok := strings.Cut(message, " has no field "); ok {
		for _, node := range nodes(root) {
			if key, base := field(node); key == name && len(fieldNames(base.Type())) > 0 {
				hint := wording.DidYouMean(name, fieldNames(base.Type()))
				return misspelling{fmt.Errorf("%s has no field %q in `%s`; %s", typeName(base.Type()), name, source, hint)}
			}
		}
	}
	message = strings.NewReplacer("[]api.", "list of ", "api.", "", "interface {}", "any").Replace(message)
	return fmt.Errorf("%s at column %d of `%s`; %s", message, located.Column+1, source, syntaxHint(source, message))
}

func syntaxHint(source, message string) string {
	switch {
	case strings.ContainsAny(source, "“”‘’（），") && (strings.Contains(message, "unrecognized") || strings.Contains(message, "unexpected")):
		return `write quotes, brackets and commas in ASCII: " ( ) ,`
	case strings.Contains(message, `Operator("=")`):
		return "compare with =="
	case strings.Contains(message, "invalid operation: in"):
		return "write a range as 100..200, and a list in brackets"
	case strings.Contains(message, "escape"):
		return "put a pattern in backquotes, as in `\\d+`"
	case strings.Contains(message, "list of"):
		return "for a list use len(), all(), any() or none()"
	}
	return "`sluice rules` shows examples"
}

func knownNames() []string {
	return slices.Concat(api.FactNames(), fieldNames(reflect.TypeFor[env]()), slices.Collect(maps.Keys(config().Functions)), builtin.Names)
}

// fieldNames lists the fields of a struct that an expression can name.
func fieldNames(t reflect.Type) []string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var names []string
	for f := range t.Fields() {
		if name := f.Tag.Get("expr"); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

var kindNames = map[reflect.Kind]string{
	reflect.Int: "a number", reflect.Float64: "a number", reflect.String: "text",
	reflect.Slice: "a list", reflect.Map: "a table", reflect.Func: "a function",
}

func typeName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return cmp.Or(kindNames[t.Kind()], "a "+strings.ToLower(t.Name()))
}
