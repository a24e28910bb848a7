package ollama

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

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/rules/suggest"
)

// A kind is what can be done about a failure.
type kind int

const (
	// transient may be gone on another try. The call goes to another host, or is sent again up to a limit.
	transient kind = iota
	// hostFault lasts on this host. The call goes to another, and with none left the run stops.
	hostFault
	// badCall is a tool call that the server cannot read. The model is sampled again.
	badCall
	// permanent lies in the request, so that no host and no retry would help.
	permanent
)

// A failure is a row of [failures].
type failure struct {
	// statuses are those that the row covers, and pattern is what the server's message must match. An empty one covers all.
	statuses []int
	pattern  string
	kind     kind
	// text is what the user is told, with {message}, {status} and {host} filled in. If is is set, the error matches that and begins with it.
	text string
	is   error
}

// serverError is the status of any fault before a reply's first chunk. The same fault after that comes with status 200.
var serverError = []int{http.StatusInternalServerError, http.StatusOK}

// failures sorts all that a server answers. The first row that matches holds, since a crash may quote its cause.
var failures = []failure{
	{[]int{401, 403, 407}, "", hostFault, "{host} refused the request ({status} {message}); if it wants a token, put that in " + TokenVariable + " and name the host in OLLAMA_HOST or your own config.toml", nil},
	{[]int{404}, "", hostFault, "{host} is not Ollama's API (404); leave any path, such as /v1, off the host", nil},
	{nil, "does not support tools", permanent, `; choose another, or set model.calls = "constrained"`, chat.ErrNoTools},
	{[]int{400}, "context", permanent, "", chat.ErrTooLong},
	{[]int{400}, "think", permanent, "the server refused the request (400 {message}); change model.think", nil},
	{serverError, "invalid format:|invalid JSON schema in format|vocabulary required for format|must be of type", permanent,
		"the server refused the request ({status} {message}); upgrade Ollama, or choose another model", nil},
	{serverError, "model requires|memory layout cannot be allocated|out-of-memory during startup", hostFault,
		"{host} cannot load the model: {message}; lower model.context, or choose a smaller model", nil},
	{serverError, "unable to load model|error loading model|may be incompatible with your version|binary not found", hostFault,
		"{host} cannot load the model: {message}; upgrade Ollama, or pull the model again", nil},
	{serverError, "unexpectedly stopped|error was encountered while running the model|process has terminated|no longer running|model failed to load|runner failed|out of memory", transient,
		"the model crashed on {host} ({message}); if it does so again, lower model.context or choose a smaller model", nil},
	{serverError, `pars.*tool|tool.*(pars|unmarshal|not found)|failed to parse|XML syntax error|empty function name|(invalid|incomplete).* tool call|^(unexpected end of JSON|invalid character|json: )`, badCall,
		" ({message})", chat.ErrBadCall},
	{[]int{408, 429, 502, 503, 504}, "", transient, "the server is busy ({status} {message}); try again later", nil},
	{[]int{200}, "", transient, "the reply broke off ({message}); Ollama's log may say why", nil},
}

// classify returns the row for a server's answer. An unknown fault of the server's is tried again, and one of the request's is not.
func classify(status int, message string) failure {
	for _, f := range failures {
		if (f.statuses == nil || slices.Contains(f.statuses, status)) && regexp.MustCompile("(?i)"+f.pattern).MatchString(message) {
			return f
		}
	}
	if status >= http.StatusInternalServerError {
		return failure{kind: transient, text: "the server failed ({status} {message}); Ollama's log may say why"}
	}
	return failure{kind: permanent, text: "the server refused the request ({status} {message}); its log may say more"}
}

// An unavailableError is a failure of the kind [hostFault].
type unavailableError struct{ error }

func (e unavailableError) Unwrap() []error { return []error{e.error, chat.ErrUnavailable} }

func (m *Model) transient(format string, args ...any) error {
	return &chat.TransientError{Err: fmt.Errorf(format, args...), Wait: m.wire.wait}
}

// explain names a failed call's cause and cure, and gives the error its kind. err is nil for an empty answer with a bad status.
func (m *Model) explain(ctx, call context.Context, err error, offeredTools bool) error {
	host, status := Show(m.options.Host), m.wire.status
	message := http.StatusText(status)
	if refusal, ok := errors.AsType[api.StatusError](err); ok {
		message = cmp.Or(refusal.ErrorMessage, message)
	} else if err != nil && status < http.StatusBadRequest {
		message = err.Error()
	}
	switch {
	case ctx.Err() != nil: // This comes first, since a line that was cut off comes back as an error's text.
		return ctx.Err()
	case call.Err() != nil:
		return m.transient("the model did not finish within %v; raise model.timeout, or restart Ollama", m.options.Timeout)
	case errors.Is(err, errRedirect):
		return unavailableError{fmt.Errorf("%s: %w", host, errRedirect)}
	case status == 0:
		return m.transient("cannot reach Ollama at %s (%w); start it with `ollama serve`, or set OLLAMA_HOST", host, rootCause(err))
	case status == http.StatusNotFound && strings.Contains(message, "model"):
		return unavailableError{m.missing()}
	}
	f := classify(status, message)
	if f.kind == badCall && !offeredTools {
		return m.transient("the server could not read the model's reply (%.300s); Ollama's log may say why", message)
	}
	if m.options.Token != "" { // A proxy may quote what it was sent.
		message = strings.ReplaceAll(message, m.options.Token, "xxxxx")
	}
	text := strings.NewReplacer("{host}", host, "{status}", fmt.Sprint(status), "{message}", fmt.Sprintf("%.300s", message)).Replace(f.text)
	switch {
	case f.is != nil:
		return fmt.Errorf("%w%s", f.is, text)
	case f.kind == transient:
		return m.transient("%s", text)
	case f.kind == hostFault:
		return unavailableError{errors.New(text)}
	}
	return errors.New(text)
}

func (m *Model) missing() error {
	name := m.options.Name
	err := fmt.Errorf("model %s is not installed; get it with `ollama pull %s`", name, name)
	if near, ok := suggest.Nearest(name, m.installed); ok && near != name {
		return fmt.Errorf("%w, or use the installed %s", err, near)
	}
	return err
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
