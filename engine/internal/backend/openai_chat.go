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
		openai.ChatCompletionStreamChoice
		Delta struct {
			openai.ChatCompletionStreamChoiceDelta
			Reasoning string `json:"reasoning"`
		} `json:"delta"`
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
	ending ending
}

func (r *openAIReply) read(data []byte) error {
	var event openAIEvent
	if err := json.Unmarshal(data, &event); err != nil {
		return err
	}
	if u := event.Usage; u != nil {
		r.ending.promptTokens, r.ending.outputTokens = u.PromptTokens, u.CompletionTokens
	}
	if t := event.Timings; t != nil {
		r.ending.reading, r.ending.writing = time.Duration(t.Reading*1e6), time.Duration(t.Writing*1e6)
	}
	if len(event.Choices) == 0 {
		return nil
	}
	choice := event.Choices[0]
	r.ending.reason = cmp.Or(string(choice.FinishReason), r.ending.reason)
	c := chunk{text: choice.Delta.Content, reasoning: cmp.Or(choice.Delta.Reasoning, choice.Delta.ReasoningContent)}
	if c.text != "" {
		c.text, r.begun = strings.TrimPrefix(c.text, r.begun), ""
	}
	for _, entry := range cmp.Or(choice.Logprobs, &openai.ChatCompletionStreamChoiceLogprobs{}).Content {
		t := token{entry.Token, map[string]float64{entry.Token: entry.Logprob}}
		for _, other := range entry.TopLogprobs {
			t.logprobs[other.Token] = other.Logprob
		}
		c.tokens = append(c.tokens, t)
	}
	for _, piece := range choice.Delta.ToolCalls {
		r.addPiece(piece)
	}
	if r.size > longestReply || len(r.pieces) > mostCalls {
		return errEndless
	}
	return r.take(c)
}

func (r *openAIReply) addPiece(piece openai.ToolCall) {
	r.size += len(piece.Function.Arguments)
	if i := piece.Index; i != nil && *i >= 0 && *i < len(r.pieces) {
		r.pieces[*i].Function.Arguments += piece.Function.Arguments
	} else {
		r.pieces = append(r.pieces, piece)
	}
}

func (r *openAIReply) finish() error {
	if r.ending.reason == "" {
		return nil
	} else if r.ending.reason == string(openai.FinishReasonToolCalls) {
		r.ending.reason = stopped
	}
	last := chunk{end: &r.ending}
	for _, piece := range r.pieces {
		call := chat.Call{ID: piece.ID, Name: piece.Function.Name}
		if err := json.Unmarshal([]byte(cmp.Or(piece.Function.Arguments, "{}")), &call.Args); err != nil {
			return fmt.Errorf("%w (%w)", chat.ErrBadCall, err)
		}
		last.calls = append(last.calls, call)
	}
	return r.take(last)
}
