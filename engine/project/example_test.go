package project_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"sluice.example/sluice/engine/project"
)

func write(ctx context.Context, dir string) error {
	p, err := project.Open(ctx, dir, project.Options{Host: os.Getenv("OLLAMA_HOST")})
	if err != nil {
		return err
	}
	defer p.Close()
	r, err := p.Run(ctx, project.RunOptions{})
	for _, stage := range r.Stages {
		fmt.Println(stage.Name, stage.Status)
	}
	return err
}

// The README shows the function write. Here it runs against a stand-in for Ollama.
func Example() {
	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, `{"capabilities":["completion"],"message":{"content":"Brew green tea for two minutes."},`+
			`"done":true,"done_reason":"stop"}`)
	}))
	defer ollama.Close()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	err = errors.Join(os.Setenv("OLLAMA_HOST", ollama.URL), os.WriteFile(filepath.Join(dir, "sluice.toml"), []byte(`
		model.name = "tiny"

		[[stages]]
		name = "guide"
		task = "Say how to brew green tea."
		outputs = ["guide.md"]
		checks = ["words >= 5", { wasm = "std/repetition" }]`), 0o666))
	if err == nil {
		err = write(context.Background(), dir)
	}
	if err != nil {
		log.Panic(err)
	}
	// Output: guide passed
}
