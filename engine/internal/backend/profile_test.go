package backend

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"sluice.example/sluice/engine/internal/chat"
)

const canThink = `"capabilities":["completion","thinking"]`

func thinks(values string) string {
	first, _, _ := strings.Cut(values, ",")
	return fmt.Sprintf(`{%s,"thinking":{"values":[%s],"default":%s}}`, canThink, values, first)
}

var (
	reasoning = slices.Repeat([]string{"hmm "}, 300)
	answer    = []string{"Yes", ",", " it", " is."}
)

// These are the ways in which models take think = false.
func obeys(w http.ResponseWriter, r api.ChatRequest) {
	write(w, r, map[bool][]string{true: reasoning}[r.Think.Bool()], answer)
}

func leaks(w http.ResponseWriter, r api.ChatRequest) {
	if r.Think.Bool() {
		write(w, r, reasoning, answer)
	} else {
		write(w, r, nil, slices.Concat(reasoning, []string{"</think>", "\n\n"}, answer))
	}
}

func ignores(w http.ResponseWriter, r api.ChatRequest) { write(w, r, reasoning, answer) }

func writesTags(w http.ResponseWriter, r api.ChatRequest) {
	write(w, r, nil, slices.Concat([]string{"<think>"}, reasoning, []string{"</think>", "\n\n"}, answer))
}

func writesBareTags(w http.ResponseWriter, r api.ChatRequest) {
	write(w, r, nil, slices.Concat([]string{"<think>", "\n\n", "</think>"}, answer))
}

func TestReasoningTakesNothingFromTheAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		show  string
		chat  func(http.ResponseWriter, api.ChatRequest)
		wish  string
		sent  any
		extra int
	}{
		"can stop":                       {thinks("true,false"), obeys, "", false, 0},
		"is asked to think":              {thinks("true,false"), obeys, "true", true, 0},
		"cannot stop":                    {thinks("true"), leaks, "", true, 0},
		"has levels":                     {thinks(`"medium","low","high"`), ignores, "", "low", 0},
		"has levels, and is asked":       {thinks(`"medium","low","high"`), ignores, "true", "medium", 0},
		"is given a level":               {thinks(`"medium","low","high"`), ignores, "high", "high", 0},
		"can stop, on an old server":     {"{" + canThink + "}", obeys, "", false, 1},
		"cannot stop, on an old server":  {"{" + canThink + "}", leaks, "", true, 1},
		"has levels, on an old server":   {"{" + canThink + "}", ignores, "", "low", 1},
		"opens and closes the tags only": {"{" + canThink + "}", writesBareTags, "", false, 1},
		"is not known to think":          {"{}", writesTags, "", false, 1},
	} {
		s := &server{show: c.show, chat: c.chat}
		options, fleet := s.start(t), new(Fleet)
		options.Think, options.ThinkLevel = c.wish != "", strings.TrimPrefix(c.wish, "true")
		for range 2 { // A second client of the same model asks nothing again.
			model, _ := fleet.Open([]*url.URL{options.Host}, options)
			reply, err := model.Chat(t.Context(), chat.Request{MaxTokens: 8, Logprobs: true})
			if err != nil || strings.TrimSpace(reply.Text) != "Yes, it is." || reply.Cut || len(reply.Logprobs) != 1 || reply.Logprobs["Yes"] != -1 {
				t.Errorf("a model that %s: got %+v, %v", name, reply, err)
			}
		}
		if sent := s.chats[len(s.chats)-1].Think.Value; sent != c.sent || len(s.chats) != 2+c.extra {
			t.Errorf("a model that %s was sent think = %v, in %d calls", name, sent, len(s.chats))
		}
	}
}

func TestAnAnswerIsHeldToItsOwnLimit(t *testing.T) {
	model, _ := New((&server{show: thinks("true"), chat: leaks}).start(t))
	reply, err := model.Chat(t.Context(), chat.Request{MaxTokens: 1, Logprobs: true})
	if err != nil || !reply.Cut || reply.Text != "Yes," || reply.Logprobs == nil {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestEndlessReasoningIsNoReply(t *testing.T) {
	s := &server{show: thinks("true"), chat: func(w http.ResponseWriter,
		r api.ChatRequest) {
		write(w, r, slices.Repeat(reasoning, 20), answer)
	}}
	model, _ := New(s.start(t))
	_, err := model.Chat(t.Context(), chat.Request{MaxTokens: 100})
	if _, again := errors.AsType[*chat.TransientError](err); !again || !strings.Contains(err.Error(), "raise model.context") {
		t.Errorf("got %v", err)
	}
}

func TestAWishThatAModelCannotMeetIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"{}", "", "cannot think"}, {thinks("false"), "low", "cannot think"}, {thinks("true,false"), "low", "one of true, false"},
		{thinks(`"low","high"`), "max", `one of "low", "high"`}, {"{" + canThink + "}", "lots", `"medium"`},
	} {
		options := (&server{show: c[0]}).start(t)
		options.Think, options.ThinkLevel = true, c[1]
		model, _ := New(options)
		if _, err := model.Describe(t.Context()); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%v: got %v", c, err)
		}
	}
}

func TestTheUserComesBeforeTheModelfileAndThatBeforeTheDefaults(t *testing.T) {
	const own = `{"parameters":"stop    \"<|end|>\"\ntemperature     0.7\nrepeat_penalty  1.05\nnum_ctx 6000\nseed 5"}`
	for _, c := range []struct {
		show   string
		chosen bool
		want   string
	}{
		{"{}", false, "3000 3000 0.3 1 <nil>"},
		{own, false, "6000 6000 0.7 1.05 1005"},
		{own, true, "3000 3000 0.3 1.05 1005"},
		{thinks("true"), false, "3000 4500 0.3 1 <nil>"},
		{thinks("true"), true, "2000 3000 0.3 1 <nil>"},
	} {
		s := &server{show: c.show, chat: sayYes}
		options := s.start(t)
		options.DefaultContext, options.DefaultTemperature = !c.chosen, !c.chosen
		model, _ := New(options)
		abilities, _ := model.Describe(t.Context())
		_, _ = model.Chat(t.Context(), chat.Request{Variation: 1})
		sent := s.chats[0].Options
		if got := fmt.Sprint(abilities.Window, sent["num_ctx"], sent["temperature"], sent["repeat_penalty"], sent["seed"]); got != c.want {
			t.Errorf("%s, chosen %t: got %s, want %s", c.show, c.chosen, got, c.want)
		}
	}
}

func TestAnOldServerIsSentNoPromptThatItWouldCut(t *testing.T) {
	model, _ := New((&server{version: "0.11.10", chat: sayYes}).start(t))
	_, err := model.Chat(t.Context(), chat.Request{Messages: []chat.Message{{Content: strings.Repeat("word ", 4000)}}})
	if !errors.Is(err, chat.ErrTooLong) {
		t.Errorf("got %v", err)
	}
}

func TestChoosePrefersAGeneralInstructModel(t *testing.T) {
	const plain, tools = `{"capabilities":["completion"]}`, `{"capabilities":["completion","tools"]}`
	best := []struct {
		name string
		shown
	}{
		{"large:7b", shown{4700, tools}},
		{"small:2b", shown{1500, tools}},
		{"toolless:9b", shown{5400, plain}},
		{"seeing:7b", shown{5500, `{"capabilities":["completion","vision"]}`}},
		{"any-coder:7b", shown{5600, tools}},
		{"ponderer:8b", shown{5700, thinks("true")}},
		{"huge:70b", shown{40000, tools}},
		{"any-guardian:8b", shown{5800, tools}},
	}
	for i, want := range best {
		s := &server{shows: map[string]shown{"embedder": {6000, `{"capabilities":["embedding"]}`}, "far:cloud": {6000, tools}}}
		for _, model := range best[i:] {
			s.shows[model.name] = model.shown
		}
		if got, err := Choose(t.Context(), s.start(t)); got != want.name {
			t.Errorf("got %s, %v; want %s", got, err, want.name)
		}
	}
}
