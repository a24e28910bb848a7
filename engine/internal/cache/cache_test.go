package cache

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// save keeps one value, and returns the files that the folder then has.
func save(dir, owner, version string) []string {
	c := Open(dir, owner, version)
	c.Put("key", []byte("value"))
	c.Save()
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	return files
}

func TestAValueIsKeptForItsOwnerAndVersion(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	save(dir, "a", "1")
	save(dir, "b", "1")
	save(dir, "a", "2")
	for at, want := range map[[2]string]string{{"a", "1"}: "", {"a", "2"}: "value", {"b", "1"}: "value", {"c", "1"}: ""} {
		if got := Open(dir, at[0], at[1]).Get("key"); string(got) != want {
			t.Errorf("%v: got %q, want %q", at, got, want)
		}
	}
}

func TestADamagedFileHasNoValues(t *testing.T) {
	dir := t.TempDir()
	file := save(dir, "a", "1")[0]
	sound, _ := os.ReadFile(file)
	for i := range sound {
		flipped := []byte(string(sound))
		flipped[i] ^= 1
		for _, data := range [][]byte{sound[:i], flipped} {
			if err := os.WriteFile(file, data, 0o600); err != nil {
				t.Fatal(err)
			}
			if got := Open(dir, "a", "1").Get("key"); got != nil {
				t.Errorf("%q gives %q", data, got)
			}
		}
	}
}

func TestOldFilesGo(t *testing.T) {
	dir, then := t.TempDir(), time.Now().AddDate(0, -2, 0)
	if err := os.Chtimes(save(dir, "a", "1")[0], then, then); err != nil {
		t.Fatal(err)
	}
	if files := save(dir, "b", "1"); len(files) != 1 || Open(dir, "b", "1").Get("key") == nil {
		t.Errorf("the folder has %q", files)
	}
}

func TestAFullShardKeepsWhatWasUsed(t *testing.T) {
	dir := t.TempDir()
	save(dir, "a", "1")
	c := Open(dir, "a", "1")
	s := c.lock("key")
	s.values["unused"], s.changed = make([]byte, largestShard), true
	s.Unlock()
	c.Save()
	if values := Open(dir, "a", "1").lock("key").values; len(values) != 1 || values["key"] == nil {
		t.Errorf("the shard has %d values", len(values))
	}
}
