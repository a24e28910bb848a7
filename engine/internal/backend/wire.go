package backend

import (
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

var errRedirect = errors.New("the server answered with a redirect, which is not followed; name the real address as the host")

// A wire uses no proxy and sends the token. It notes what the client hides: the status of a reply with no body, and Retry-After.
type wire struct {
	transport http.Transport
	token     string
	// purpose is set while a chat request is sent.
	purpose string
	status  int
	wait    time.Duration
}

func newWire(token string) *wire {
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	return &wire{token: token, transport: http.Transport{DialContext: dialer.DialContext, IdleConnTimeout: time.Minute}}
}

func (w *wire) RoundTrip(request *http.Request) (*http.Response, error) {
	w.status, w.wait = 0, 0
	request = request.Clone(request.Context())
	if user, password, isBasic := strings.Cut(w.token, ":"); isBasic {
		request.SetBasicAuth(user, password)
	} else if w.token != "" {
		request.Header.Set("Authorization", "Bearer "+w.token)
	}
	if w.purpose != "" {
		request.Header.Set("Sluice-Purpose", w.purpose)
	}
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
