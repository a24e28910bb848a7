package backend

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"sluice.example/sluice/engine/internal/chat"
)

type kind int

const (
	transient kind = iota
	hostFault
	badCall
	permanent
)

func kindOf(err error) kind {
	fault, isTransient := errors.AsType[*chat.TransientError](err)
	switch {
	case isTransient && fault.Wait == 7*time.Second:
		return transient
	case errors.Is(err, chat.ErrUnavailable):
		return hostFault
	case errors.Is(err, chat.ErrBadCall):
		return badCall
	}
	return permanent
}

func TestEachFailureHasItsKindAndItsCure(t *testing.T) {
	const chunk = `{"message":{"content":"a"}}` + "\n"
	for _, c := range []struct {
		status     int
		body, says string
		kind       kind
	}{
		{200, chunk, "ended before it was done", transient},
		{200, chunk + `{"done":true}`, `with the reason ""`, transient},
		{200, chunk + `{"done":true,"done_reason":"unload"}`, "unload", transient},
		{200, chunk + `{"error":"runner died"}`, "runner died", transient},
		{200, chunk + `{"message":{"cont`, "broke off", transient},
		{200, "error parsing tool call: invalid character", "", badCall},
		{500, "error parsing tool call: unexpected end", "", badCall},
		{500, "failed to parse JSON: unexpected end of JSON input", "", badCall},
		{500, "XML syntax error on line 1", "", badCall},
		{500, "empty function name", "", badCall},
		{500, "incomplete GLM tool call", "", badCall},
		{500, "tool 'x' not found", "", badCall},
		{500, "invalid character '}' looking for beginning of value", "", badCall},
		{500, "model runner has unexpectedly stopped", "crashed", transient},
		{500, "an error was encountered while running the model: failed to parse", "crashed", transient},
		{500, "CUDA error: out of memory", "lower model.context", transient},
		{500, "timed out waiting for llama runner to start", "log", transient},
		{500, "something new", "something new", transient},
		{500, "llama runner process has terminated: error loading model", "upgrade Ollama", hostFault},
		{500, "model requires more system memory", "lower model.context", hostFault},
		{500, "invalid JSON schema in format", chat.ErrFormat.Error(), permanent},
		{400, "the input length exceeds the context length", chat.ErrTooLong.Error(), permanent},
		{400, "m does not support tools", chat.ErrNoTools.Error(), permanent},
		{400, "m does not support thinking", "change model.think", permanent},
		{401, "unauthorized", TokenVariable, hostFault},
		{403, "", "Host header", hostFault},
		{404, "model 'm' not found", "ollama pull m", hostFault},
		{404, "", "/v1", hostFault},
		{429, "slow down", "busy", transient},
		{503, "", "busy", transient},
	} {
		if c.body != "" && !strings.HasPrefix(c.body, "{") {
			c.body = `{"error":"` + c.body + `"}`
		}
		model, _ := New((&server{chat: fail(c.status, c.body)}).start(t))
		_, err := model.Chat(t.Context(), chat.Request{Tools: []chat.Tool{{Name: "t"}}})
		if err == nil || kindOf(err) != c.kind || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%d %s: got %v, of kind %d", c.status, c.body, err, kindOf(err))
		}
		if _, err := model.Chat(t.Context(), chat.Request{}); c.kind == badCall && kindOf(err) != transient {
			t.Errorf("%s, with no tools: got %v", c.body, err)
		}
	}
}

func TestABrokenHostIsRested(t *testing.T) {
	for _, body := range []string{"model runner has unexpectedly stopped", "model requires more system memory"} {
		broken, sound := &server{chat: fail(500, `{"error":"`+body+`"}`)}, &server{chat: sayYes}
		options, downs := broken.start(t), 0
		hosts, fleet := []*url.URL{options.Host, sound.start(t).Host}, Fleet{OnDown: func(error) { downs++ }}
		for range 5 {
			model, _ := fleet.Open(hosts, options)
			if _, err := model.Chat(t.Context(), chat.Request{}); err != nil {
				t.Fatal(err)
			}
		}
		if len(broken.chats) != 1 || len(sound.chats) != 5 || downs != 1 {
			t.Errorf("%s: the broken host got %d calls, the sound one %d, and %d were reported", body, len(broken.chats), len(sound.chats), downs)
		}
	}
}

func TestABusyHostIsTriedAgainThoughAnotherCannotLoadTheModel(t *testing.T) {
	options := (&server{chat: fail(503, "")}).start(t)
	small := (&server{chat: fail(500, `{"error":"model requires more system memory"}`)}).start(t)
	model, _ := new(Fleet).Open([]*url.URL{options.Host, small.Host}, options)
	if _, err := model.Chat(t.Context(), chat.Request{}); kindOf(err) != transient {
		t.Errorf("got %v", err)
	}
}

func TestATokenIsNotShownInAnUnreadableReply(t *testing.T) {
	options := (&server{chat: fail(500, `{"error":"failed to parse s3cret"}`)}).start(t)
	options.Token = "s3cret"
	model, _ := New(options)
	if _, err := model.Chat(t.Context(), chat.Request{}); err == nil || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %v", err)
	}
}

func TestATokenIsSentAndNeverShown(t *testing.T) {
	for token, want := range map[string]string{"s3cret": "Bearer s3cret", "me:s3cret": "Basic bWU6czNjcmV0"} {
		s := &server{chat: fail(403, `{"error":"`+token+` has expired"}`)}
		options := s.start(t)
		options.Token = token
		model, _ := New(options)
		_, err := model.Chat(t.Context(), chat.Request{})
		if got := s.headers[0].Get("Authorization"); got != want || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: sent %q, and said %v", token, got, err)
		}
	}
}
