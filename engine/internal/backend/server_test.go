package backend

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/ollama/ollama/api"
)

// A server stands in for Ollama. It has one model, unless shows lists several with their sizes.
type server struct {
	version, show string
	shows         map[string]shown
	chat          func(w http.ResponseWriter, request api.ChatRequest)

	mu      sync.Mutex
	chats   []api.ChatRequest
	headers []http.Header
}

type shown struct {
	megabytes int64
	text      string
}

func (s *server) start(t *testing.T) Options {
	mux := http.NewServeMux()
	mux.HandleFunc("/api/version", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"version":%q}`, cmp.Or(s.version, "0.24.0"))
	})
	mux.HandleFunc("/api/tags", func(w http.ResponseWriter, _ *http.Request) {
		var list api.ListResponse
		for name, model := range s.shows {
			list.Models = append(list.Models, api.ListModelResponse{Name: name, Size: model.megabytes << 20})
		}
		_ = json.NewEncoder(w).Encode(list)
	})
	mux.HandleFunc("/api/show", func(w http.ResponseWriter, r *http.Request) {
		var request api.ShowRequest
		_ = json.NewDecoder(r.Body).Decode(&request)
		fmt.Fprint(w, cmp.Or(s.shows[request.Model].text, s.show, "{}"))
	})
	mux.HandleFunc("/api/chat", func(w http.ResponseWriter, r *http.Request) {
		var request api.ChatRequest
		_ = json.NewDecoder(r.Body).Decode(&request)
		s.mu.Lock()
		s.chats, s.headers = append(s.chats, request), append(s.headers, r.Header)
		s.mu.Unlock()
		s.chat(w, request)
	})
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)
	host, _ := url.Parse(listener.URL)
	return Options{Host: host, Name: "m", Context: 3000, DefaultContext: true, Temperature: 0.3, DefaultTemperature: true,
		Timeout: time.Minute}
}

// write sends a token a chunk, the thinking first, and counts both against num_predict as Ollama does.
func write(w http.ResponseWriter, request api.ChatRequest, thinking, content []string) {
	out, reason := json.NewEncoder(w), "stop"
	for i, token := range append(thinking, content...) {
		if i >= int(request.Options["num_predict"].(float64)) {
			reason = "length"
			break
		}
		chunk := api.ChatResponse{Message: api.Message{Content: token},
			Logprobs: []api.Logprob{{TokenLogprob: api.TokenLogprob{Token: token, Logprob: -1}}}}
		if i < len(thinking) {
			chunk.Message = api.Message{Thinking: token}
		}
		_ = out.Encode(chunk)
	}
	_ = out.Encode(api.ChatResponse{Done: true, DoneReason: reason})
}

func sayYes(w http.ResponseWriter, request api.ChatRequest) { write(w, request, nil, []string{"Yes"}) }

func fail(status int, body string) func(http.ResponseWriter, api.ChatRequest) {
	return func(w http.ResponseWriter, _ api.ChatRequest) {
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestWhatAVersionImplies(t *testing.T) {
	for version, want := range map[string][2]bool{
		"0.11.10": {true, false}, "0.12.5": {true, false}, "0.12.6": {false, false}, "0.12.11-rc1": {false, true},
		"1.0.0": {false, true}, "0.0.0": {false, true}, "": {false, true},
	} {
		if s := NewServer(version); [2]bool{s.Truncates, s.Logprobs} != want || (s.Advice() == "") != want[1] {
			t.Errorf("%q: got %+v", version, s)
		}
	}
}
