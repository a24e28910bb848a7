package ollama

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"sluice.example/sluice/engine/chat"
)

func TestEachFaultIsClassified(t *testing.T) {
	const chunk = `{"message":{"content":"a"}}` + "\n"
	for _, c := range []struct {
		status      int
		body, cause string
		passing     bool
		is          error
	}{
		{200, chunk, "ended before it was done", true, nil},
		{200, chunk + `{"error":"runner died"}`, "runner died", true, nil},
		{200, chunk + `{"message":{"cont`, "broke off", true, nil},
		{200, `{"error":"error parsing tool call: invalid character"}`, "", false, chat.ErrBadCall},
		{500, `{"error":"error parsing tool call: unexpected end"}`, "", false, chat.ErrBadCall},
		{500, `{"error":"invalid JSON schema in format"}`, "refused the request", false, nil},
		{500, `{"error":"model requires more system memory"}`, "lower model.context", false, nil},
		{400, `{"error":"the input length exceeds the context length"}`, "", false, chat.ErrTooLong},
		{400, `{"error":"m does not support tools"}`, "", false, chat.ErrNoTools},
		{400, `{"error":"m does not support thinking"}`, "does not support thinking", false, nil},
		{401, `{"error":"unauthorized"}`, "401", false, nil},
		{403, "", "403", false, nil},
		{404, `{"error":"model 'm' not found"}`, "ollama pull m", false, nil},
		{404, "404 page not found", "/v1", false, nil},
		{429, `{"error":"slow down"}`, "busy", true, nil},
		{503, "", "busy", true, nil},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		host, _ := url.Parse(server.URL)
		model, _ := New(Options{Host: host, Name: "m", Context: 512, Timeout: time.Minute})
		_, err := model.Chat(t.Context(), chat.Request{})
		fault, passing := errors.AsType[*chat.TransientError](err)
		if err == nil || passing != c.passing || passing && fault.Wait != 7*time.Second || !strings.Contains(err.Error(), c.cause) || c.is != nil && !errors.Is(err, c.is) {
			t.Errorf("%d %s: got %v (passing: %t)", c.status, c.body, err, passing)
		}
		server.Close()
	}
}
