package exprrule

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/textrule"
	"sluice.example/sluice/rules/wording"
)

// vet refuses mistakes that type-check.
func vet(root ast.Node, constants Constants, lenient bool) error {
	optional := optionalNodes(root)
	for _, node := range nodes(root) {
		if n, ok := node.(*ast.BinaryNode); ok && n.Operator == "matches" {
			if err := vetPattern(n.Right); err != nil {
				return err
			}
		}
		if name, args := callee(node); name == "has_sections" && len(args) == 0 {
			return errors.New(`has_sections needs at least one title, as in has_sections("Usage")`)
		}
		key, base := field(node)
		if base == nil || lenient || optional[node] {
			continue
		}
		if _, ok := constants.Vars[key]; !ok && identifier(base) == "vars" {
			return fmt.Errorf("vars.%s is not set in [vars]; %s", key, wording.DidYouMean(key, slices.Collect(maps.Keys(constants.Vars))))
		}
		if _, ok := constants.Args[key]; !ok && identifier(base) == "args" {
			return fmt.Errorf("args.%s is not set; give the rule args = { %s = ... }", key, key)
		}
	}
	return nil
}

func vetPattern(node ast.Node) error {
	pattern, ok := node.(*ast.StringNode)
	if !ok {
		return nil
	}
	if strings.Contains(pattern.Value, "\b") {
		return errors.New("in quotes \\b is a backspace, not a word boundary; put the pattern in backquotes: `\\bword\\b`")
	}
	_, err := regexp.Compile(pattern.Value)
	return err
}

// factsRead lists the facts that a tree reads from its own document.
func factsRead(root ast.Node) []string {
	var facts []string
	for _, node := range nodes(root) {
		switch name := identifier(node); {
		case name == "$env":
			return api.FactNames()
		case name == "has_sections":
			facts = append(facts, "headings")
		case name == "capitalized":
			facts = append(facts, "prose", "headings")
		case textrule.IsFunction(name):
			facts = append(facts, "prose")
		case name == "section":
			facts = append(facts, "sections")
		case slices.Contains(api.FactNames(), name):
			facts = append(facts, name)
		}
		function, _ := callee(node)
		if n, ok := node.(*ast.BinaryNode); (ok && isSearch(n.Operator) || function == "count_matches") && slices.Contains(facts, "text") {
			facts = append(facts, "prose") // The prose is needed to place each match.
		}
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

func isSearch(operator string) bool { return operator == "contains" || operator == "matches" }

// A nameError is an unknown name. near reports that a known one is close to it.
type nameError struct {
	error
	near bool
}

// explainCompileError words the library's error for a rule's author. tree is nil for a syntax error.
func explainCompileError(source string, tree *parser.Tree, err error) error {
	located, ok := errors.AsType[*file.Error](err)
	if !ok {
		return err
	}
	message := located.Message
	if name, ok := strings.CutPrefix(message, "unknown name "); ok {
		if near, ok := wording.Nearest(name, knownNames()); ok {
			return nameError{fmt.Errorf("unknown name %q in `%s`; did you mean %q?", name, source, near), true}
		}
		return nameError{fmt.Errorf("unknown name %q in `%s`; `sluice rules` lists the facts and functions, and text needs quotes", name, source), false}
	}
	if _, name, ok := strings.Cut(message, " has no field "); ok && tree != nil {
		for _, node := range nodes(tree.Node) {
			if key, base := field(node); key == name && len(fieldNames(base.Type())) > 0 {
				return nameError{fmt.Errorf("%s has no field %q in `%s`; %s", typeName(base.Type()), name, source, wording.DidYouMean(name, fieldNames(base.Type()))), true}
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
	case strings.Contains(message, "escape"):
		return "put a pattern in backquotes, as in `\\d+`"
	case strings.Contains(message, "list of"):
		return "for a list use len(), all(), any() or none()"
	}
	return "`sluice rules` shows examples"
}

func knownNames() []string {
	return slices.Concat(api.FactNames(), fieldNames(reflect.TypeFor[library]()), builtin.Names)
}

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

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return typeName(t.Elem())
	case reflect.Int, reflect.Float64:
		return "a number"
	case reflect.String:
		return "text"
	case reflect.Slice:
		return "a list"
	case reflect.Map:
		return "a table"
	case reflect.Func:
		return "a function"
	default:
		return "a " + strings.ToLower(t.Name())
	}
}
