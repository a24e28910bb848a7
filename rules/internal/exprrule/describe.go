package exprrule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// describe words one failed test. Its parts have just been run, so they run again without error.
func (x *explainer) describe(node ast.Node, want bool) []api.Finding {
	if n, ok := node.(*ast.BinaryNode); ok {
		if findings := x.describeOperator(n, want); findings != nil {
			return findings
		}
	}
	switch name, args := callee(node); {
	case name == "has_sections" && want:
		return x.missingSections(args)
	case name == "exists":
		path := fmt.Sprint(x.value(args[0]))
		f := api.Finding{Message: quote(path) + " does not exist", Actual: "absent", Expected: "present", Suggestion: "Create " + path + ", or correct its name"}
		if !want {
			f = api.Finding{Message: quote(path) + " exists", Actual: "present", Expected: "absent", Suggestion: "Remove " + path}
		}
		return []api.Finding{x.place(f, node)}
	}
	f := api.Finding{Actual: fmt.Sprint(!want), Expected: fmt.Sprint(want)}
	key, base := field(node)
	if _, ofItem := base.(*ast.PointerNode); ofItem && identify(x.env.Item).line > 0 {
		return []api.Finding{x.locate(describeFlag(x.env.Item, key, want), node)}
	}
	f.Message = fmt.Sprintf("`%s` is %t", node, !want)
	f.Suggestion = fmt.Sprintf("Make `%s` %t", node, want)
	return []api.Finding{x.place(f, node)}
}

// describeFlag words a true-or-false field, as in none(links, .broken).
func describeFlag(item any, flag string, want bool) api.Finding {
	it := identify(item)
	f := api.Finding{Message: it.label() + " is " + flag, Actual: it.text, Expected: "not " + flag, Suggestion: "Change or remove this " + it.noun}
	switch link, _ := item.(api.Link); {
	case want:
		f.Message, f.Expected = it.label()+" is not "+flag, flag
	case link.Problem != "" && flag == "broken":
		f.Message, f.Expected, f.Suggestion = f.Message+": "+link.Problem, "a target that exists", link.Hint
		if link.Meant != "" {
			f.Replacement = &link.Meant
		}
	case flag == "broken":
		f.Message, f.Expected, f.Suggestion = f.Message+": there is no such file", "a target that exists", "Correct the path, or add the file"
	case flag == "duplicate":
		f.Message, f.Suggestion = it.label()+" repeats an earlier heading", "Give it a title of its own"
	case flag == "empty":
		f.Suggestion = "Write this section, or remove its heading"
	case flag == "unclosed":
		f.Suggestion = "End the block with a matching fence"
	}
	return f
}

func (x *explainer) value(node ast.Node) any {
	value, _ := x.eval(node)
	return value
}

// name is a node as its author wrote it, less the dot of an element's field.
func (x *explainer) name(node ast.Node) string {
	if n, ok := node.(*ast.BinaryNode); ok && n.Operator == "??" {
		return x.name(n.Left)
	}
	if name, args := callee(node); name == "len" {
		return "len(" + x.name(args[0]) + ")"
	}
	if text := node.String(); text != "#" {
		return strings.TrimPrefix(text, ".")
	}
	return "it"
}

func (x *explainer) missingSections(args []ast.Node) []api.Finding {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = x.value(arg)
	}
	var wanted []api.Heading
	for _, title := range titlesOf(values) {
		wanted = append(wanted, api.Heading{Text: title})
	}
	return MissingSections(x.env.Document, wanted)
}

func (x *explainer) absent(a *absence) api.Finding {
	name := fmt.Sprint(a.name)
	f := api.Finding{Message: strings.TrimPrefix(a.Error(), "."), Actual: "absent", Expected: "a value"}
	switch key, inMeta := strings.CutPrefix(a.what, "meta."); {
	case inMeta:
		f.Suggestion = fmt.Sprintf("Set `%s` in the front matter", key)
		if near, ok := wording.Nearest(key, slices.Collect(maps.Keys(x.env.Meta))); ok && near != key {
			f.Suggestion += fmt.Sprintf(" (it has `%s`)", near)
		}
	case strings.HasPrefix(a.what, "section(") && name != a.what:
		f = missingSection(x.env.Document, name)
	case strings.HasPrefix(a.what, "doc(") && name != a.what:
		f.Message, f.Expected, f.Suggestion = quote(name)+" does not exist", "present", "Create "+name+", or correct its name"
	case strings.HasSuffix(a.what, "]"):
		f.Message, f.Suggestion = "there is no "+a.what, "Add it"
	default:
		f.Suggestion = fmt.Sprintf("Set `%s`", strings.TrimPrefix(strings.TrimPrefix(a.what, "data"), "."))
	}
	return x.place(f, nil)
}
