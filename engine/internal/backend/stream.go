package backend

import (
	"cmp"
	"errors"
	"strings"
	"time"
	"unicode"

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

// A chunk is one piece of a reply, in either protocol.
type chunk struct {
	text, reasoning string
	calls           []chat.Call
	tokens          []token
	// end is set on the last.
	end *ending
}

// A token has the log-probabilities of itself and its alternatives.
type token struct {
	text     string
	logprobs map[string]float64
}

// An ending says why a reply ended, and what it took.
type ending struct {
	reason                     string
	promptTokens, outputTokens int
	reading, writing           time.Duration
}

// The reasons for which a reply may end.
const (
	stopped     = "stop"
	outOfTokens = "length"
)

// A stream gathers the chunks of one reply, and keeps the reasoning apart from the answer.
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
	// end is nil until the last chunk has come.
	end *ending
}

// mostTokens is the limit that the server is given, on the reasoning and the answer together.
func (s *stream) mostTokens(p Profile) int { return min(max(s.request.MaxTokens, 1)+s.room, p.Context) }

func (s *stream) take(c chunk) error {
	s.calls = append(s.calls, c.calls...)
	s.text.WriteString(c.text)
	if s.text.Len() > longestReply || len(s.calls) > mostCalls {
		return errEndless
	}
	if s.request.Alternatives && s.logprobs == nil && len(c.tokens) > 0 {
		s.logprobs = c.tokens[0].logprobs
	}
	s.count(c)
	if c.end != nil {
		s.end = c.end
		if c.end.reason == outOfTokens && s.reasoned() && (s.answered == 0 || s.thought > s.room) {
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
func (s *stream) count(c chunk) {
	s.apart = s.apart || c.reasoning != ""
	if s.answered == 0 && !s.inTags {
		s.inTags = prompt.OpensThinking(s.text.String())
	}
	switch {
	case s.inTags:
		s.thought++
		if strings.ContainsAny(c.text, ">]") && prompt.ClosesThinking(s.text.String()) {
			answer := prompt.Unthink(s.text.String())
			if s.text.Len()-len(answer) < bareTags {
				s.thought = 0
			}
			s.text.Reset()
			s.text.WriteString(answer)
			s.inTags, s.answered = false, min(len(strings.TrimSpace(answer)), 1)
		}
	case c.reasoning != "" && c.text == "":
		s.thought++
	case strings.TrimSpace(c.text) != "", c.text != "" && s.answered > 0, len(c.calls) > 0:
		s.answered++
		if s.logprobs == nil {
			s.logprobs = firstWord(c)
		}
	}
}

func (s *stream) reasoned() bool { return s.thought > 0 || s.apart }

func (s *stream) isCut() bool { return s.end == nil || s.end.reason != stopped }

func (s *stream) reply() chat.Reply {
	// The server's counts come only with a reply's end, and not from every server.
	end := cmp.Or(s.end, &ending{})
	return chat.Reply{
		Text: prompt.Unthink(s.text.String()), Calls: s.calls, Logprobs: s.logprobs, Cut: s.isCut(),
		PromptTokens: cmp.Or(end.promptTokens, prompt.Estimate(s.request)), OutputTokens: cmp.Or(end.outputTokens, s.thought+s.answered),
		Reading: end.reading, Writing: end.writing,
	}
}

// firstWord returns the alternatives to the first token of a chunk's content that has a letter, or nil.
// It goes by the text, since the tokens of a model's reasoning have entries too.
func firstWord(c chunk) map[string]float64 {
	content := strings.TrimLeftFunc(c.text, isNoLetter)
	for _, t := range c.tokens {
		if word := strings.TrimLeftFunc(t.text, isNoLetter); word != "" && strings.HasPrefix(content, word) {
			return t.logprobs
		}
	}
	return nil
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }
