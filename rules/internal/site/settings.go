package site

import (
	"fmt"
	"strings"

	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A table is settings or front matter. Its keys are matched in any letter case, as Hugo's are.
type table map[string]any

// yamlTag matches a tag that only Python or MkDocs could read. It is dropped, and its value is read as it stands.
var yamlTag = wording.Pattern(`!!python/\S+|!(?:ENV|relative)\b`)

// settings reads the first of some data files that is there. One that does not parse has no settings.
func (s *Site) settings(names ...string) table {
	for _, name := range names {
		if s.files.IsFile(name) {
			value, _ := dataformat.Parse(facts.Format(name), yamlTag().ReplaceAllString(s.files.Text(name), ""))
			return asTable(value)
		}
	}
	return nil
}

func (s *Site) meta(file string) table { return facts.Meta(s.files.Text(file)) }

func asTable(value any) table {
	t, _ := value.(map[string]any)
	return t
}

func (t table) get(name string) any {
	if value, ok := t[name]; ok {
		return value
	}
	for key, value := range t {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return nil
}

// table returns the table at the end of a path of keys, or nil.
func (t table) table(names ...string) table {
	for _, name := range names {
		t = asTable(t.get(name))
	}
	return t
}

// text returns a value that is no list or table, or "".
func (t table) text(name string) string { return textOf(t.get(name)) }

func textOf(value any) string {
	switch value.(type) {
	case nil, map[string]any, []any:
		return ""
	}
	return fmt.Sprint(value)
}

func (t table) is(name string) bool { return t.get(name) == true }

// list takes a lone value for a list of one.
func (t table) list(name string) []any {
	value := t.get(name)
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

func (t table) texts(name string) (texts []string) {
	for _, value := range t.list(name) {
		if text := textOf(value); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (t table) tables(name string) (tables []table) {
	for _, value := range t.list(name) {
		tables = append(tables, asTable(value))
	}
	return tables
}

// merge lays another table over this one, and returns the result.
func (t table) merge(over table) table {
	if t == nil {
		t = table{}
	}
	for key, value := range over {
		if inner := asTable(value); inner != nil && asTable(t[key]) != nil {
			value = map[string]any(asTable(t[key]).merge(inner))
		}
		t[key] = value
	}
	return t
}
