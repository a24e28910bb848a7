package backend

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"sluice.example/sluice/engine/internal/chat"
)

const (
	listed    = `{"data":[{"id":"embedder"},{"id":"m"}]}`
	endEvent  = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
	llamaProp = `{"default_generation_settings":{"n_ctx":2048},"chat_template_caps":{"supports_tools":false}}`
)

// An openAIServer answers each route with its text, and a chat with its events, or with the first as the body of an error.
type openAIServer struct {
	routes map[string]string
	status int
	events []string
	// sent and token come from the last chat.
	sent, token string
}

func (s *openAIServer) open(t *testing.T) *Model {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case s.routes[r.URL.Path] != "":
			fmt.Fprint(w, s.routes[r.URL.Path])
		case r.URL.Path == "/v1/models":
			fmt.Fprint(w, listed)
		case r.URL.Path != "/v1/chat/completions":
			http.NotFound(w, r)
		case s.status != 0:
			w.Header().Set("Retry-After", "7")
			http.Error(w, s.events[0], s.status)
		default:
			s.sent, s.token = string(body), r.Header.Get("Authorization")
			w.Header().Set("Retry-After", "7")
			fmt.Fprint(w, "data: "+strings.Join(s.events, "\n\ndata: ")+"\n\n")
		}
	}))
	t.Cleanup(server.Close)
	host, _ := ParseHost(server.URL + "/v1/")
	model, _ := New(Options{Host: host, Name: "m", Context: 8192, Temperature: 0.3, Token: "key", Timeout: time.Minute})
	return model
}

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func asking(text string) chat.Request {
	return chat.Request{Messages: []chat.Message{{Role: "user", Content: text}}, MaxTokens: 50}
}

func TestEachServerTellsItsContextInItsOwnWay(t *testing.T) {
	for name, c := range map[string]struct {
		routes           map[string]string
		window           int
		tools, truncates bool
	}{
		"llama.cpp": {map[string]string{"/props": llamaProp}, 2048, false, false},
		"vLLM":      {map[string]string{"/v1/models": `{"data":[{"id":"m","max_model_len":3000}]}`}, 3000, true, false},
		"LM Studio": {map[string]string{"/props": `{"error":"Unexpected endpoint"}`,
			"/api/v0/models": `{"data":[{"id":"m","loaded_context_length":32768}]}`}, 8192, true, true},
		"LM Studio, on demand": {map[string]string{"/api/v0/models": `{"data":[{"id":"m","max_context_length":32768}]}`}, 4096, true, true},
		"another":              {nil, 8192, true, true},
	} {
		p, err := (&openAIServer{routes: c.routes}).open(t).Profile(t.Context())
		if err != nil || p.Window != c.window || p.Tools != c.tools || p.Truncates != c.truncates || p.Advice() != "" {
			t.Errorf("%s: got %+v, %v", name, p, err)
		}
	}
	for route, c := range map[string][2]string{"/api/version": {`{"version":"0.24.0"}`, "leave /v1 off"},
		"/v1/models": {`{"data":[{"id":"other"}]}`, "has no model m"}} {
		if _, err := (&openAIServer{routes: map[string]string{route: c[0]}}).open(t).Describe(t.Context()); !errors.Is(err,
			chat.ErrUnavailable) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v", c[0], err)
		}
	}
}

func TestAnOpenAIReplyIsPutTogether(t *testing.T) {
	s := &openAIServer{events: []string{
		delta(`"reasoning":"hmm"`), delta(`"reasoning_content":"hmm"`),
		`{"choices":[{"delta":{"content":"Yes"},"logprobs":{"content":[{"token":"Yes","logprob":-0.1,` +
			`"top_logprobs":[{"token":"No","logprob":-2}]}]}}]}`,
		delta(`"tool_calls":[{"index":0,"id":"a","function":{"name":"read_file","arguments":"{\"path\":"}}]`),
		delta(`"tool_calls":[{"index":0,"function":{"arguments":"\"a.md\"}"}}]`),
		`{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`, `{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":3}}`, "[DONE]",
	}}
	request := asking("Is it?")
	request.Exact, request.Logprobs, request.Format = true, true, []byte(`{"properties":{"z":{},"a":{}}}`)
	reply, err := s.open(t).Chat(t.Context(), request)
	if got := fmt.Sprint(reply, err); got != "{Yes [{a read_file map[path:a.md]}] map[No:-2 Yes:-0.1] false 9 3 0s 0s} <nil>" {
		t.Errorf("got %s", got)
	}
	for _, want := range []string{`"temperature":0,`, `"top_logprobs":20`, `"schema":{"properties":{"z":{},"a":{}}}`,
		`"enable_thinking":false`, `"max_tokens":50`} {
		if !strings.Contains(s.sent, want) || s.token != "Bearer key" {
			t.Errorf("sent %s with %q, and no %s", s.sent, s.token, want)
		}
	}
}

func TestAContinuationIsOnlyTheRest(t *testing.T) {
	for _, first := range []string{" lazy", "over the lazy"} {
		s, request := &openAIServer{events: []string{delta(`"content":"` + first + `"`), delta(`"content":" dog"`), endEvent}}, asking("Go on.")
		request.Messages = append(request.Messages, chat.Message{Role: "assistant", Content: "over the"})
		if reply, err := s.open(t).Chat(t.Context(), request); err != nil || reply.Text != " lazy dog" ||
			!strings.Contains(s.sent, `"continue_final_message":true`) {
			t.Errorf("got %q, %v for %s", reply.Text, err, s.sent)
		}
	}
}

func TestEachOpenAIFailureHasItsKind(t *testing.T) {
	refusal := func(message string) string { return `{"error":{"message":"` + message + `"}}` }
	for _, c := range []struct {
		status     int
		body, says string
		kind       kind
	}{
		{0, delta(`"content":"a"`), "ended before it was done", transient},
		{0, `{"choices":[{"delta":{},"finish_reason":"abort"}]}`, "abort", transient},
		{0, `{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"{"}}]},"finish_reason":"stop"}]}`, "", badCall},
		{0, refusal("The number of tokens to keep from the initial prompt is greater than the context length"),
			chat.ErrTooLong.Error(), permanent},
		{400, refusal("request (900 tokens) exceeds the available context size (512 tokens)"), chat.ErrTooLong.Error(), permanent},
		{400, `{"object":"error","message":"This model's maximum context length is 512 tokens"}`, chat.ErrTooLong.Error(), permanent},
		{400, refusal("auto tool choice requires --enable-auto-tool-choice"), chat.ErrNoTools.Error(), permanent},
		{400, refusal("JSON schema conversion failed"), chat.ErrFormat.Error(), permanent},
		{400, `{"error":"Failed to load model"}`, "cannot load", hostFault},
		{401, refusal("Invalid API Key: key"), "Key: xxxxx", hostFault},
		{500, refusal("Failed to parse tool call arguments"), "", badCall},
		{503, refusal("Loading model"), "busy", transient},
	} {
		request := asking("Go.")
		request.Tools = []chat.Tool{{Name: "t"}}
		_, err := (&openAIServer{status: c.status, events: []string{c.body}}).open(t).Chat(t.Context(), request)
		if err == nil || kindOf(err) != c.kind || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%d %s: got %v, of kind %d", c.status, c.body, err, kindOf(err))
		}
	}
}
