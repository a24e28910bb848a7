package backend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/sashabaranov/go-openai"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
)

func (m *openAI) chat(ctx context.Context, p Profile, s *stream) error {
	events, err := m.client.CreateChatCompletionStream(ctx, m.chatRequest(p, s))
	if err != nil {
		return err
	}
	defer events.Close()
	r := &openAIReply{stream: s}
	if last := s.request.Messages[len(s.request.Messages)-1]; last.Role == "assistant" {
		r.begun = last.Content
	}
	for {
		event, err := events.RecvRaw()
		if errors.Is(err, io.EOF) {
			return r.finish()
		} else if err == nil {
			err = r.read(event)
		}
		if err != nil {
			return err
		}
	}
}

func (m *openAI) chatRequest(p Profile, s *stream) openai.ChatCompletionRequest {
	request := s.request
	temperature, seed := p.sampling(request)
	body := openai.ChatCompletionRequest{
		Model: m.options.Name, Seed: seed, StreamOptions: &openai.StreamOptions{IncludeUsage: true}, ReasoningEffort: m.options.ThinkLevel,
		ChatTemplateKwargs: map[string]any{"enable_thinking": p.Think, "thinking": p.Think}, // Templates differ in the name.
	}
	m.extra = map[string]any{"temperature": temperature}
	// vLLM refuses a limit that could pass the end of its context, and the prompt's size is only guessed. With none, a reply ends there.
	if most := s.mostTokens(p); p.Truncates || 2*prompt.Estimate(request)+most <= p.Trained {
		m.extra["max_tokens"] = most
	} else {
		s.isUnbounded = true
	}
	if request.StopAt != "" {
		body.Stop = []string{request.StopAt}
	}
	if request.Logprobs || request.Alternatives {
		body.LogProbs, body.TopLogProbs = true, mostLogprobs
	}
	if request.Format != nil && len(request.Tools) == 0 {
		schema := &openai.ChatCompletionResponseFormatJSONSchema{Name: "reply", Schema: request.Format}
		body.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONSchema, JSONSchema: schema}
	}
	if request.Messages[len(request.Messages)-1].Role == "assistant" {
		m.extra["continue_final_message"], m.extra["add_generation_prompt"] = true, false
	}
	for _, message := range request.Messages {
		body.Messages = append(body.Messages, openAIMessage(message))
	}
	for _, tool := range request.Tools {
		function := &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema()}
		body.Tools = append(body.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return body
}

func openAIMessage(m chat.Message) openai.ChatCompletionMessage {
	message := openai.ChatCompletionMessage{Role: m.Role, Content: m.Content}
	for _, call := range m.Calls {
		id := cmp.Or(call.ID, "call")
		if m.Role == "tool" {
			message.ToolCallID = id
			continue
		}
		function := openai.FunctionCall{Name: call.Name, Arguments: "{}"}
		if call.Args != nil {
			function.Arguments = prompt.JSON(call.Args)
		}
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{ID: id, Type: openai.ToolTypeFunction, Function: function})
	}
	return message
}

// Do sends a request of the client library, with the extra fields added.
func (m *openAI) Do(request *http.Request) (*http.Response, error) {
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(request.Body).Decode(&fields); err != nil {
		return nil, err
	}
	for name, value := range m.extra {
		fields[name] = json.RawMessage(prompt.JSON(value))
	}
	body := []byte(prompt.JSON(fields))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return m.http.Do(request)
}

// An openAIEvent is a piece of a reply. Servers differ in their name for reasoning, and only llama.cpp gives timings.
type openAIEvent struct {
	Choices []struct {
		Delta struct {
			openai.ChatCompletionStreamChoiceDelta
			Reasoning string `json:"reasoning"`
		} `json:"delta"`
		Logprobs     struct{ Content []api.Logprob } `json:"logprobs"`
		FinishReason string                          `json:"finish_reason"`
	} `json:"choices"`
	Usage   *openai.Usage `json:"usage"`
	Timings *struct {
		Reading float64 `json:"prompt_ms"`
		Writing float64 `json:"predicted_ms"`
	} `json:"timings"`
}

// An openAIReply turns events into chunks. A tool call comes in pieces, and the counts come after the reason for ending.
type openAIReply struct {
	*stream
	// begun is the start of the reply that the request gave, until the first text shows whether the server says it again.
	begun  string
	pieces []openai.ToolCall
	size   int
	last   api.ChatResponse
}

func (r *openAIReply) read(data []byte) error {
	var event openAIEvent
	if err := json.Unmarshal(data, &event); err != nil {
		return err
	}
	if u := event.Usage; u != nil {
		r.last.PromptEvalCount, r.last.EvalCount = u.PromptTokens, u.CompletionTokens
	}
	if t := event.Timings; t != nil {
		r.last.PromptEvalDuration, r.last.EvalDuration = time.Duration(t.Reading*1e6), time.Duration(t.Writing*1e6)
	}
	if len(event.Choices) == 0 {
		return nil
	}
	choice := event.Choices[0]
	r.last.DoneReason = cmp.Or(choice.FinishReason, r.last.DoneReason)
	message := api.Message{Content: choice.Delta.Content, Thinking: cmp.Or(choice.Delta.Reasoning, choice.Delta.ReasoningContent)}
	if message.Content != "" {
		message.Content, r.begun = strings.TrimPrefix(message.Content, r.begun), ""
	}
	for _, piece := range choice.Delta.ToolCalls {
		r.size += len(piece.Function.Arguments)
		if i := piece.Index; i != nil && *i >= 0 && *i < len(r.pieces) {
			r.pieces[*i].Function.Arguments += piece.Function.Arguments
		} else {
			r.pieces = append(r.pieces, piece)
		}
	}
	if r.size > longestReply || len(r.pieces) > mostCalls {
		return errEndless
	}
	return r.take(api.ChatResponse{Message: message, Logprobs: choice.Logprobs.Content})
}

func (r *openAIReply) finish() error {
	if r.last.DoneReason == "" {
		return nil
	} else if r.last.DoneReason == string(openai.FinishReasonToolCalls) {
		r.last.DoneReason = stopped
	}
	for _, piece := range r.pieces {
		function := api.ToolCallFunction{Name: piece.Function.Name}
		if json.Unmarshal([]byte(cmp.Or(piece.Function.Arguments, "{}")), &function.Arguments) != nil {
			return fmt.Errorf("%w (the arguments of %.40q are not a whole JSON object)", chat.ErrBadCall, function.Name)
		}
		r.last.Message.ToolCalls = append(r.last.Message.ToolCalls, api.ToolCall{ID: piece.ID, Function: function})
	}
	r.last.Done = true
	return r.take(r.last)
}
