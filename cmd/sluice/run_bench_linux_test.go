package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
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
			measureRun(b, dir, server.URL)
		})
	}
}

func BenchmarkRows(b *testing.B) {
	server := echoRows(func() {})
	defer server.Close()
	for _, rows := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) { measureRun(b, writeRows(b, rows), server.URL) })
	}
}

const longProject = `model.name = "tiny"

[[stages]]
name = "summary"
task = "Summarise the log."
references = ["log.md"]
outputs = ["summary.md"]
`

// BenchmarkLongSource has a source read in parts by a server that quotes the first sentence of each.
func BenchmarkLongSource(b *testing.B) {
	const format = "Drawer %d holds the spoons and napkins for table %d.\n\n"
	sentence := regexp.MustCompile(`Drawer \d+ [a-z ]+\d+\.`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"done":true,"done_reason":"stop","message":{"content":%q}}`+"\n", sentence.Find(request))
	}))
	defer server.Close()
	for _, words := range []int{10_000, 30_000, 100_000} {
		b.Run(fmt.Sprint(words), func(b *testing.B) {
			var log []byte
			for i := range words / len(strings.Fields(format)) {
				log = fmt.Appendf(log, format, i, i%97)
			}
			dir := b.TempDir()
			_ = os.WriteFile(filepath.Join(dir, "sluice.toml"), []byte(longProject), 0o666)
			_ = os.WriteFile(filepath.Join(dir, "log.md"), log, 0o666)
			measureRun(b, dir, server.URL)
		})
	}
}

func measureRun(b *testing.B, dir, host string) {
	for b.Loop() {
		cmd := exec.Command("sluice", "-C", dir, "run", "--fresh", "--jobs", "4", "--format", "json")
		cmd.Env = append(os.Environ(), "OLLAMA_HOST="+host, "XDG_CONFIG_HOME="+dir)
		if err := cmd.Run(); err != nil {
			b.Fatal(err)
		}
		usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
		b.ReportMetric(float64(usage.Maxrss)*1024/1e6, "peak-MB")
	}
}
