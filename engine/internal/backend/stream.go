package backend

import (
	"cmp"
	"errors"
	"strings"
	"unicode"

	"github.com/ollama/ollama/api"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
)

const (
	longestReply = 4 << 20
	mostCalls    = 1000
	// mostLogprobs is the most alternatives to a token that a server will list.
	mostLogprobs = 20
	// bareTags is more bytes than a pair of thinking tags has with nothing between them.
	bareTags = 32
)

// These end a stream early.
var (
	errStopped     = errors.New("the reply is not wanted")
	errEndless     = errors.New("the server sent more than 4 MiB, or 1,000 tool calls, for one reply")
	errOverthought = errors.New("the model's reasoning left no room for its answer")
)

// The reasons for which a reply may end.
const (
	stopped     = "stop"
	outOfTokens = "length"
)

// A stream gathers the chunks of one reply, and keeps the reasoning apart from the answer.
// Either protocol gives it chunks in Ollama's form.
type stream struct {
	request chat.Request
	// room is how many tokens the reasoning may have, on top of the request's own.
	room int
	// isUnbounded says that the server was given no limit.
	isUnbounded bool

	text     strings.Builder
	calls    []chat.Call
	logprobs map[string]float64
	// thought and answered count the chunks of each part. A chunk has one token, or seldom a few.
	thought, answered int
	// apart says that the server has set reasoning apart, and inTags that the text is so far reasoning which it has not.
	apart, inTags bool
	// end is the last chunk, or the zero value until that has come.
	end api.ChatResponse
}

// mostTokens is the limit that the server is given, on the reasoning and the answer together.
func (s *stream) mostTokens(p Profile) int { return min(max(s.request.MaxTokens, 1)+s.room, p.Context) }

func (s *stream) take(c api.ChatResponse) error {
	for _, call := range c.Message.ToolCalls {
		s.calls = append(s.calls, chat.Call{ID: call.ID, Name: call.Function.Name, Args: call.Function.Arguments.ToMap()})
	}
	s.text.WriteString(c.Message.Content)
	if s.text.Len() > longestReply || len(s.calls) > mostCalls {
		return errEndless
	}
	if s.request.Alternatives && s.logprobs == nil && len(c.Logprobs) > 0 {
		s.logprobs = alternatives(c.Logprobs[0])
	}
	s.count(c)
	if c.Done {
		s.end = c
		if c.DoneReason == outOfTokens && s.reasoned() && (s.answered == 0 || s.thought > s.room) {
			return errOverthought
		}
		return nil
	}
	if s.request.OnToken != nil {
		s.request.OnToken()
	}
	// The server's limit is on both parts together, if it has one, so the answer is held to its own here.
	isSpent := (s.room > 0 || s.isUnbounded) && s.answered > max(s.request.MaxTokens, 1)
	if isSpent || s.answered > 0 && s.request.Stop != nil && s.request.Stop(s.text.String()) {
		return errStopped
	}
	return nil
}

// count puts a chunk down to the reasoning or to the answer.
func (s *stream) count(c api.ChatResponse) {
	text, isThought := c.Message.Content, c.Message.Thinking != ""
	s.apart = s.apart || isThought
	if s.answered == 0 && !s.inTags {
		s.inTags = prompt.OpensThinking(s.text.String())
	}
	switch {
	case s.inTags:
		s.thought++
		if strings.ContainsAny(text, ">]") && prompt.ClosesThinking(s.text.String()) {
			answer := prompt.Unthink(s.text.String())
			if s.text.Len()-len(answer) < bareTags {
				s.thought = 0
			}
			s.text.Reset()
			s.text.WriteString(answer)
			s.inTags, s.answered = false, min(len(strings.TrimSpace(answer)), 1)
		}
	case isThought && text == "":
		s.thought++
	case strings.TrimSpace(text) != "", text != "" && s.answered > 0, len(c.Message.ToolCalls) > 0:
		s.answered++
		if s.logprobs == nil {
			s.logprobs = firstWord(c)
		}
	}
}

func (s *stream) reasoned() bool { return s.thought > 0 || s.apart }

func (s *stream) isCut() bool { return s.end.DoneReason != stopped }

func (s *stream) reply() chat.Reply {
	// The server's counts come only with a reply's end, and not from every server.
	return chat.Reply{
		Text: prompt.Unthink(s.text.String()), Calls: s.calls, Logprobs: s.logprobs, Cut: s.isCut(),
		PromptTokens: cmp.Or(s.end.PromptEvalCount, prompt.Estimate(s.request)), OutputTokens: cmp.Or(s.end.EvalCount, s.thought+s.answered),
		Reading: s.end.PromptEvalDuration, Writing: s.end.EvalDuration,
	}
}

// alternatives returns the log-probabilities of a token and of those that could have taken its place.
func alternatives(t api.Logprob) map[string]float64 {
	logprobs := map[string]float64{t.Token: t.Logprob}
	for _, other := range t.TopLogprobs {
		logprobs[other.Token] = other.Logprob
	}
	return logprobs
}

// firstWord returns the alternatives to the first token of a chunk's content that has a letter, or nil.
// It goes by the text, since the tokens of a model's reasoning have entries too.
func firstWord(c api.ChatResponse) map[string]float64 {
	content := strings.TrimLeftFunc(c.Message.Content, isNoLetter)
	for _, t := range c.Logprobs {
		if word := strings.TrimLeftFunc(t.Token, isNoLetter); word != "" && strings.HasPrefix(content, word) {
			return alternatives(t)
		}
	}
	return nil
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }
