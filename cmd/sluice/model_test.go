//go:build model

package main

import (
	"os"
	"testing"
)

// TestRealModel checks the wiring against a real Ollama and a real llama.cpp. `make test-model` provides both.
func TestRealModel(t *testing.T) {
	if os.Getenv("MODEL") == "" {
		t.Fatal("MODEL is not set; run `make test-model`")
	}
	runScripts(t, "testdata/model", "MODEL="+os.Getenv("MODEL"), "OLLAMA_HOST="+os.Getenv("OLLAMA_HOST"),
		"LLAMA_HOST="+os.Getenv("LLAMA_HOST"))
}
