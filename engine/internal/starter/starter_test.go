package starter

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/rules"
)

func folderWith(t *testing.T, names ...string) string {
	files, dir := fstest.MapFS{}, t.TempDir()
	for _, name := range names {
		files[name] = &fstest.MapFile{Data: []byte("Mine.\n")}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestEachKindLoadsAndOverwritesNothing(t *testing.T) {
	for _, kind := range Kinds() {
		dir := folderWith(t, "notes.md")
		if lines, err := Write(dir, kind); err != nil || !slices.Contains(lines, "Wrote "+config.FileName) {
			t.Fatalf("%s: got %q, %v", kind, lines, err)
		}
		if _, err := config.Load(config.Sources{Dir: dir}); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
		if _, err := Write(dir, kind); err == nil {
			t.Errorf("%s was written over a project", kind)
		}
		if notes, _ := os.ReadFile(filepath.Join(dir, "notes.md")); string(notes) != "Mine.\n" {
			t.Errorf("%s replaced the notes with %q", kind, notes)
		}
	}
}

func TestAnAstroSiteGetsItsLinks(t *testing.T) {
	for _, c := range []struct {
		files []string
		want  rules.Links
	}{
		{[]string{"a.md"}, rules.Links{}},
		{[]string{"astro.config.mjs"}, rules.Links{Root: "."}},
		{
			[]string{"site/astro.config.ts", "site/src/pages/a.md", "site/src/content/blog/b.md", "site/src/content/c.ts", "site/public/d"},
			rules.Links{Root: "site/src/pages", Routes: map[string]string{"/blog/": "site/src/content/blog/"}, Assets: []string{"site/public"}},
		},
	} {
		dir := folderWith(t, c.files...)
		if _, err := Write(dir, "rules"); err != nil {
			t.Fatal(err)
		}
		if settings, err := config.Load(config.Sources{Dir: dir}); err != nil || !reflect.DeepEqual(settings.Links, c.want) {
			t.Errorf("%v: got %+v, %v", c.files, settings, err)
		}
	}
}
