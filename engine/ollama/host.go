package ollama

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// ParseHost reads an address in any form that OLLAMA_HOST takes. An empty one is the local default.
func ParseHost(address string) (*url.URL, error) {
	rest := strings.Trim(strings.TrimSpace(address), `"'`)
	scheme, port := "http", "11434"
	if before, after, ok := strings.Cut(rest, "://"); ok {
		scheme, rest = strings.ToLower(before), after
		port = map[string]string{"http": "80", "https": "443"}[scheme]
	}
	rest, path, _ := strings.Cut(rest, "/")
	host := strings.Trim(rest, "[]")
	if h, p, err := net.SplitHostPort(rest); err == nil && port != "" {
		host, port = h, p
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.ContainsAny(host, "@ ?#") {
		return nil, fmt.Errorf("%q is not an address for Ollama; write one such as 127.0.0.1:11434", address)
	}
	if ip := net.ParseIP(host); ip.IsUnspecified() && ip.To4() == nil {
		host = "::1"
	} else if ip.IsUnspecified() {
		host = ""
	}
	return &url.URL{Scheme: scheme, Host: net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), Path: path}, nil
}

// IsLocal reports whether a host is this machine, without asking DNS.
func IsLocal(host *url.URL) bool {
	return strings.EqualFold(host.Hostname(), "localhost") || net.ParseIP(host.Hostname()).IsLoopback()
}
