package ollama

import (
	"errors"
	"strings"
	"unicode"

	"github.com/ollama/ollama/api"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/prompt"
)

const (
	longestReply = 4 << 20
	mostCalls    = 1000
	// bareTags is more bytes than a pair of thinking tags has with nothing between them.
	bareTags = 32
)

// These end a stream early.
var (
	errStopped     = errors.New("the reply is not wanted")
	errEndless     = errors.New("the server sent more than 4 MiB, or 1,000 tool calls, for one reply")
	errOverthought = errors.New("the model's reasoning left no room for its answer")
)

// A stream gathers the chunks of one reply, and keeps the reasoning apart from the answer.
type stream struct {
	request chat.Request
	// room is how many tokens the reasoning may have, on top of the request's own.
	room int

	text     strings.Builder
	calls    []chat.Call
	logprobs map[string]float64
	// thought and answered count the chunks of each part. A chunk has one token, or seldom a few.
	thought, answered int
	// apart says that the server has set reasoning apart, and inTags that the text is so far reasoning which it has not.
	apart, inTags bool
	// end is the last chunk, if that has come.
	end api.ChatResponse
}

func (s *stream) take(chunk api.ChatResponse) error {
	for _, c := range chunk.Message.ToolCalls {
		s.calls = append(s.calls, chat.Call{ID: c.ID, Name: c.Function.Name, Args: c.Function.Arguments.ToMap()})
	}
	s.text.WriteString(chunk.Message.Content)
	if s.text.Len() > longestReply || len(s.calls) > mostCalls {
		return errEndless
	}
	if s.request.Alternatives && s.logprobs == nil && len(chunk.Logprobs) > 0 {
		s.logprobs = alternatives(chunk.Logprobs[0])
	}
	s.count(chunk)
	if chunk.Done {
		s.end = chunk
		if chunk.DoneReason == "length" && s.reasoned() && (s.answered == 0 || s.thought > s.room) {
			return errOverthought
		}
		return nil
	}
	if s.request.OnToken != nil {
		s.request.OnToken()
	}
	// The server's limit is on both parts together, so the answer is held to its own here.
	isSpent := s.room > 0 && s.answered > max(s.request.MaxTokens, 1)
	if isSpent || s.answered > 0 && s.request.Stop != nil && s.request.Stop(s.text.String()) {
		return errStopped
	}
	return nil
}

// count puts a chunk down to the reasoning or to the answer.
func (s *stream) count(chunk api.ChatResponse) {
	content := chunk.Message.Content
	s.apart = s.apart || chunk.Message.Thinking != ""
	if s.answered == 0 && !s.inTags {
		s.inTags = prompt.OpensThinking(s.text.String())
	}
	switch {
	case s.inTags:
		s.thought++
		if strings.ContainsAny(content, ">]") && prompt.ClosesThinking(s.text.String()) {
			answer := prompt.Unthink(s.text.String())
			if s.text.Len()-len(answer) < bareTags {
				s.thought = 0
			}
			s.text.Reset()
			s.text.WriteString(answer)
			s.inTags, s.answered = false, min(len(strings.TrimSpace(answer)), 1)
		}
	case chunk.Message.Thinking != "" && content == "":
		s.thought++
	case strings.TrimSpace(content) != "", content != "" && s.answered > 0, len(chunk.Message.ToolCalls) > 0:
		s.answered++
		if s.logprobs == nil {
			s.logprobs = firstWord(chunk)
		}
	}
}

func (s *stream) reasoned() bool { return s.thought > 0 || s.apart }

func (s *stream) reply() chat.Reply {
	reply := chat.Reply{
		Text: prompt.Unthink(s.text.String()), Calls: s.calls, Logprobs: s.logprobs, Cut: s.end.DoneReason != "stop",
		PromptTokens: s.end.PromptEvalCount, OutputTokens: s.end.EvalCount, Reading: s.end.PromptEvalDuration, Writing: s.end.EvalDuration,
	}
	if !s.end.Done { // The server's counts come only with a reply's end.
		reply.PromptTokens, reply.OutputTokens = prompt.Estimate(s.request), s.thought+s.answered
	}
	return reply
}

// firstWord returns the alternatives to the first token of a chunk's content that has a letter, or nil.
// It goes by the text, since the tokens of a model's reasoning have entries too.
func firstWord(chunk api.ChatResponse) map[string]float64 {
	content := strings.TrimLeftFunc(chunk.Message.Content, isNoLetter)
	for _, entry := range chunk.Logprobs {
		if word := strings.TrimLeftFunc(entry.Token, isNoLetter); word != "" && strings.HasPrefix(content, word) {
			return alternatives(entry)
		}
	}
	return nil
}

func alternatives(entry api.Logprob) map[string]float64 {
	logprobs := map[string]float64{entry.Token: entry.Logprob}
	for _, other := range entry.TopLogprobs {
		logprobs[other.Token] = other.Logprob
	}
	return logprobs
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }
