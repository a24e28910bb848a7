package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// A scriptedOllama answers the real client from a file of replies. Each starts with a line "=== [PURPOSES:] [HOW]".
//
// A call's purpose is the verb in its Sluice-Purpose header, such as write, mend, add or turn. The replies for one purpose
// are given in order, and the last for ever. A reply that names no purpose is for any that has none. HOW is one of:
//
//	status CODE   an HTTP error, with the text as its body
//	cut           done_reason "length"
//	undone        the stream just ends
//	hang          no answer, after the text
//	calls         native tool calls, a line "NAME JSON" each, and each in a chunk of its own
//	touch FILE    the text, once a line has been added to a file
//	if PATTERN    out of turn, whenever "MODEL: last message" matches; the text may be "hang"
//
// In a reply, {prose N} and {中文 N} stand for so many words never said before. "tokens A|B" gives the alternatives to
// a token, the likeliest first. "odds 8" is a Yes or No with those log-odds, and is the default for a request for them.
//
// The model "able" supports tools, "tiny" does not, and "pensive" cannot stop thinking. The system prompt of
// "tiny" is "In the voice of the Harbour Trust." A file "version" beside the folder of calls sets the server's.
// The second call to write is saved as calls/write.2, and its whole request as calls/write.2.json. The last call's
// Authorization header is saved as calls/authorization.
type scriptedOllama struct {
	dir     string
	replies []string

	mu sync.Mutex
	// calls counts them by purpose, and turns counts the replies that have been given in order.
	calls, turns map[string]int
	random       *rand.Rand
}

// usualReplies are for the calls that most scripts do not care about: the task leaves nothing out, and the model cannot
// continue a text. A reply that names no purpose is not for them, and the command called does not count them.
var usualReplies = map[string]string{"find": `{"leave_out":[]}`, "test": "Hello"}

func newScriptedOllama(dir string, replies ...string) *scriptedOllama {
	return &scriptedOllama{dir: dir, replies: replies, calls: map[string]int{}, turns: map[string]int{}, random: rand.New(rand.NewPCG(1, 2))}
}

// called [NAME] PURPOSE=COUNT... wants just these calls to have reached a server.
func called(ts *testscript.TestScript, _ bool, want []string) {
	dir, counts := "calls", map[string]int{}
	if len(want) > 0 && !strings.Contains(want[0], "=") {
		dir, want = want[0], want[1:]
	}
	entries, err := os.ReadDir(ts.MkAbs(dir))
	ts.Check(err)
	for _, entry := range entries {
		if purpose, rest, _ := strings.Cut(entry.Name(), "."); strings.HasSuffix(rest, ".json") && usualReplies[purpose] == "" {
			counts[purpose]++
		}
	}
	var got []string
	for purpose, count := range counts {
		got = append(got, fmt.Sprint(purpose, "=", count))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		ts.Fatalf("the calls were %v", got)
	}
}

// ollama FILE [NAME] starts a server and points OLLAMA_HOST at it. With a name, that is its variable and its folder of calls.
func startOllama(ts *testscript.TestScript, _ bool, args []string) {
	variable, dir := "OLLAMA_HOST", "calls"
	if len(args) > 1 {
		variable, dir = args[1], args[1]
	}
	s := newScriptedOllama(ts.MkAbs(dir), strings.Split("\n"+ts.ReadFile(args[0]), "\n===")[1:]...)
	ts.Check(os.RemoveAll(s.dir))
	ts.Check(os.MkdirAll(s.dir, 0o777))
	server := httptest.NewServer(s.handler())
	ts.Defer(server.Close)
	ts.Setenv(variable, server.URL)
}

func (s *scriptedOllama) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/tags", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"models":[{"name":"embedder:latest","size":9},{"name":"tiny:latest"},`+
			`{"name":"alias:latest","remote_host":"https://cloud.invalid"}]}`)
	})
	mux.HandleFunc("GET /api/version", func(w http.ResponseWriter, _ *http.Request) {
		version, _ := os.ReadFile(filepath.Join(s.dir, "..", "version"))
		fmt.Fprintf(w, `{"version":%q}`, cmp.Or(strings.TrimSpace(string(version)), "0.24.0"))
	})
	mux.HandleFunc("POST /api/show", s.show)
	mux.HandleFunc("POST /api/chat", s.chat)
	return mux
}

func (s *scriptedOllama) save(name string, data []byte) {
	_ = os.WriteFile(filepath.Join(s.dir, name), data, 0o666)
}

func (s *scriptedOllama) show(w http.ResponseWriter, r *http.Request) {
	var request struct{ Model string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	request.Model = strings.TrimSuffix(request.Model, ":latest")
	s.save("show", []byte(request.Model))
	if request.Model == "able" {
		fmt.Fprint(w, `{"capabilities":["completion","tools"]}`)
		return
	}
	if request.Model == "pensive" {
		fmt.Fprint(w, `{"capabilities":["completion","thinking"],`+
			`"thinking":{"values":["low","high"],"default":"high"},"parameters":"temperature 0.7"}`)
		return
	}
	if request.Model == "embedder" {
		fmt.Fprint(w, `{"capabilities":["embedding"]}`)
		return
	}
	if request.Model != "tiny" && request.Model != "alias" {
		http.Error(w, fmt.Sprintf(`{"error":"model '%s' not found"}`, request.Model), http.StatusNotFound)
		return
	}
	fmt.Fprint(w, `{"capabilities":["completion"],"system":"In the voice of the Harbour Trust.",`+
		`"model_info":{"general.architecture":"llama","llama.context_length":4096}}`)
}

var filler = regexp.MustCompile(`\{(prose|中文) (\d+)\}`)

var replyHead = regexp.MustCompile(`^(?: ([a-z,]+):)? ?(.*)\n?`)

// next saves a call, and returns its reply.
func (s *scriptedOllama) next(purpose string, body []byte) (how, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var request struct {
		Model    string
		Logprobs bool
		Messages []struct{ Role, Content string }
	}
	_ = json.Unmarshal(body, &request)
	var prompt strings.Builder
	for _, m := range request.Messages {
		fmt.Fprintf(&prompt, "[%s]\n%s\n", m.Role, m.Content)
	}
	s.calls[purpose]++
	s.save(fmt.Sprint(purpose, ".", s.calls[purpose], ".json"), body)
	s.save(fmt.Sprint(purpose, ".", s.calls[purpose]), []byte(prompt.String()))

	last, queues := request.Model+": "+request.Messages[len(request.Messages)-1].Content, map[string][][2]string{}
	for _, reply := range s.replies {
		head := replyHead.FindStringSubmatch(reply)
		how, text = head[2], reply[len(head[0]):]
		for named := range strings.SplitSeq(head[1], ",") {
			switch pattern, isOutOfTurn := strings.CutPrefix(how, "if "); {
			case !isOutOfTurn:
				queues[named] = append(queues[named], [2]string{how, text})
			case named != purpose && (named != "" || usualReplies[purpose] != "") || !regexp.MustCompile(pattern).MatchString(last):
			case strings.TrimSpace(text) == "hang":
				return "hang", ""
			default:
				return "", filler.ReplaceAllStringFunc(text, s.fill)
			}
		}
	}
	switch {
	case request.Logprobs:
		return "", "odds 8"
	case queues[purpose] != nil:
	case usualReplies[purpose] != "":
		return "", usualReplies[purpose]
	case queues[""] == nil:
		return "status 400", `{"error":"the script has no reply for a call to ` + purpose + `"}`
	default:
		purpose = ""
	}
	s.turns[purpose]++
	reply := queues[purpose][min(s.turns[purpose], len(queues[purpose]))-1]
	return reply[0], filler.ReplaceAllStringFunc(reply[1], s.fill)
}

func (s *scriptedOllama) fill(marker string) string {
	parts := filler.FindStringSubmatch(marker)
	count, _ := strconv.Atoi(parts[2])
	words := make([]string, count)
	for i := range words {
		if words[i] = string(rune(0x4E00 + s.random.IntN(2000))); parts[1] == "prose" {
			words[i] = "w" + strconv.FormatUint(s.random.Uint64N(1<<20), 36)
		}
	}
	if parts[1] == "prose" {
		return strings.Join(words, " ") + "."
	}
	return strings.Join(words, "") + "。"
}

func (s *scriptedOllama) chat(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	how, text := s.next(r.Header.Get("Sluice-Purpose"), body)
	s.save("authorization", []byte(r.Header.Get("Authorization")))
	if code, ok := strings.CutPrefix(how, "status "); ok {
		status, _ := strconv.Atoi(code)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprint(w, strings.TrimSpace(text))
		return
	}
	out, pieces := json.NewEncoder(w), strings.SplitAfter(text, " ")
	if file, ok := strings.CutPrefix(how, "touch "); ok {
		old, _ := os.ReadFile(filepath.Join(s.dir, "..", file))
		s.save(filepath.Join("..", file), append(old, "\nTODO was added meanwhile.\n"...))
	}
	if how == "calls" {
		for i, line := range strings.Split(strings.TrimSpace(text), "\n") {
			name, args, _ := strings.Cut(line, " ")
			fmt.Fprintf(w, `{"message":{"role":"assistant","tool_calls":[{"id":"c%d","function":{"name":%q,"arguments":%s}}]}}`+"\n",
				i, name, cmp.Or(args, "{}"))
		}
		pieces = []string{""}
	}
	if odds := 0.0; strings.HasPrefix(text, "odds ") {
		_, _ = fmt.Sscan(text[len("odds "):], &odds)
		yes, no := map[string]any{"token": "Yes", "logprob": -math.Log1p(math.Exp(-odds))}, map[string]any{"token": "No",
			"logprob": -math.Log1p(math.Exp(odds))}
		chosen := maps.Clone(map[bool]map[string]any{true: yes, false: no}[odds > 0])
		chosen["top_logprobs"] = []any{yes, no}
		_ = out.Encode(map[string]any{"message": map[string]any{"role": "assistant", "content": chosen["token"]}, "logprobs": []any{chosen}})
		pieces = []string{""}
	}
	if list, ok := strings.CutPrefix(text, "tokens "); ok {
		var top []map[string]any
		for i, token := range strings.Split(strings.TrimRight(list, "\n"), "|") {
			top = append(top, map[string]any{"token": token, "logprob": -i})
		}
		chosen := maps.Clone(top[0])
		chosen["top_logprobs"] = top
		_ = out.Encode(map[string]any{"message": map[string]any{"role": "assistant", "content": chosen["token"]}, "logprobs": []any{chosen}})
		pieces = []string{""}
	}
	for _, piece := range pieces {
		_ = out.Encode(map[string]any{"message": map[string]string{"role": "assistant", "content": piece}})
	}
	reason := "stop"
	switch how {
	case "hang":
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		return
	case "undone":
		return
	case "cut":
		reason = "length"
	}
	_ = out.Encode(map[string]any{
		"done": true, "done_reason": reason, "prompt_eval_count": 100, "eval_count": len(pieces), "eval_duration": 1e9,
	})
}
