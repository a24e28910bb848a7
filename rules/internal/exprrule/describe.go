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

// describe puts one failed test into words.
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
		f := missingFile(path)
		if !want {
			f = api.Finding{Message: quote(path) + " exists", Actual: "present", Expected: "absent", Suggestion: "Remove " + path}
		}
		return []api.Finding{x.place(f, node)}
	}
	if key, base := field(node); isElement(base) && identify(x.item).line > 0 {
		return []api.Finding{x.locate(describeFlag(x.item, key, want), node)}
	}
	return []api.Finding{x.place(api.Finding{
		Message: fmt.Sprintf("`%s` is %t", node, !want), Suggestion: fmt.Sprintf("Make `%s` %t", node, want),
		Actual: fmt.Sprint(!want), Expected: fmt.Sprint(want),
	}, node)}
}

func missingFile(path string) api.Finding {
	return api.Finding{
		Message: quote(path) + " does not exist", Suggestion: "Create " + path + ", or correct its name",
		Actual: "absent", Expected: "present",
	}
}

// describeFlag describes a true-or-false field, as in none(links, .broken).
func describeFlag(item any, flag string, want bool) api.Finding {
	it := identify(item)
	f := api.Finding{Message: it.label() + " is " + flag, Actual: it.text, Expected: "not " + flag}
	f.Suggestion = "Change or remove this " + it.noun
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

// nameOf returns a node as its author wrote it, less the dot of an element's field.
func nameOf(node ast.Node) string {
	if n := operation(node, "??"); n != nil {
		return nameOf(n.Left)
	} else if args := callOf(node, "len"); args != nil {
		return "len(" + nameOf(args[0]) + ")"
	} else if text := node.String(); text != "#" {
		return strings.TrimPrefix(text, ".")
	}
	return "it"
}

func (x *explainer) missingSections(args []ast.Node) []api.Finding {
	var wanted []api.Heading
	for _, arg := range args {
		for _, title := range titlesOf([]any{x.value(arg)}) {
			wanted = append(wanted, api.Heading{Text: title})
		}
	}
	return MissingSections(x.Document, wanted)
}

func (x *explainer) absent(a *absence) api.Finding {
	f := api.Finding{Message: strings.TrimPrefix(a.Error(), "."), Actual: "absent", Expected: "a value"}
	switch key, inMeta := strings.CutPrefix(a.what, "meta."); {
	case inMeta:
		f.Suggestion = fmt.Sprintf("Set `%s` in the front matter", key)
		if near, ok := wording.Nearest(key, slices.Collect(maps.Keys(x.Meta))); ok && near != key {
			f.Suggestion += fmt.Sprintf(" (it has `%s`)", near)
		}
	case a.function == "section":
		f = missingSection(x.Document, a.argument)
	case a.function == "doc":
		f = missingFile(a.argument)
	case strings.HasSuffix(a.what, "]"):
		f.Message, f.Suggestion = "there is no "+a.what, "Add it"
	default:
		f.Suggestion = fmt.Sprintf("Set `%s`", strings.TrimPrefix(strings.TrimPrefix(a.what, "data"), "."))
	}
	return x.place(f, nil)
}
