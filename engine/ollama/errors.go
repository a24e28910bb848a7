package ollama

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/rules/suggest"
)

const (
	longestReply = 4 << 20
	mostCalls    = 1000
)

var (
	errRedirect = errors.New("the server answered with a redirect, which is not followed; name the real address as the host")
	errStopped  = errors.New("the reply is not wanted")
	errEndless  = errors.New("the server sent more than 4 MiB, or 1,000 tool calls, for one reply")
)

// A wire uses no proxy, and notes what the client hides: the status of a reply with no body, and Retry-After.
type wire struct {
	transport http.Transport
	status    int
	wait      time.Duration
}

func newWire() *wire {
	return &wire{transport: http.Transport{DialContext: (&net.Dialer{Timeout: 10 * time.Second}).DialContext, IdleConnTimeout: time.Minute}}
}

func (w *wire) RoundTrip(request *http.Request) (*http.Response, error) {
	w.status, w.wait = 0, 0
	response, err := w.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	w.status = response.StatusCode
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 16); err == nil {
		w.wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		w.wait = max(0, time.Until(at))
	}
	return response, nil
}

// explain names a failed call's cause and cure. err is nil for a stream that just ended.
func (m *Model) explain(ctx, call context.Context, err error) error {
	host, status := m.options.Host.Redacted(), m.wire.status
	message := http.StatusText(status)
	if refusal, ok := errors.AsType[api.StatusError](err); ok && refusal.ErrorMessage != "" {
		message = refusal.ErrorMessage
	} else if err != nil && status < http.StatusBadRequest {
		message = err.Error()
	}
	message = fmt.Sprintf("%.300s", message)
	passing := func(format string, args ...any) error {
		return &chat.TransientError{Err: fmt.Errorf(format, args...), Wait: m.wire.wait}
	}
	switch {
	case ctx.Err() != nil: // This comes first, since a line that was cut off comes back as an error's text.
		return ctx.Err()
	case call.Err() != nil:
		return passing("the model did not finish within %v; raise model.timeout, or restart Ollama", m.options.Timeout)
	case errors.Is(err, errRedirect), errors.Is(err, errEndless):
		return fmt.Errorf("%s: %w", host, err)
	case status == 0:
		return passing("cannot reach Ollama at %s (%w); start it with `ollama serve`, or set OLLAMA_HOST", host, rootCause(err))
	case status == http.StatusNotFound && strings.Contains(message, "model"):
		return m.missing()
	case status == http.StatusNotFound:
		return fmt.Errorf("%s is not Ollama's API (404); leave any path, such as /v1, off the host", host)
	case strings.Contains(message, "does not support tools"):
		return fmt.Errorf("%w; choose another, or set model.calls = \"constrained\"", chat.ErrNoTools)
	case isBadCall(message): // It may come with status 500, or in mid-stream.
		return fmt.Errorf("%w (%s)", chat.ErrBadCall, message)
	case status == http.StatusBadRequest && strings.Contains(message, "context"):
		return chat.ErrTooLong
	case status == http.StatusTooManyRequests, status >= http.StatusBadGateway:
		return passing("the server is busy (%d %s); try again later", status, message)
	case status == http.StatusInternalServerError && strings.Contains(message, "memory"):
		return fmt.Errorf("the server cannot load the model: %s; lower model.context, or choose a smaller model", message)
	case status >= http.StatusBadRequest:
		return fmt.Errorf("the server refused the request (%d %s); its log may say more", status, message)
	case err == nil:
		return passing("the reply ended before it was done; the model may be stuck on one token")
	}
	return passing("the reply broke off (%s); Ollama's log may say why", message)
}

func isBadCall(message string) bool {
	message = strings.ToLower(message)
	return strings.Contains(message, "tool") && (strings.Contains(message, "pars") || strings.Contains(message, "unmarshal")) ||
		strings.Contains(message, "xml syntax error")
}

func (m *Model) missing() error {
	name := m.options.Name
	err := fmt.Errorf("model %s is not installed; get it with `ollama pull %s`", name, name)
	if near, ok := suggest.Nearest(name, m.installed); ok {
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
