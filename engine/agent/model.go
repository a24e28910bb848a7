package agent

import (
	"context"
	"errors"
	"time"
)

// A Model writes replies.
type Model interface {
	// Window makes sure that the model can be used, and returns its context length in tokens.
	Window(ctx context.Context) (int, error)
	// Chat makes one call. It succeeds only if the reply was seen to end.
	Chat(ctx context.Context, request Request) (Reply, error)
}

// A Request is one call.
type Request struct {
	Messages []Message
	// MaxTokens is finite, so that a model that loops still ends.
	MaxTokens int
	// Variation is added to the seed, so that asking again gives another answer.
	Variation int
	// OnToken, if set, is called as each piece of the reply arrives.
	OnToken func()
}

// A Message has the role system, user or assistant.
type Message struct{ Role, Content string }

// A Reply is what a model wrote, less any thinking that it set apart.
type Reply struct {
	Text string
	// Cut reports that it ran out of tokens.
	Cut                        bool
	PromptTokens, OutputTokens int
	// Writing is the time spent on the output tokens.
	Writing time.Duration
}

// ErrTooLong means that a prompt does not fit the model's window.
var ErrTooLong = errors.New("the prompt does not fit the model's context")

// A PassingError is a fault that may be gone on another try.
type PassingError struct {
	Err error
	// Wait is how long the server asked us to wait, if it did.
	Wait time.Duration
}

func (e *PassingError) Error() string { return e.Err.Error() }
func (e *PassingError) Unwrap() error { return e.Err }
