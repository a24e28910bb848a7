package cli

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
)

func twoProjects(t *testing.T) string {
	dir := t.TempDir()
	files := fstest.MapFS{}
	for name := range strings.FieldsSeq("a/sluice.toml a/1.md a/deep/2.md b/sluice.toml b/3.md loose/4.md") {
		files[name] = new(fstest.MapFile)
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func appIn(dir string) *app { return &app{flagValues: flagValues{dir: dir}} }

func TestFilesAreGroupedByTheProjectAboveThem(t *testing.T) {
	dir, args := twoProjects(t), []string{"a/1.md", "b/3.md", "loose/4.md", "a/deep"}
	if got := appIn(dir).byProject(args); !reflect.DeepEqual(got, [][]string{{"a/1.md", "a/deep"}, {"b/3.md"}, {"loose/4.md"}}) {
		t.Errorf("outside any project: got %q", got)
	}
	if got := appIn(filepath.Join(dir, "a")).byProject([]string{"1.md", "../b/3.md"}); len(got) != 1 {
		t.Errorf("inside a project: got %q", got)
	}
}

func TestTheCommonFolderExistsAndHoldsEveryPath(t *testing.T) {
	dir := twoProjects(t)
	for _, c := range [][3]string{
		{"a/deep", "a/deep/2.md", "a/deep"}, {"a/deep", "a/1.md", "a"}, {"a", "b/3.md", "."}, {"a/no", "a/no/5.md", "a"},
	} {
		if got := commonFolder(filepath.Join(dir, c[0]), []string{filepath.Join(dir, c[1])}); got != filepath.Join(dir, c[2]) {
			t.Errorf("%q: got %s", c, got)
		}
	}
}
