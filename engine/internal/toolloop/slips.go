package toolloop

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/wording"
)

// correct mends a call's slips, as far as the tools' own schemas direct, and notes what it did.
func correct(call chat.Call, tools []chat.Tool) step {
	var names, notes []string
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	// The name of a tool that the stage has switched off is no misspelling.
	plain := strings.NewReplacer("-", "_", " ", "_").Replace(call.Name[strings.LastIndexByte(call.Name, '.')+1:])
	near, ok := wording.Nearest(plain, slices.Concat(names, workflow.BuiltInTools()))
	if ok && !slices.Contains(names, call.Name) && slices.Contains(names, near) {
		notes, call.Name = append(notes, "named "+call.Name), near
	}
	i := slices.Index(names, call.Name)
	if i < 0 {
		return step{Call: call}
	}
	params := tools[i].Params
	isParam := func(name string) bool {
		return slices.ContainsFunc(params, func(p chat.Param) bool { return p.Name == name })
	}
	call.Args = maps.Clone(call.Args)
	for _, key := range []string{"arguments", "parameters", "args", "input"} {
		inner, isObject := call.Args[key].(map[string]any)
		if text, ok := call.Args[key].(string); ok && json.Unmarshal([]byte(text), &inner) == nil && !isParam(key) {
			notes, isObject = append(notes, "arguments as a string"), true
		}
		if isObject && !isParam(key) {
			call.Args = maps.Clone(inner)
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
			if prompt.OpensThinking(text) {
				text = strings.TrimLeft(prompt.Unthink(text), " \n")
			}
			call.Args[p.Name] = prompt.Unmark(text)
		}
	}
	return step{Call: call, tool: tools[i], note: strings.Join(notes, "; ")}
}

func convert(value any, p chat.Param) (converted any, ok bool) {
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

// correctTurn mends a turn's calls. A model that writes one file several times in a row means to add to it,
// so those writes become one, unless a later one has the earlier text.
func correctTurn(calls []chat.Call, tools []chat.Tool) (steps []step) {
	for _, call := range calls {
		if next := correct(call, tools); steps == nil || !steps[len(steps)-1].join(next) {
			steps = append(steps, next)
		}
	}
	return steps
}

// join adds the next call's content to this one's, if both are writes of different parts of one file.
func (s *step) join(next step) bool {
	sofar, _ := s.Args["content"].(string)
	more, isText := next.Args["content"].(string)
	if s.tool.Name != workflow.WriteFile || next.tool.Name != workflow.WriteFile || s.path() != next.path() ||
		!isText || strings.Contains(more, strings.TrimSpace(sofar)) {
		return false
	}
	s.Args["content"], s.note = strings.TrimSuffix(sofar, "\n")+"\n"+more, "several writes joined"
	return true
}
