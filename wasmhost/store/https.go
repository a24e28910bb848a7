package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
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

// newClient tries again, up to five times, after a timeout or a status that may pass.
func newClient() *http.Client {
	return &http.Client{Timeout: fetchTime, Transport: encrypted{retry.NewTransport(&http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second, ResponseHeaderTimeout: time.Minute, ForceAttemptHTTP2: true,
	})}}
}

func (s Store) download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if request.URL.User != nil {
		return nil, errors.New("the URL holds a password, which the lock file would publish; use an OCI registry for a private module")
	}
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
	wasm, err := s.readAll(response.Body, response.ContentLength)
	if err != nil && !errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("the download of %s broke off (%w), and nothing was kept; try again", address, err)
	}
	return wasm, err
}
