package backend

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/ollama/ollama/api"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
)

func (m *ollama) chat(ctx context.Context, p Profile, s *stream) error {
	request := s.request
	temperature, seed := p.sampling(request)
	// A map, because api.Options drops a temperature or seed of 0.
	options := map[string]any{
		"num_ctx": p.Context, "num_predict": s.mostTokens(p), "temperature": temperature, "repeat_penalty": p.RepeatPenalty,
	}
	if request.StopAt != "" {
		options["stop"] = append(slices.Clip(p.stops), request.StopAt)
	}
	if seed != nil {
		options["seed"] = *seed
	}
	body := &api.ChatRequest{Model: m.options.Name, Options: options, Think: &api.ThinkValue{Value: p.Think}}
	body.Truncate, body.Shift = new(false), new(false) // With either on, an overflow loses the task and still answers 200.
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
				return fmt.Errorf("the parameter %s of the tool %s %w to Ollama: %w", p.Name, tool.Name, errUnsent, err)
			}
			parameters.Properties.Set(p.Name, property)
			if p.Required {
				parameters.Required = append(parameters.Required, p.Name)
			}
		}
		function := api.ToolFunction{Name: tool.Name, Description: tool.Description, Parameters: parameters}
		body.Tools = append(body.Tools, api.Tool{Type: "function", Function: function})
	}
	return m.client.Chat(ctx, body, s.take)
}

func messageOf(m chat.Message) api.Message {
	message := api.Message{Role: m.Role, Content: m.Content}
	for _, call := range m.Calls {
		if m.Role == "tool" {
			message.ToolName, message.ToolCallID = call.Name, call.ID
			continue
		}
		arguments := api.NewToolCallFunctionArguments()
		// A fixed order keeps the server's cache valid, and this one puts path before content.
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(call.Args))) {
			arguments.Set(name, call.Args[name])
		}
		function := api.ToolCallFunction{Name: call.Name, Arguments: arguments}
		message.ToolCalls = append(message.ToolCalls, api.ToolCall{ID: call.ID, Function: function})
	}
	return message
}
