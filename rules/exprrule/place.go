package exprrule

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/dataformat"
)

// An identity is how a finding names an element of a fact, and where that is.
type identity struct {
	noun, text   string
	line, column int
}

func identify(item any) identity {
	switch v := item.(type) {
	case api.Heading:
		return identity{"heading", v.Text, v.Line, 1}
	case *api.Section:
		if v != nil {
			return identify(*v)
		}
	case api.Section:
		return identity{"section", v.Title, v.Line, 1}
	case api.Link:
		return identity{"link", v.URL, v.Line, v.Column}
	case api.Image:
		return identity{"image", v.URL, v.Line, v.Column}
	case api.CodeBlock:
		return identity{"code block", "", v.Line, 1}
	case api.Table:
		return identity{"table", "", v.Line, 1}
	case api.Task:
		return identity{"task", v.Text, v.Line, 1}
	case api.Cell:
		return identity{"cell", v.Text, v.Line, v.Column}
	case api.Emphasis:
		return identity{"emphasis", v.Text, v.Line, v.Column}
	case api.Tag:
		return identity{"tag", v.Text, v.Line, v.Column}
	case api.Backlink:
		return identity{noun: "link from", text: v.Path}
	case api.Span:
		return identity{"", v.Text, v.Line, v.Column}
	}
	return identity{text: plainText(item)}
}

func (it identity) label() string {
	if it.text == "" && it.noun != "" {
		return it.noun
	}
	return strings.TrimSpace(it.noun + " " + quote(it.text))
}

// prefix names the element being judged, if any.
func (x *explainer) prefix() string {
	if x.env.Item == nil {
		return ""
	}
	return identify(x.env.Item).label() + ": "
}

// place is [explainer.locate], and names the element in the message.
func (x *explainer) place(f api.Finding, about ast.Node) api.Finding {
	f.Message = x.prefix() + f.Message
	return x.locate(f, about)
}

// locate puts a finding at the element being judged, else at the element or
// key that about reads.
func (x *explainer) locate(f api.Finding, about ast.Node) api.Finding {
	f.Subject = x.env.Item
	if it := identify(x.env.Item); it.line > 0 || about == nil {
		f.Line, f.Column = it.line, it.column
		return f
	}
	for _, node := range nodes(about) {
		key, base := field(node)
		if base == nil || isConstant(base) || x.otherPath(node) != "" {
			continue
		}
		value := x.value(base)
		if it := identify(value); it.line > 0 {
			f.Line, f.Column, f.Subject = it.line, it.column, value
			return f
		}
		if root, _, _ := strings.Cut(base.String(), "."); root == "meta" || strings.HasPrefix(root, "data") {
			f.Line = max(f.Line, dataformat.KeyLine(x.env.Raw, key, f.Line))
		}
	}
	return f
}
