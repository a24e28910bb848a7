package rules

import (
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

func (t *Tree) supply(name string) ([]byte, bool) {
	if t.options.Supplied == nil {
		return nil, false
	}
	return t.options.Supplied(name)
}

// A Converter returns the text of a source: as Markdown if [facts.IsConverted] says so, and else as decode gives it.
type Converter func(name string, data []byte, decode func([]byte) (string, error)) (string, error)

// Source returns the text of a file that is not private, as a model or a checker is given it to read from.
func (t *Tree) Source(name string) (string, error) {
	data, err := t.ReadFile(name)
	if err != nil {
		return "", err
	}
	decode := func(data []byte) (string, error) { return t.Decode(name, data) }
	if t.options.Convert == nil {
		return decode(data)
	}
	return t.options.Convert(name, data, decode)
}

// convertedDocument returns every fact of a source that is converted, and keeps it for the next caller.
func (t *Tree) convertedDocument(name string) (*api.Document, error) {
	p := t.sources.get(name, func(string) (p parsed) {
		var text string
		if text, p.err = t.Source(name); p.err == nil {
			p.doc, p.err = parseSource(name, text)
		}
		return p
	})
	return p.doc, p.err
}

func parseSource(name, text string) (*api.Document, error) {
	doc, err := facts.Parse(facts.ReadAs(name), []byte(text), api.FactNames())
	if err == nil {
		doc.Path = name
	}
	return doc, err
}
