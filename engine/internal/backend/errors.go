package backend

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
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

// A failure is a row of the table that sorts all that a server answers.
type failure struct {
	// statuses are those that the row covers, and pattern is what the server's message must match. An empty one covers all.
	statuses []int
	pattern  string
	kind     kind
	// text is what the user is told, with {message}, {status} and {host} filled in. If is is set, the error matches that and begins with it.
	text string
	is   error
}

// unanswered is the status of a request that reached no server.
const unanswered = 0

// serverError is the status of any fault before a reply's first chunk. The same fault after that comes with status 200.
var serverError = []int{http.StatusInternalServerError, http.StatusOK}

// commonFailures follow the rows of each protocol. The first row that matches holds, since a crash may quote its cause.
var commonFailures = []failure{
	{[]int{401, 403, 407}, "", hostFault, "{host} refused the request ({status} {message}); " + tokenAdvice, nil},
	{[]int{408, 429, 502, 503, 504}, "", transient, "the server is busy ({status} {message}); try again later", nil},
	{[]int{200}, "", transient, "the reply broke off ({message}); the server's log may say why", nil},
}

const tokenAdvice = "if it wants a token, put that in " + TokenVariable + " and name the host in OLLAMA_HOST or your own config.toml"

// errUnsent is the error for a request that a protocol cannot express.
var errUnsent = errors.New("cannot be sent")

// classify returns the row for a server's answer. An unknown fault of the server's is tried again, and one of the request's is not.
func classify(own []failure, status int, message string) failure {
	for _, f := range slices.Concat(own, commonFailures) {
		if (f.statuses == nil || slices.Contains(f.statuses, status)) && regexp.MustCompile("(?i)"+f.pattern).MatchString(message) {
			return f
		}
	}
	if status >= http.StatusInternalServerError {
		return failure{kind: transient, text: "the server failed ({status} {message}); its log may say why"}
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
	switch refusal := m.protocol.refusal(err); {
	case refusal != "":
		message = refusal
	case err != nil && status < http.StatusBadRequest:
		message = rootCause(err).Error()
	}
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
	f := classify(m.protocol.failures(), status, message)
	if f.kind == badCall && !offeredTools {
		return m.transient("the server could not read the model's reply (%.300s); its log may say why", message)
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

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
