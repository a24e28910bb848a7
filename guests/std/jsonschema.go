package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"sluice.example/sluice/guests/sdk"
	"sluice.example/sluice/rules/dataformat"
)

var jsonSchema = sdk.Checker{
	Name:        "json-schema",
	Description: "A data file, or a page's front matter, fits a JSON Schema",
	Facts:       []string{"format", "raw", "meta", "data"},
	Params: `{"type":"object","additionalProperties":false,"properties":{
		"schema":{"type":"object","description":"The schema; without it, the rule's context is the schema's file"}}}`,
	Check: eachDocument(schemaArgs{}, checkSchema),
}

type object = map[string]any

type schemaArgs struct {
	Schema object `json:"schema"`
}

func checkSchema(pass *sdk.Pass, doc *sdk.Document, args schemaArgs) (findings []sdk.Finding, err error) {
	root := args.Schema
	if root == nil && len(pass.Context) == 1 {
		root, _ = pass.Context[0].Data.(object)
	}
	if root == nil {
		return nil, errors.New(`there is no schema; set args.schema, or name its one file with context = ["schema.json"], ` +
			`and keep that file out of the rule's files`)
	}
	value, name := doc.Data, "data"
	switch doc.Format {
	case "markdown", "mdx":
		value, name = doc.Meta, "meta"
	case "text":
		if value == nil {
			return nil, errors.New("the file is not JSON, YAML, TOML, rows or Markdown; correct the rule's files")
		}
	}
	root = normalized(root, value)
	resolved, err := resolve(root)
	if err != nil {
		return nil, fmt.Errorf("the schema cannot be used: %w", err)
	} else if len(root) > 0 && len(resolved.Schema().Extra) == len(root) {
		return nil, errors.New(`the schema has no keyword, so anything would fit it; ` +
			`write it as {"type": "object", "properties": {"total": {"type": "number"}}}`)
	}
	err = resolved.Validate(value)
	if err == nil {
		return nil, nil
	}
	lineOf := lineFinder(doc)
	for _, v := range (&narrower{root, map[string]*jsonschema.Resolved{}}).narrow(root, value, nil, err) {
		findings = append(findings, sdk.Finding{
			Line: lineOf(v.path), Message: strings.Join(append([]string{name}, v.path...), ".") + ": " + v.problem, Suggestion: v.advice,
		})
	}
	slices.SortStableFunc(findings, byPlace)
	return findings, nil
}

func resolve(schema object) (*jsonschema.Resolved, error) {
	var typed jsonschema.Schema
	data, err := json.Marshal(schema)
	if err == nil {
		err = json.Unmarshal(data, &typed)
	}
	if err = cmp.Or(err, unknownType(&typed)); err != nil {
		return nil, err
	}
	resolved, err := typed.Resolve(nil)
	if err != nil {
		return nil, err
	}
	// The library refuses another draft only when it validates, as though the document were wrong.
	if err := resolved.Validate(nil); err != nil && strings.Contains(err.Error(), "cannot validate version") {
		return nil, err
	}
	return resolved, nil
}

// unknownType finds a type that no value has. The library would blame the document for it.
func unknownType(schema *jsonschema.Schema) (err error) {
	if schema == nil {
		return nil
	}
	types := []string{"string", "number", "integer", "boolean", "array", "object", "null"}
	for _, name := range slices.Concat(schema.Types, []string{schema.Type}) {
		if name != "" && !slices.Contains(types, name) {
			return fmt.Errorf("%q is no type; write one of %s", name, strings.Join(types, ", "))
		}
	}
	parts := slices.Concat(schema.AllOf, schema.AnyOf, schema.OneOf, []*jsonschema.Schema{schema.Items, schema.AdditionalProperties})
	for _, named := range []map[string]*jsonschema.Schema{schema.Properties, schema.Defs, schema.Definitions} {
		for _, key := range slices.Sorted(maps.Keys(named)) {
			parts = append(parts, named[key])
		}
	}
	for _, part := range parts {
		err = cmp.Or(err, unknownType(part))
	}
	return err
}

type violation struct {
	path            []string
	problem, advice string
}

// A narrower explains a failure. The library gives one error, without its place in the value.
// santhosh-tekuri/jsonschema lists every error, but compiles its meta-schemas at start, which adds 60 ms to any use of std.
type narrower struct {
	root  object
	parts map[string]*jsonschema.Resolved
}

// narrow lists what is wrong inside a value that has failed a schema for this cause.
func (n *narrower) narrow(schema object, value any, path []string, cause error) (found []violation) {
	within := func(key string) []string { return append(slices.Clip(path), key) }
	if ref, ok := schema["$ref"].(string); ok && len(path) < 100 {
		found = n.descend(n.follow(ref), value, path)
	}
	for _, part := range listOf(schema["allOf"]) {
		found = append(found, n.descend(part, value, path)...)
	}
	for i, element := range listOf(value) {
		if schema["prefixItems"] == nil {
			found = append(found, n.descend(schema["items"], element, within(strconv.Itoa(i)))...)
		}
	}
	fields, isObject := value.(object)
	for _, key := range listOf(schema["required"]) {
		if _, present := fields[fmt.Sprint(key)]; isObject && !present {
			found = append(found, violation{path, fmt.Sprintf("the key %q is missing", key), fmt.Sprintf("Add %q", key)})
		}
	}
	properties, _ := schema["properties"].(object)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		part, named := properties[key]
		if !named && schema["patternProperties"] == nil {
			part = schema["additionalProperties"]
		}
		if part == false {
			found = append(found, violation{within(key), "the schema has no such key", "Remove it, or correct its spelling"})
		}
		found = append(found, n.descend(part, fields[key], within(key))...)
	}
	if len(found) > 0 {
		return found
	}
	if problem, ok := schema[problemKey].(string); ok {
		shown := fmt.Sprintf("%.100q", value)
		if n, isNumber := value.(float64); isNumber {
			shown = written(n)
		}
		return []violation{{path, shown + " " + problem, "Change the value to fit the schema"}}
	}
	for errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	problem, _, _ := strings.Cut(cause.Error(), "\n")
	// For these keywords the library prints the value as Go holds it.
	switch keyword, _, _ := strings.Cut(problem, ":"); keyword {
	case "type", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		if limit, ok := schema[keyword]; ok {
			problem = fmt.Sprintf("%s: the schema says %s, and the value is %.100s", keyword, asJSON(limit), asJSON(value))
		}
	}
	return []violation{{path, fmt.Sprintf("%.300s", problem), "Change the value to fit the schema"}}
}

func asJSON(value any) []byte {
	data, _ := json.Marshal(value) // The value was decoded from JSON.
	return data
}

func (n *narrower) descend(part, value any, path []string) []violation {
	schema, ok := part.(object)
	if !ok {
		return nil
	}
	key := fmt.Sprintf("%p", schema)
	resolved, known := n.parts[key]
	if !known {
		alone := maps.Clone(schema)
		for _, shared := range []string{"$schema", "$defs", "definitions"} {
			if n.root[shared] != nil {
				alone[shared] = n.root[shared]
			}
		}
		resolved, _ = resolve(alone) // A part that cannot stand alone is left to its parent's error.
		n.parts[key] = resolved
	}
	if resolved == nil {
		return nil
	}
	if err := resolved.Validate(value); err != nil {
		return n.narrow(schema, value, path, err)
	}
	return nil
}

func (n *narrower) follow(ref string) any {
	var target any = n.root
	for _, key := range strings.Split(ref, "/")[1:] {
		parent, _ := target.(object)
		target = parent[key]
	}
	return target
}

func listOf(value any) []any {
	list, _ := value.([]any)
	return list
}

// lineFinder reads Markdown as YAML, whose first document is the front matter. What is not found so is searched for key by key.
func lineFinder(doc *sdk.Document) func(path []string) int {
	p := newPage(doc.Raw)
	text, format := p.raw, cmp.Or(dataformat.RowFormat(doc.Path), doc.Format)
	if format == "markdown" || format == "mdx" {
		text, _, _ = strings.Cut(text, "\n---")
		format = "yaml"
	}
	root := dataformat.Locate(format, text)
	return func(path []string) (line int) {
		place := root
		for _, key := range path {
			if place = place.Child(key); place != nil {
				line, _ = slices.BinarySearch(p.starts, place.Start+1)
			} else if root == nil || root.Children == nil {
				line = max(line, dataformat.KeyLine(doc.Raw, key, line))
			}
		}
		return line
	}
}
