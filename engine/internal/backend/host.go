package backend

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"sluice.example/sluice/engine/internal/address"
)

// TokenVariable is the environment variable from which the command takes [Options.Token].
const TokenVariable = "SLUICE_OLLAMA_TOKEN"

// ParseHost reads an address in any form that OLLAMA_HOST takes. An empty one is the local default.
func ParseHost(text string) (*url.URL, error) {
	rest := strings.Trim(strings.TrimSpace(text), `"'`)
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
		if masked := address.Mask(text); masked != text {
			return nil, fmt.Errorf(
				"%q holds a password or a name; take that out, and give it in the environment variable %s", masked, TokenVariable)
		}
		return nil, fmt.Errorf(
			"%q is not an address for Ollama; write one such as 127.0.0.1:11434, or for another server http://127.0.0.1:8080/v1", text)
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

// Show returns a host as it may be printed, with any password hidden.
func Show(host *url.URL) string { return address.Mask(host.String()) }

// IsOpenAI reports whether a host speaks the OpenAI protocol, which it shows by ending in /v1.
func IsOpenAI(host *url.URL) bool {
	return strings.HasSuffix(strings.TrimRight("/"+host.Path, "/"), "/v1")
}
