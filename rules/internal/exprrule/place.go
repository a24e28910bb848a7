package exprrule

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/facts"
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
		return identify(*v)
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
	if x.item == nil {
		return ""
	}
	return identify(x.item).label() + ": "
}

// place is [explainer.locate], and names the element in the message.
func (x *explainer) place(f api.Finding, about ast.Node) api.Finding {
	f.Message = x.prefix() + f.Message
	return x.locate(f, about)
}

// locate puts a finding at the element being judged, else at the element or
// key that the node about reads. That node may be nil.
func (x *explainer) locate(f api.Finding, about ast.Node) api.Finding {
	f.Subject = x.item
	if it := identify(x.item); it.line > 0 {
		f.Line, f.Column = it.line, it.column
		return f
	}
	at := x.itemPlace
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
		if holder := x.placeOf(value); holder != nil {
			if own := cmp.Or(holder.Child(key), holder); at == nil || own.Start > at.Start {
				at = own
			}
		} else if root, _, _ := strings.Cut(base.String(), "."); root == "meta" || strings.HasPrefix(root, "data") {
			f.Line = max(f.Line, dataformat.KeyLine(x.Raw, key, f.Line))
		}
	}
	if at != nil {
		f.Line, f.Column = x.dataCursor.Position(at.Start)
	}
	return f
}

// addressOf returns 0 for any value but a table, or a list that has elements.
func addressOf(value any) uintptr {
	list, _ := value.([]any)
	if _, isTable := value.(map[string]any); isTable || len(list) > 0 {
		return reflect.ValueOf(value).Pointer()
	}
	return 0
}

// placeOf returns nil for a value that is no list or table of the document's data. It reads the text only once it has to.
func (x *explainer) placeOf(value any) *dataformat.Place {
	if x.Data == nil || addressOf(value) == 0 {
		return nil
	} else if x.dataPlaces == nil {
		text := facts.UnixLines(x.Raw)
		x.dataCursor, x.dataPlaces = facts.NewCursor(text), map[uintptr]*dataformat.Place{}
		x.addPlaces(x.Data, facts.Places(x.Path, text))
	}
	return x.dataPlaces[addressOf(value)]
}

func (x *explainer) addPlaces(value any, at *dataformat.Place) {
	if at == nil || addressOf(value) == 0 {
		return
	}
	x.dataPlaces[addressOf(value)] = at
	list, _ := value.([]any)
	table, _ := value.(map[string]any)
	for i, child := range at.Children {
		if i < len(list) {
			x.addPlaces(list[i], child)
		} else {
			x.addPlaces(table[child.Key], child)
		}
	}
}

func (x *explainer) cursor() *facts.Cursor {
	if x.rawCursor == nil {
		x.rawCursor = facts.NewCursor(x.Raw)
	}
	return x.rawCursor
}

// rangeAt returns a finding that has only the lines and columns of two offsets.
func rangeAt(cursor *facts.Cursor, start, end int) (f api.Finding) {
	f.Line, f.Column = cursor.Position(start)
	f.EndLine, f.EndColumn = cursor.Position(end)
	return f
}
