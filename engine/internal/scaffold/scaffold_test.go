package scaffold

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestANewProjectIsWholeAndOverwritesNothing(t *testing.T) {
	for lang, file := range map[string]string{
		"go": "sdk/guests/sdk/sdk.go", "Rust": "sdk/src/lib.rs", "assemblyscript": "sdk/index.ts", "JavaScript": "sluice.d.ts",
	} {
		dir := filepath.Join(t.TempDir(), "house")
		guide, err := New(lang, dir, "house")
		if err != nil {
			t.Fatal(err)
		}
		checker, _, _ := strings.Cut(strings.TrimPrefix(guide, "The checker is in "), ". Next")
		for _, name := range []string{file, checker} {
			if data, err := fs.ReadFile(os.DirFS(dir), name); err != nil || strings.Contains(string(data), "MODULE_NAME") {
				t.Errorf("%s: %s is missing or unnamed: %v", lang, name, err)
			}
		}
		if _, err := New(lang, dir, "house"); err == nil {
			t.Errorf("%s was written over a project", lang)
		}
	}
}

func TestBadNamesAreRefused(t *testing.T) {
	for _, c := range [][2]string{{"rsut", "house"}, {"go", "std"}, {"go", "House"}, {"go", "9lives"}, {"go", "a b c"}} {
		dir := filepath.Join(t.TempDir(), c[1])
		_, err := New(c[0], dir, c[1])
		if _, missing := os.Stat(dir); err == nil || missing == nil {
			t.Errorf("%q was accepted", c)
		}
	}
	if err := Build(t.Context(), t.TempDir(), "a.wasm", io.Discard); !errors.Is(err, ErrNoProject) {
		t.Errorf("an empty folder gave %v", err)
	}
}

func TestEachFactHasAScriptType(t *testing.T) {
	if text := string(declarations()); strings.Contains(text, ": ;") || !strings.Contains(text, "    headings: Heading[];") {
		t.Error(text)
	}
}

func TestAnUndeclaredFactIsFound(t *testing.T) {
	const source = `package main
import "sluice.example/sluice/guests/sdk"
var c = sdk.Checker{FACTS Check: func(p *sdk.Pass) ([]sdk.Finding, error) { _ = p.Documents[0].Path; return helper(p.Documents[0]) }}
func helper(d *sdk.Document) ([]sdk.Finding, error) { _ = d.Headings[0].Text; return nil, nil }
func unused(d *sdk.Document) { _ = d.Links }
`
	for facts, want := range map[string]string{
		`Facts: []string{"headings"},`: "",
		``:                             "",
		`Facts: computed(),`:           "",
		`Facts: []string{"text"},`:     `main.go:4: this reads the fact "headings", which would be empty; add it to the Facts at main.go:3`,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(strings.Replace(source, "FACTS", facts, 1)), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := checkFacts(dir); (err == nil) != (want == "") || err != nil && err.Error() != want {
			t.Errorf("with %s: got %v", facts, err)
		}
	}
}
