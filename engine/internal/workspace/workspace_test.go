package workspace_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"sluice.example/sluice/engine/internal/workspace"
)

func open(t *testing.T) (*workspace.Workspace, string) {
	dir := t.TempDir()
	w, err := workspace.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	return w, dir
}

func TestWritersAtOnceLeaveOnlyWholeFiles(t *testing.T) {
	w, dir := open(t)
	var writers sync.WaitGroup
	for letter := range byte(4) {
		writers.Go(func() {
			for range 100 {
				err := w.WriteFile("a.md", bytes.Repeat([]byte{'a' + letter}, 4096))
				data, readErr := w.ReadFile("a.md")
				if err != nil || readErr != nil || len(data) != 4096 || bytes.Count(data, data[:1]) != 4096 {
					t.Errorf("read %d bytes: %v, %v", len(data), err, readErr)
					return
				}
			}
		})
	}
	writers.Wait()
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left %v", entries)
	}
}

func TestAWriteKeepsPermissionsAndSweepsOldTemporaries(t *testing.T) {
	w, dir := open(t)
	old, recent, file := filepath.Join(dir, workspace.TemporaryPrefix+"old"), filepath.Join(dir,
		workspace.TemporaryPrefix+"new"), filepath.Join(dir, "a.md")
	then := time.Now().Add(-time.Hour)
	err := errors.Join(os.WriteFile(old, nil, 0o666), os.Chtimes(old, then, then), os.WriteFile(recent, nil, 0o666),
		os.WriteFile(file, nil, 0o600), w.WriteFile("a.md", []byte("new")))
	if err != nil {
		t.Fatal(err)
	}
	if names, _ := filepath.Glob(filepath.Join(dir, workspace.TemporaryPrefix+"*")); !slices.Equal(names, []string{recent}) {
		t.Errorf("left %v", names)
	}
	if info, _ := os.Stat(file); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestPathsThatAreRefusedOrPrivate(t *testing.T) {
	w, dir := open(t)
	if err := errors.Join(w.WriteFile("secrets/a.md", nil), os.Symlink("secrets", filepath.Join(dir, "door")),
		os.Symlink("secrets/a.md", filepath.Join(dir, "alias.md"))); err != nil {
		t.Skip(err)
	}
	for _, given := range []string{"../a", "a/../b", "/etc/passwd", `C:\a`, "a\x00b", "door/a.md", "alias.md"} {
		if name, err := w.Resolve(given); err == nil {
			t.Errorf("%q was resolved to %q", given, name)
		}
	}
	policy := workspace.Policy{Protected: []string{"skills"}}
	for name, want := range map[string]bool{"a/.ENV": true, ".env.": true, "x/secrets/b.md": true, ".git/config": true,
		"door/a.md": true, "alias.md": true, "secrets.md": false, "env": false} {
		if w.IsPrivate(policy, name) != want {
			t.Errorf("%s: want private to be %t", name, want)
		}
	}
	for name, want := range map[string]bool{"Skills/a/SKILL.md": true, "a/Sluice.toml": true, ".sluice/x": true, "skills.md": false} {
		if policy.IsProtected(name) != want {
			t.Errorf("%s: want protected to be %t", name, want)
		}
	}
}
