package repair

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/wording"
)

//go:embed prompts
var promptFiles embed.FS

var prompts = prompt.NewSet(promptFiles)

// A Model writes the new text of repairs.
type Model struct {
	Ask func(ctx context.Context, purpose string, request chat.Request) (chat.Reply, error)
	// Continues says whether the model can continue a reply that was started for it. If Unknown, the model is tested when that matters.
	Continues Support
}

// Support says whether a model has an ability.
type Support int

// These are the values of [Support].
const (
	Unknown Support = iota
	Yes
	No
)

func (r *run) canAsk() bool { return !r.isOver() && r.modelErr == nil }

// ask returns an empty reply if the request does not fit, if a call has failed, or if the work on the finding is over.
func (r *run) ask(ctx context.Context, purpose string, request chat.Request) chat.Reply {
	if !r.canAsk() {
		return chat.Reply{}
	}
	reply, err := r.model.Ask(ctx, purpose, request)
	if err != nil && !errors.Is(err, chat.ErrTooLong) {
		r.modelErr, r.err = err, ctx.Err()
	}
	return reply
}

// continues reports whether the model can continue a reply, and tests that with one call if it is not yet known.
// The test reuses the current messages, so that the server keeps them in its cache.
func (r *run) continues(ctx context.Context, messages []chat.Message) bool {
	if m := r.model; m.Continues == Unknown && r.canAsk() {
		reply := r.ask(ctx, "test whether the model can continue a text", chat.Request{
			Messages: withReplyStart(messages, "The quick brown fox jumps over the"), MaxTokens: 2, Exact: true,
		})
		m.Continues = No
		if strings.HasPrefix(reply.Text, " la") {
			m.Continues = Yes
		}
	}
	return r.model.Continues == Yes
}

// withReplyStart appends the start of the assistant's reply to the messages, for the model to continue.
func withReplyStart(messages []chat.Message, start string) []chat.Message {
	if start == "" {
		return messages
	}
	gap := start[len(strings.TrimRight(start, " \n")):]
	return append(slices.Clip(messages), chat.Message{Role: "assistant", Content: prompt.Inert(start) + gap})
}

// alternatives lists the tokens with which the model might continue from start, the likeliest first. It leaves out the end of the reply,
// partial characters, tokens whose log-probability is under least, and tokens that look like the start of avoided.
func (r *run) alternatives(ctx context.Context, purpose string, messages []chat.Message, start, avoided string, least float64) []string {
	reply := r.ask(ctx, purpose, chat.Request{Messages: withReplyStart(messages, start), MaxTokens: 1, Exact: true, Alternatives: true})
	tokens := slices.SortedFunc(maps.Keys(reply.Logprobs), func(a, b string) int {
		return cmp.Or(cmp.Compare(reply.Logprobs[b], reply.Logprobs[a]), strings.Compare(a, b))
	})
	avoided = fold(avoided)
	return slices.DeleteFunc(tokens, func(token string) bool {
		own := fold(token)
		isAlike := avoided != "" && (strings.HasPrefix(own, avoided) || strings.HasPrefix(avoided, own))
		joinsWord := isAlphabetic(wording.LastRune(start)) && isAlphabetic(wording.FirstRune(token))
		return own == "" || isAlike || joinsWord || reply.Logprobs[token] < least || strings.ContainsAny(token, "\ufffd\n<*_`\"[(")
	})
}

// fold makes texts that look alike equal.
func fold(text string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(text))) }

// isAlphabetic reports whether a character forms one word with its neighbours, which a Chinese character does not.
func isAlphabetic(r rune) bool {
	return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Digit)
}
