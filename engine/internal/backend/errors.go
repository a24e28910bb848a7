package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/sashabaranov/go-openai"

	"sluice.example/sluice/engine/internal/chat"
)

// A failure is a row of the table that sorts a server's errors.
type failure struct {
	// statuses are the ones that the row covers, and pattern is what the server's message must match. Empty covers all.
	statuses []int
	pattern  string
	// kind says what can be done. After errTransient the call is sent again. After [chat.ErrUnavailable] it goes to
	// another host, if one is left. Any other kind is a fault of the request, and opens the text.
	kind error
	// text is what the user is told, with {message}, {status} and {host} filled in.
	text string
}

var (
	errTransient = errors.New("it may be gone on another try")
	errRefused   = errors.New("the server refused the request")
	// errUnsent is for a request that a protocol cannot express.
	errUnsent = errors.New("cannot be sent")
)

// unanswered is the status of a request that reached no server.
const unanswered = 0

// serverError is the status of any fault before a reply's first chunk. The same fault after that comes with status 200.
var serverError = []int{http.StatusInternalServerError, http.StatusOK}

// commonFailures follow the rows of each protocol. The first row that matches holds, since a crash may quote its cause.
var commonFailures = []failure{
	{[]int{401, 403, 407}, "", chat.ErrUnavailable, "{host} refused the request ({status} {message}); " + tokenAdvice},
	{[]int{408, 429, 502, 503, 504}, "", errTransient, "the server is busy ({status} {message}); try again later"},
	{[]int{200}, "", errTransient, "the reply broke off ({message}); the server's log may say why"},
}

const tokenAdvice = "if it wants a token, put that in " + TokenVariable + " and name the host in OLLAMA_HOST or your own config.toml"

// classify returns the row for a server's error. An unknown one is tried again only if the server takes the blame.
func classify(own []failure, status int, message string) failure {
	for _, f := range slices.Concat(own, commonFailures) {
		if (f.statuses == nil || slices.Contains(f.statuses, status)) && regexp.MustCompile("(?i)"+f.pattern).MatchString(message) {
			return f
		}
	}
	if status >= http.StatusInternalServerError {
		return failure{kind: errTransient, text: "the server failed ({status} {message}); its log may say why"}
	}
	return failure{kind: errRefused, text: " ({status} {message}); its log may say more"}
}

// An unavailableError is a fault that lasts on one host.
type unavailableError struct{ error }

func (e unavailableError) Unwrap() []error { return []error{e.error, chat.ErrUnavailable} }

func (m *Model) transient(format string, args ...any) error {
	return &chat.TransientError{Err: fmt.Errorf(format, args...), Wait: m.wire.wait}
}

// explain names a failed call's cause and cure, and gives the error its kind. err is nil for a bad status with no body.
func (m *Model) explain(ctx, call context.Context, err error, offeredTools bool) error {
	host, status := Show(m.options.Host), m.wire.status
	message := cmp.Or(messageIn(err, status), http.StatusText(status))
	switch {
	case ctx.Err() != nil: // This comes first, since a line that was cut off comes back as an error's text.
		return ctx.Err()
	case call.Err() != nil:
		return m.transient("the model did not finish within %v; raise model.timeout, or restart the server", m.options.Timeout)
	case errors.Is(err, errRedirect):
		return unavailableError{fmt.Errorf("%s: %w", host, errRedirect)}
	case status == http.StatusNotFound && strings.Contains(message, "model"):
		return unavailableError{m.protocol.missing()}
	}
	f := classify(m.failures, status, message)
	if m.options.Token != "" { // A proxy may quote what it was sent.
		message = strings.ReplaceAll(message, m.options.Token, "xxxxx")
	}
	message = fmt.Sprintf("%.300s", message)
	text := strings.NewReplacer("{host}", host, "{status}", fmt.Sprint(status), "{message}", message).Replace(f.text)
	switch {
	case errors.Is(f.kind, chat.ErrBadCall) && !offeredTools:
		return m.transient("the server could not read the model's reply (%s); its log may say why", message)
	case errors.Is(f.kind, errTransient):
		return m.transient("%s", text)
	case errors.Is(f.kind, chat.ErrUnavailable):
		return unavailableError{errors.New(text)}
	}
	return fmt.Errorf("%w%s", f.kind, text)
}

// messageIn returns the server's own words in a client's error, or else the root cause of a fault that had no bad status.
func messageIn(err error, status int) string {
	if refusal, ok := errors.AsType[api.StatusError](err); ok {
		return refusal.ErrorMessage
	} else if refusal, ok := errors.AsType[*openai.RequestError](err); ok { // Its body is not in the protocol's form.
		return strings.TrimSpace(string(refusal.Body))
	} else if refusal, ok := errors.AsType[*openai.APIError](err); ok {
		return refusal.Message
	} else if err == nil || status >= http.StatusBadRequest {
		return ""
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

var ollamaFailures = []failure{
	{[]int{unanswered}, "", errTransient, "cannot reach Ollama at {host} ({message}); start it with `ollama serve`, or set OLLAMA_HOST"},
	{[]int{403}, "^Forbidden$", chat.ErrUnavailable, "{host} refused the request (403 Forbidden); an Ollama on loopback does so " +
		"when a proxy or tunnel passes on another Host header, so have that send localhost; " + tokenAdvice},
	{[]int{404}, "", chat.ErrUnavailable,
		"{host} is not Ollama's API (404); leave any path off the host, or end it with /v1 for llama.cpp, LM Studio or vLLM"},
	{nil, "does not support tools", chat.ErrNoTools, `; choose another, or set model.calls = "constrained"`},
	{[]int{400}, "context", chat.ErrTooLong, ""},
	{[]int{400}, "think", errRefused, " (400 {message}); change model.think"},
	{serverError, "invalid format:|invalid JSON schema in format|vocabulary required for format|must be of type",
		chat.ErrFormat, " ({status} {message}); upgrade Ollama, or choose another model"},
	{serverError, "model requires|memory layout cannot be allocated|out-of-memory during startup",
		chat.ErrUnavailable, "{host} cannot load the model: {message}; lower model.context, or choose a smaller model"},
	{serverError, "unable to load model|error loading model|may be incompatible with your version|binary not found",
		chat.ErrUnavailable, "{host} cannot load the model: {message}; upgrade Ollama, or pull the model again"},
	{serverError, "unexpectedly stopped|error was encountered while running the model|process has terminated|no longer running|" +
		"model failed to load|runner failed|out of memory",
		errTransient, "the model crashed on {host} ({message}); if it does so again, lower model.context or choose a smaller model"},
	{serverError, "pars.*tool|tool.*(pars|unmarshal|not found)|failed to parse|XML syntax error|empty function name|" +
		"(invalid|incomplete).* tool call|^(unexpected end of JSON|invalid character|json: )", chat.ErrBadCall, " ({message})"},
}

var openAIFailures = []failure{
	{[]int{unanswered}, "", errTransient, "cannot reach the server at {host} ({message}); start it, or correct model.host"},
	{[]int{404}, "", chat.ErrUnavailable,
		"{host} does not speak the OpenAI protocol (404); correct the host, or for Ollama leave /v1 off it"},
	{nil, "exceeds? the available context|maximum context length|than the context length|context length of only|maximum model length",
		chat.ErrTooLong, ""},
	{nil, "tool choice requires|requires --jinja", chat.ErrNoTools, `; start the server with tools on, or set model.calls = "constrained"`},
	{[]int{400, 500}, "schema|grammar|response_format", chat.ErrFormat, " ({status} {message})"},
	{nil, "failed to load model|no models loaded|insufficient system resources",
		chat.ErrUnavailable, "{host} cannot load the model: {message}; choose a smaller one"},
	{serverError, "failed to parse|invalid diff", chat.ErrBadCall, " ({message})"},
}
