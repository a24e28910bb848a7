package lsp

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"go.lsp.dev/protocol"

	"sluice.example/sluice/engine/project"
)

// BenchmarkEdit times a keystroke to its diagnostics, on the page nearest 50 KB of the folder DIR, beside a check of the whole folder.
// The rules are the link check and the pack PACK.
func BenchmarkEdit(b *testing.B) {
	dir := os.Getenv("DIR")
	if dir == "" {
		b.Skip("set DIR and PACK")
	}
	sets := []string{"extends=" + os.Getenv("PACK"), "rules.links=no-broken-links"}
	p, err := project.Open(b.Context(), dir, project.Options{Sets: sets})
	if err != nil {
		b.Fatal(err)
	}
	began := time.Now()
	results, err := p.Check(b.Context(), project.CheckOptions{})
	whole := time.Since(began)
	if err := errors.Join(err, p.Close()); err != nil {
		b.Fatal(err)
	}
	var name string
	var page []byte
	off := func(data []byte) int { return max(len(data)-50_000, 50_000-len(data)) }
	for i, r := range results {
		if i > 0 && r.Path == results[i-1].Path {
			continue
		} else if data, _ := os.ReadFile(filepath.Join(dir, r.Path)); off(data) < off(page) {
			name, page = r.Path, data
		}
	}
	e := newEditor(b, dir, "utf-16", sets...)
	e.open(name, string(page))
	<-e.published
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The second empties the pools.
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	at, first := protocol.Position{Line: 40}, heap()
	for b.Loop() {
		e.change(name, protocol.Range{Start: at, End: protocol.Position{Line: at.Line, Character: min(uint32(e.version), 1)}},
			string('a'+e.version%26))
		<-e.published
	}
	b.ReportMetric(float64(whole.Nanoseconds()), "ns/whole-check")
	b.ReportMetric(first, "MB-at-first")
	b.ReportMetric(heap(), "MB-at-last")
}
