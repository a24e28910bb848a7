package agent

import (
	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/prompt"
)

// These are the types of package [chat], which describes them.
type (
	// A Model writes replies.
	Model = chat.Model
	// Abilities are what a model can do.
	Abilities = chat.Abilities
	// A Request is one call.
	Request = chat.Request
	// A Message is one turn of a request.
	Message = chat.Message
	// A Call is a model's request to run a tool.
	Call = chat.Call
	// A Reply is what a model wrote.
	Reply = chat.Reply
	// A TransientError reports a failure after which the same request may be sent again.
	TransientError = chat.TransientError
	// PassingError is an older name.
	//
	// Deprecated: Use [TransientError].
	PassingError = chat.TransientError
	// A Mending is one block of a document, and what is wrong with it.
	Mending = chat.Mending
)

// These are the faults of package [chat] that a driver can work round.
var (
	ErrTooLong = chat.ErrTooLong
	ErrBadCall = chat.ErrBadCall
	ErrNoTools = chat.ErrNoTools
)

// Inert escapes quoted text, so that it cannot close the tag around it or be read as a model's control token.
func Inert(text string) string { return prompt.Inert(text) }

// Unwrap returns a reply less its thinking and any fence around the whole of it.
func Unwrap(reply, format string) string { return prompt.Unwrap(reply, format) }

// Estimate guesses a request's prompt tokens, since Ollama has no way to count them.
func Estimate(r Request) int { return prompt.Estimate(r) }

// JSON encodes a value for a prompt or a schema.
func JSON(value any) string { return prompt.JSON(value) }
