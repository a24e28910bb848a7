package worker

import (
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const sumFile = "checksum"

// A cacheEntry is the folder of one module's native code. It is used only if
// its checksum holds, and appears whole or not at all.
type cacheEntry struct {
	dir   string // where wazero reads and writes; empty if there is no cache
	final string // where dir is to move, if it is new
}

func openCacheEntry(cacheDir, key string) cacheEntry {
	if cacheDir == "" {
		return cacheEntry{}
	}
	final := filepath.Join(cacheDir, key)
	if want, err := os.ReadFile(filepath.Join(final, sumFile)); err == nil && string(want) == checksum(final) {
		return cacheEntry{dir: final}
	}
	_ = os.RemoveAll(final)
	_ = os.MkdirAll(cacheDir, 0o700)
	dir, err := os.MkdirTemp(cacheDir, "new-")
	if err != nil {
		return cacheEntry{}
	}
	return cacheEntry{dir, final}
}

// commit may lose to another worker, or to a full disk; either way the module is loaded.
func (e cacheEntry) commit() {
	if e.final != "" && os.WriteFile(filepath.Join(e.dir, sumFile), []byte(checksum(e.dir)), 0o600) == nil {
		_ = os.Rename(e.dir, e.final)
	}
}

func (e cacheEntry) discard() {
	if e.final != "" {
		_ = os.RemoveAll(e.dir)
	}
}

// checksum guards against damage, not against the user, who owns the cache.
func checksum(dir string) string {
	sum, files := crc32.NewIEEE(), os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == sumFile {
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(sum, file)
		return err
	})
	return fmt.Sprintf("%08x %v\n", sum.Sum32(), err == nil)
}
