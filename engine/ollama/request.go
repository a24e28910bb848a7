package ollama

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/ollama/ollama/api"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/prompt"
)

// mostLogprobs is the most alternatives to a token that a server will list.
const mostLogprobs = 20

// chatRequest returns what is sent for a request. Room is how many more tokens the model may write, for its reasoning.
func (m *Model) chatRequest(p Profile, request chat.Request, room int) (*api.ChatRequest, error) {
	if request.Exact && request.Variation == 0 {
		p.Temperature = 0
	}
	// A map, because api.Options drops a temperature or seed of 0.
	options := map[string]any{
		"num_ctx": p.Context, "num_predict": min(max(request.MaxTokens, 1)+room, p.Context), "temperature": p.Temperature, "repeat_penalty": p.RepeatPenalty,
	}
	if request.StopAt != "" {
		options["stop"] = append(slices.Clip(p.stops), request.StopAt)
	}
	if p.Seed != nil {
		options["seed"] = *p.Seed + 1000*request.Variation
	}
	// With truncation or shifting on, an overflow loses the task and still answers 200.
	body := &api.ChatRequest{Model: m.options.Name, Options: options, Think: &api.ThinkValue{Value: p.Think}, Truncate: new(false), Shift: new(false)}
	if (request.Logprobs || request.Alternatives) && p.Logprobs {
		body.Logprobs, body.TopLogprobs = true, mostLogprobs
	}
	if len(request.Tools) == 0 { // A grammar would suppress the calls.
		body.Format = request.Format
	}
	for i, message := range request.Messages {
		if i == 0 && message.Role == "system" && p.System != "" { // The server uses the Modelfile's only if a request has none.
			message.Content = p.System + "\n\n" + message.Content
		}
		body.Messages = append(body.Messages, messageOf(message))
	}
	for _, tool := range request.Tools {
		parameters := api.ToolFunctionParameters{Type: "object", Properties: api.NewToolPropertiesMap()}
		for _, p := range tool.Params {
			var property api.ToolProperty
			if err := json.Unmarshal([]byte(prompt.JSON(p.Schema)), &property); err != nil {
				return nil, fmt.Errorf("the parameter %s of the tool %s cannot be sent to Ollama: %w", p.Name, tool.Name, err)
			}
			parameters.Properties.Set(p.Name, property)
			if p.Required {
				parameters.Required = append(parameters.Required, p.Name)
			}
		}
		body.Tools = append(body.Tools, api.Tool{Type: "function", Function: api.ToolFunction{Name: tool.Name, Description: tool.Description, Parameters: parameters}})
	}
	return body, nil
}

func messageOf(m chat.Message) api.Message {
	message := api.Message{Role: m.Role, Content: m.Content}
	for _, call := range m.Calls {
		if m.Role == "tool" {
			message.ToolName, message.ToolCallID = call.Name, call.ID
			continue
		}
		arguments := api.NewToolCallFunctionArguments()
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(call.Args))) { // A fixed order keeps the server's cache valid, and this one puts path before content.
			arguments.Set(name, call.Args[name])
		}
		message.ToolCalls = append(message.ToolCalls, api.ToolCall{ID: call.ID, Function: api.ToolCallFunction{Name: call.Name, Arguments: arguments}})
	}
	return message
}
