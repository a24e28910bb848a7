package toolloop

import (
	"encoding/json"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/rules/wording"
)

var (
	// callMarker starts a line on which a model begins its calls. What comes before it is only talk.
	callMarker = wording.Pattern(`(?m)^\s*(?:<tool_call>|<\|tool_call\|>|<\|python_tag\|>|\[TOOL_CALLS\]|<function=|` +
		"```tool_(?:call|code))")
	// callWrapper is what may stand before, between and after calls.
	callWrapper = wording.Pattern(`^(?:\s|,|</?tool_call>|<\|/?tool_call\|>|<\|python_tag\|>|\[TOOL_CALLS\]|</function>|functools|` +
		"```(?:json|tool_call|tool_code|xml|python)?)*")

	// namedJSON is a tool's name before its arguments as JSON, as Mistral and Llama write it.
	namedJSON = wording.Pattern(`^(?:<function=([\w.-]+)>|([\w.-]+)\[ARGS\])\s*\{`)
	// taggedName and taggedArgument are a call in tags, as Qwen's coders and GLM write it.
	taggedName     = wording.Pattern(`^(?:<function=([\w.-]+)>|([\w.-]+)\s*(<arg_key>|</tool_call>))`)
	taggedArgument = wording.Pattern(`(?s)^\s*(?:<parameter=([\w.-]+)>\n?(.*?)\n?</parameter>|` +
		`<arg_key>([\w.-]+)</arg_key>\s*<arg_value>(.*?)</arg_value>)`)
	// pythonName and pythonArgument are a call as Python, as Llama and Gemma write it.
	pythonName     = wording.Pattern(`^\[?\s*([\w.]+)\(`)
	pythonArgument = wording.Pattern(`(?s)^\s*(\w+)\s*=\s*(?:"""(.*?)"""|'''(.*?)'''|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|([\w.+-]+))\s*,?`)
	pythonEnd      = wording.Pattern(`^\s*\)\s*\]?`)
)

// callsAfterTalk reads a reply that is wholly tool calls, or that ends in calls to offered tools which a marker sets off from its talk.
// Any other call amid prose is not one, since it may be a quotation.
func callsAfterTalk(text string, tools []chat.Tool) []chat.Call {
	if calls := callsIn(text); calls != nil {
		return calls
	}
	at := callMarker().FindStringIndex(text)
	if at == nil || strings.Count(text[:at[0]], "```")%2 == 1 {
		return nil
	}
	calls := callsIn(text[at[0]:])
	if slices.ContainsFunc(calls, func(call chat.Call) bool { return correct(call, tools).tool.Name == "" }) {
		return nil
	}
	return calls
}

// triesToCall reports whether a reply has the markup of a call, whether or not that can be read.
func triesToCall(text string) bool {
	return callMarker().MatchString(text) || strings.Contains(text, "tool_call>") || strings.Contains(text, "<function=") ||
		strings.HasPrefix(strings.TrimLeft(text, "[ \n"), `{"`)
}

// A dialect reads calls from the start of a text, and returns what is left. It returns none if the text starts otherwise.
type dialect func(text string) (calls []chat.Call, rest string)

// callsIn reads a text that is wholly tool calls, in any dialect.
func callsIn(text string) (calls []chat.Call) {
	for {
		text = text[len(callWrapper().FindString(text)):]
		if text == "" {
			return calls
		}
		before := len(calls)
		for _, read := range []dialect{jsonCalls, namedJSONCall, taggedCall, pythonCall} {
			if found, rest := read(text); found != nil {
				calls, text = append(calls, found...), rest
				break
			}
		}
		if len(calls) == before {
			return nil
		}
	}
}

// jsonCalls reads an object that names its tool, or a list of them.
func jsonCalls(text string) (calls []chat.Call, rest string) {
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&value) != nil {
		return nil, ""
	}
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, element := range list {
		call, ok := callOf(element)
		if !ok {
			return nil, ""
		}
		calls = append(calls, call)
	}
	return calls, text[decoder.InputOffset():]
}

func callOf(value any) (call chat.Call, ok bool) {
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

func namedJSONCall(text string) (calls []chat.Call, rest string) {
	m := namedJSON().FindStringSubmatch(text)
	if m == nil {
		return nil, ""
	}
	call, text := chat.Call{Name: m[1] + m[2]}, text[len(m[0])-1:]
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&call.Args) != nil {
		return nil, ""
	}
	return []chat.Call{call}, text[decoder.InputOffset():]
}

// taggedCall gives each argument as text, which [correct] converts as the tool's schema directs.
func taggedCall(text string) (calls []chat.Call, rest string) {
	m := taggedName().FindStringSubmatch(text)
	if m == nil {
		return nil, ""
	}
	call, text := chat.Call{Name: m[1] + m[2], Args: map[string]any{}}, text[len(m[0])-len(m[3]):]
	for m := taggedArgument().FindStringSubmatch(text); m != nil; m = taggedArgument().FindStringSubmatch(text) {
		call.Args[m[1]+m[3]], text = m[2]+m[4], text[len(m[0]):]
	}
	return []chat.Call{call}, text
}

func pythonCall(text string) (calls []chat.Call, rest string) {
	m := pythonName().FindStringSubmatch(text)
	if m == nil {
		return nil, ""
	}
	unescape := strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\"`, `"`, `\'`, `'`)
	call, text := chat.Call{Name: m[1], Args: map[string]any{}}, text[len(m[0]):]
	for m := pythonArgument().FindStringSubmatch(text); m != nil; m = pythonArgument().FindStringSubmatch(text) {
		call.Args[m[1]], text = unescape.Replace(strings.Join(m[2:6], ""))+strings.ToLower(m[6]), text[len(m[0]):]
	}
	end := pythonEnd().FindString(text)
	if end == "" {
		return nil, ""
	}
	return []chat.Call{call}, text[len(end):]
}
