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
	if it := identify(x.env.Item); it.line > 0 {
		f.Line, f.Column = it.line, it.column
		return f
	}
	at := x.itemPlace
	if about == nil {
		return x.data.put(f, at)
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
		if holder := x.data.placeOf(value); holder != nil {
			if own := cmp.Or(holder.Child(key), holder); at == nil || own.Start > at.Start {
				at = own
			}
		} else if root, _, _ := strings.Cut(base.String(), "."); root == "meta" || strings.HasPrefix(root, "data") {
			f.Line = max(f.Line, dataformat.KeyLine(x.env.Raw, key, f.Line))
		}
	}
	return x.data.put(f, at)
}

// dataPlaces finds the values of a data file in its text. It reads the text only once a finding needs that.
type dataPlaces struct {
	doc    *api.Document
	cursor *facts.Cursor
	// places has each list and table by its address, which an expression keeps as it passes the value on.
	places map[uintptr]*dataformat.Place
}

// addressOf returns 0 for any value but a table, or a list that has elements.
func addressOf(value any) uintptr {
	switch v := value.(type) {
	case map[string]any:
		return reflect.ValueOf(v).Pointer()
	case []any:
		if len(v) > 0 {
			return reflect.ValueOf(v).Pointer()
		}
	}
	return 0
}

// placeOf returns nil for a value that is no list or table of the document's data.
func (d *dataPlaces) placeOf(value any) *dataformat.Place {
	if d.doc.Data == nil || addressOf(value) == 0 {
		return nil
	} else if d.places == nil {
		text := facts.UnixLines(d.doc.Raw)
		d.cursor, d.places = facts.NewCursor(text), map[uintptr]*dataformat.Place{}
		d.index(d.doc.Data, facts.Places(d.doc.Path, text))
	}
	return d.places[addressOf(value)]
}

func (d *dataPlaces) index(value any, at *dataformat.Place) {
	if at == nil || addressOf(value) == 0 {
		return
	}
	d.places[addressOf(value)] = at
	list, _ := value.([]any)
	table, _ := value.(map[string]any)
	for i, child := range at.Children {
		if i < len(list) {
			d.index(list[i], child)
		} else {
			d.index(table[child.Key], child)
		}
	}
}

// put moves a finding to a place, unless that is nil.
func (d *dataPlaces) put(f api.Finding, at *dataformat.Place) api.Finding {
	if at != nil {
		f.Line, f.Column = d.cursor.Position(at.Start)
	}
	return f
}
