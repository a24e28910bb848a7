// Package chat defines what passes between Sluice and a model: a request, its reply, and the failures that a caller can work round.
//
// It makes no call and imports no other part of the engine, so a model's client or a checker can use it without a driver.
package chat

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// A Model writes replies.
type Model interface {
	// Describe makes sure that the model can be used.
	Describe(ctx context.Context) (Abilities, error)
	// Chat makes one call. It succeeds only if the reply was seen to end.
	Chat(ctx context.Context, request Request) (Reply, error)
}

// A Judge answers checkers' questions, and remembers the answers that held. Its calls must not overlap.
type Judge interface {
	ModelName() string
	Ask(ctx context.Context, purpose string, request Request) (Reply, error)
	Answers
}

// Answers keeps what a model has answered, so that it is not asked again.
type Answers interface {
	// Answer returns what Answered kept under a key.
	Answer(key string) (json.RawMessage, bool)
	Answered(key string, value json.RawMessage) error
}

// Remember returns the answer that is kept under a key, or else asks for it and keeps it.
func Remember[T any](answers Answers, key string, ask func() (T, error)) (answer T, err error) {
	if kept, ok := answers.Answer(key); ok && json.Unmarshal(kept, &answer) == nil {
		return answer, nil
	}
	if answer, err = ask(); err != nil {
		return answer, err
	}
	value, err := json.Marshal(answer)
	if err != nil {
		return answer, err
	}
	return answer, answers.Answered(key, value)
}

// Abilities are what a model can do.
type Abilities struct {
	// Revision changes when its weights or its own settings do. It is empty if that cannot be told.
	Revision string
	// Window is its context length in tokens.
	Window int
	Tools  bool
	// Thinks says that it reasons before each answer. The room for that is not part of Window.
	Thinks bool
}

// A Request is one call. It has Tools or a Format, never both.
// If its last message is the assistant's, a model whose template allows it goes on from there, and the reply is only the rest.
type Request struct {
	Messages []Message
	Tools    []Tool `json:",omitempty"`
	// Format is a JSON Schema for the reply. A server may ignore it.
	Format json.RawMessage `json:",omitempty"`
	// MaxTokens is finite, so that a model that loops still ends.
	MaxTokens int
	// StopAt, if it is not empty, ends the reply just before this text. The reply is not then Cut.
	StopAt string `json:",omitempty"`
	// Variation is added to the seed, so that asking again gives another answer.
	Variation int
	// Exact asks for the likeliest reply, as a judgement should be, and not a sample.
	Exact bool `json:",omitempty"`
	// Logprobs asks for [Reply.Logprobs].
	Logprobs bool `json:",omitempty"`
	// Alternatives asks for them at the reply's very first token, which need be no word.
	Alternatives bool `json:",omitempty"`
	// Purpose is one verb for what the call is for, such as write or mend. The server gets it as a header, for its logs.
	Purpose string `json:"-"`
	// OnToken, if set, is called as each piece of the reply arrives.
	OnToken func() `json:"-"`
	// Stop, if set, sees the reply so far after each piece, and ends the call by returning true. The reply is then Cut.
	Stop func(text string) bool `json:"-"`
}

// A Tool is one that a stage offers.
type Tool struct {
	Name, Description string
	Params            []Param
	// Acts says that it changes something. Any other tool only answers.
	Acts bool
}

// Schema returns the JSON Schema of the tool's arguments.
func (t Tool) Schema() map[string]any {
	properties, required := map[string]any{}, []string{}
	for _, p := range t.Params {
		properties[p.Name] = p.Schema
		if p.Required {
			required = append(required, p.Name)
		}
	}
	return map[string]any{"type": "object", "properties": properties, "required": required}
}

// A Param is one argument of a tool.
type Param struct {
	Name     string
	Required bool
	// Schema has its references written out, and only the keywords that every model server keeps.
	Schema map[string]any
	// IsPath says that it names something in the workspace.
	IsPath bool
}

// A Message has the role system, user, assistant or tool.
type Message struct {
	Role, Content string
	// Calls are an assistant's. A tool's message has the one that it answers.
	Calls []Call `json:",omitempty"`
}

// A Call is a model's request to run a tool.
type Call struct {
	ID   string         `json:"id,omitempty"`
	Name string         `json:"name"`
	Args map[string]any `json:"args,omitempty"`
}

// A Reply is what a model wrote, less any thinking that it set apart.
type Reply struct {
	Text  string `json:"text"`
	Calls []Call `json:"calls,omitempty"`
	// Logprobs has the log-probability of each likely token at the answer's first word. It is nil if the server gives none.
	Logprobs map[string]float64 `json:"logprobs,omitempty"`
	// Cut reports that it ran out of tokens, or was stopped.
	Cut          bool `json:"cut,omitempty"`
	PromptTokens int  `json:"-"`
	OutputTokens int  `json:"-"`
	// Reading is the time spent on the prompt, and Writing that spent on the output tokens.
	Reading time.Duration `json:"-"`
	Writing time.Duration `json:"-"`
}

// Faults that a driver can work round.
var (
	ErrTooLong = errors.New("the prompt does not fit the model's context")
	ErrBadCall = errors.New("the model wrote a tool call that the server cannot read")
	ErrFormat  = errors.New("the server cannot hold a reply to this schema")
	ErrNoTools = errors.New("the model does not support tools")
)

// ErrUnavailable matches a failure that every request to the model would meet, such as too little memory to load it.
var ErrUnavailable = errors.New("the model cannot be used")

// A TransientError reports a failure, such as a busy server, after which the same request may be sent again.
type TransientError struct {
	Err error
	// Wait is how long the server asked us to wait, if it did.
	Wait time.Duration
}

func (e *TransientError) Error() string { return e.Err.Error() }
func (e *TransientError) Unwrap() error { return e.Err }

// NoAnswers is the [Answers] that keeps none.
type NoAnswers struct{}

// Answer implements [Answers].
func (NoAnswers) Answer(string) (json.RawMessage, bool) { return nil, false }

// Answered implements [Answers].
func (NoAnswers) Answered(string, json.RawMessage) error { return nil }
