//go:build linux

package main

import (
	"os"
	"testing"
	"testing/fstest"
)

func TestASurveyCountsOnlyMarkdownAndSamplesThePageNearest25KB(t *testing.T) {
	dir, files := t.TempDir(), fstest.MapFS{}
	for name, size := range map[string]int{"a.md": 1000, "b/c.mdx": 27_000, "d.md": 22_000, "e.txt": 25_000} {
		files[name] = &fstest.MapFile{Data: make([]byte, size)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	if got, want := survey(dir), (corpus{dir: dir, sample: "b/c.mdx", files: 3, bytes: 50_000, sampleSize: 27_000}); got != want {
		t.Errorf("got %+v", got)
	}
}
