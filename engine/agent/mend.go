package agent

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/suggest"
)

// callsIn reads a reply that is wholly tool calls: bare JSON, an array, fenced,
// or in <tool_call> tags. A call amid prose is not one, since it may be a quotation.
func callsIn(text string) (calls []Call) {
	wrappers := []string{"<tool_call>", "</tool_call>", "[TOOL_CALLS]", "```json", "```tool_call", "```", ","}
	for {
		for before := ""; before != text; {
			before = text
			for _, wrapper := range wrappers {
				text = strings.TrimPrefix(strings.TrimSpace(text), wrapper)
			}
		}
		if text == "" {
			return calls
		}
		var value any
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.Decode(&value) != nil {
			return nil
		}
		list, isList := value.([]any)
		text = text[decoder.InputOffset():]
		if !isList {
			list = []any{value}
		}
		for _, element := range list {
			call, ok := callOf(element)
			calls = append(calls, call)
			if !ok {
				return nil
			}
		}
	}
}

func callOf(value any) (call Call, ok bool) {
	object, _ := value.(map[string]any)
	if inner, nested := object["function"].(map[string]any); nested {
		object = inner
	}
	call.Args = map[string]any{}
	for key, field := range object {
		name, isText := field.(string)
		if isText && slices.Contains([]string{"name", "tool", "function", "action"}, key) && (call.Name == "" || key == "name") {
			call.Name = name
		} else if key != "type" && key != "id" {
			call.Args[key] = field
		}
	}
	return call, call.Name != ""
}

// mend corrects a call's slips, as far as the tools' own schemas direct, and says what it did.
func mend(call Call, tools []engine.Tool) (Call, engine.Tool, string) {
	var names, notes []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	// The name of a tool that the stage has switched off is no misspelling.
	plain := strings.NewReplacer("-", "_", " ", "_").Replace(call.Name[strings.LastIndexByte(call.Name, '.')+1:])
	if near, ok := suggest.Nearest(plain, slices.Concat(names, workflow.BuiltInTools())); ok && !slices.Contains(names, call.Name) && slices.Contains(names, near) {
		notes, call.Name = append(notes, "named "+call.Name), near
	}
	i := slices.Index(names, call.Name)
	if i < 0 {
		return call, engine.Tool{}, ""
	}
	params := tools[i].Params
	isParam := func(name string) bool {
		return slices.ContainsFunc(params, func(p engine.Param) bool { return p.Name == name })
	}
	call.Args = maps.Clone(call.Args)
	for _, key := range []string{"arguments", "parameters", "args", "input"} {
		inner, isObject := call.Args[key].(map[string]any)
		if text, ok := call.Args[key].(string); ok && json.Unmarshal([]byte(text), &inner) == nil && !isParam(key) {
			notes, isObject = append(notes, "arguments as a string"), true
		}
		if isObject && !isParam(key) {
			call.Args = inner
		}
	}
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(call.Args)), isParam)
	for _, p := range params {
		// "file_path" is the path, if it is the only argument that is left over.
		if _, given := call.Args[p.Name]; !given && p.Required && len(unknown) == 1 {
			call.Args[p.Name], notes = call.Args[unknown[0]], append(notes, p.Name+" named "+unknown[0])
			delete(call.Args, unknown[0])
			unknown = nil
		}
		if value, converted := convert(call.Args[p.Name], p); converted && call.Name != workflow.SetShared {
			call.Args[p.Name], notes = value, append(notes, p.Name+" converted")
		}
		if text, ok := call.Args[p.Name].(string); ok {
			call.Args[p.Name] = prompt.Unmark(text)
		}
	}
	return call, tools[i], strings.Join(notes, "; ")
}

func convert(value any, p engine.Param) (converted any, ok bool) {
	text, isText := value.(string)
	switch kind, _ := p.Schema["type"].(string); {
	case value == nil || kind == "" || isText == (kind == "string"):
		return value, false
	case isText:
		return converted, json.Unmarshal([]byte(text), &converted) == nil
	}
	data, err := json.MarshalIndent(value, "", "  ") // It may be the content of a JSON file.
	return string(data), err == nil
}
