package backend

import (
	"testing"

	"github.com/ollama/ollama/envconfig"
)

func TestParseHostAgreesWithOllama(t *testing.T) {
	for _, address := range []string{"", "0.0.0.0", "[::]:80", "::1", "localhost", "http://localhost", "https://a.example/ollama",
		" a.example:1234 ", `"127.0.0.1:1"`} {
		t.Setenv("OLLAMA_HOST", address)
		if got, err := ParseHost(address); err != nil || got.String() != envconfig.ConnectableHost().String() {
			t.Errorf("%q: got %v, %v; want %v", address, got, err, envconfig.ConnectableHost())
		}
	}
	for _, address := range []string{"ftp://a", "a:99999", "localhost@a.example"} {
		if got, err := ParseHost(address); err == nil {
			t.Errorf("%q: got %v, want an error", address, got)
		}
	}
}

func TestNoProxyIsUsed(t *testing.T) {
	if newWire("").transport.Proxy != nil {
		t.Error("prompts could go through a proxy")
	}
}
