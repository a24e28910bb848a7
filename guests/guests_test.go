package guests

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"sluice.example/sluice/rules/api"
)

func TestTheEmbeddedSDKIsWhole(t *testing.T) {
	own, _ := Source.ReadFile("LICENSE")
	if licence, _ := os.ReadFile("../LICENSE"); !bytes.Equal(own, licence) {
		t.Error("guests/LICENSE is not the project's")
	}
	sdk, _ := fs.Sub(Source, "sdk")
	for dir, files := range map[string]fs.FS{"sdk": sdk, "../rules/api": api.Source} {
		got, _ := fs.Glob(files, "*.go")
		want, _ := fs.Glob(os.DirFS(dir), "*.go")
		want = slices.DeleteFunc(want, func(name string) bool { return name == "source.go" || strings.HasSuffix(name, "_test.go") })
		if !slices.Equal(got, want) {
			t.Errorf("%s has %v, and %v are embedded", dir, want, got)
		}
	}
}

func TestEachFactIsInTheSDKsAndTheDocs(t *testing.T) {
	for file, forms := range map[string][]string{
		"rust/src/document.rs":       {" %s: "},
		"assemblyscript/document.ts": {"\n  _%s: ", "get %s(", "set %s(", "%s: json."},
		"../docs/facts.md":           {"`%s`"},
	} {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range api.FactNames() {
			if name == "path" { // Every document has its path, so it needs no accessors.
				continue
			}
			for _, form := range forms {
				if want := fmt.Sprintf(form, name); !bytes.Contains(text, []byte(want)) {
					t.Errorf("%s lacks the fact %s: it does not contain %q", file, name, want)
				}
			}
		}
	}
}
