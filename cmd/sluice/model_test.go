//go:build model

package main

import (
	"os"
	"testing"
)

// TestRealModel checks the wiring against a real Ollama. `make test-model` provides one.
func TestRealModel(t *testing.T) {
	if os.Getenv("MODEL") == "" {
		t.Fatal("MODEL is not set; run `make test-model`")
	}
	runScripts(t, "testdata/model", "MODEL="+os.Getenv("MODEL"), "OLLAMA_HOST="+os.Getenv("OLLAMA_HOST"))
}
