package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

const batchProject = `model.name = "tiny"

[[stages]]
name = "each"
for_each = "in/*.md"
task = "Summarise {ITEM_NAME}."
references = ["{ITEM}"]
outputs = ["out/{ITEM_NAME}.md"]
checks = ["words in 3..100", "no-placeholders"]
`

// BenchmarkBatch runs the binary against a server that answers at once, so that only the engine is measured.
func BenchmarkBatch(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, `{"done":true,"done_reason":"stop","message":{"content":"A short summary of it."}}`)
	}))
	defer server.Close()
	for _, items := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			dir := b.TempDir()
			_ = os.Mkdir(filepath.Join(dir, "in"), 0o777)
			_ = os.WriteFile(filepath.Join(dir, "sluice.toml"), []byte(batchProject), 0o666)
			for i := range items {
				_ = os.WriteFile(filepath.Join(dir, "in", fmt.Sprint(i, ".md")), fmt.Appendf(nil, "Note %d.\n", i), 0o666)
			}
			for b.Loop() {
				cmd := exec.Command("sluice", "-C", dir, "run", "--fresh", "--jobs", "4", "--format", "json")
				cmd.Env = append(os.Environ(), "OLLAMA_HOST="+server.URL, "XDG_CONFIG_HOME="+dir)
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
				usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
				b.ReportMetric(float64(usage.Maxrss)*1024/1e6, "peak-MB")
			}
		})
	}
}
