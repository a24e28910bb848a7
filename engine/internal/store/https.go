package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"
)

// fetchTime bounds one module's transfer, so that a stalled server cannot hang a build.
const fetchTime = 10 * time.Minute

var errNotFound = errors.New("404 Not Found")

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// encrypted refuses plain HTTP beyond this machine, after a redirect too.
type encrypted struct{ http.RoundTripper }

func (t encrypted) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !isLoopback(request.URL.Hostname()) {
		return nil, errors.New("plain http is allowed only on this machine; use https")
	}
	return t.RoundTripper.RoundTrip(request)
}

// longestWait is the most that a busy server may ask us to wait.
const longestWait = time.Minute

// newClient tries again, up to five times, after a timeout or a status that may pass.
// It waits as long as the server asks, or not at all.
func newClient() *http.Client {
	policy := &retry.GenericPolicy{Backoff: retry.DefaultBackoff, MinWait: 200 * time.Millisecond, MaxWait: longestWait, MaxRetry: 5}
	policy.Retryable = func(response *http.Response, err error) (bool, error) {
		if err == nil {
			if seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")); seconds > int(longestWait.Seconds()) {
				return false, nil
			}
		}
		return retry.DefaultPredicate(response, err)
	}
	base := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second, ResponseHeaderTimeout: time.Minute, ForceAttemptHTTP2: true,
	}
	retrying := &retry.Transport{Policy: func() retry.Policy { return policy }, Base: base}
	return &http.Client{Timeout: fetchTime, Transport: encrypted{retrying}}
}

var errBrokeOff = errors.New("the download broke off")

// readBody marks the error of a connection that drops.
func (s Store) readBody(body io.Reader, size int64, from string) ([]byte, error) {
	data, err := s.readAll(body, size)
	if err != nil && !errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("%s: %w (%w), and nothing was kept; try again", from, errBrokeOff, err)
	}
	return data, err
}

// retryBroken starts a download again if it breaks off, up to three times in all.
func retryBroken(download func() ([]byte, error)) ([]byte, error) {
	for try := 1; ; try++ {
		if data, err := download(); try == 3 || !errors.Is(err, errBrokeOff) {
			return data, err
		}
	}
}

// download returns what an address holds, or with a path the file at that path relative to the address.
func (s Store) download(ctx context.Context, address, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	switch {
	case err != nil:
		return nil, err
	case request.URL.User != nil:
		return nil, errors.New("the URL holds a password, which the lock file would publish; use an OCI registry for a private module")
	case path != "":
		request.URL = request.URL.ResolveReference(&url.URL{Path: path, RawQuery: request.URL.RawQuery})
		address = request.URL.String()
	}
	return retryBroken(func() ([]byte, error) {
		response, err := newClient().Do(request)
		if failed, ok := errors.AsType[*url.Error](err); ok {
			return nil, fmt.Errorf("cannot fetch %s: %w", address, failed.Err)
		}
		defer response.Body.Close()
		switch status := response.StatusCode; {
		case status == http.StatusNotFound:
			return nil, fmt.Errorf("%s answered %w; check the address", address, errNotFound)
		case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
			return nil, fmt.Errorf("%s answered %s each time; try again later", address, response.Status)
		case status != http.StatusOK:
			return nil, fmt.Errorf("%s answered %s; check the address", address, response.Status)
		}
		return s.readBody(response.Body, response.ContentLength, address)
	})
}
