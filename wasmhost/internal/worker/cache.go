package worker

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	sumFile   = "checksum"
	shellFile = "shell.wasm"
)

// A cacheEntry is the folder of one module's native code. It is used only if
// its checksum holds, and appears whole or not at all.
//
// Even with its own cache, wazero validates every function again on each load. For std that adds 85 ms,
// which doubles a check of one file. So the entry holds a shell of the module, with no function bodies,
// and under the shell's name the code that wazero compiled from the whole, validated module.
type cacheEntry struct {
	cacheDir, key string
	isInterpreter bool
}

func (e cacheEntry) dir() string { return filepath.Join(e.cacheDir, e.key) }

func codeFiles(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), "*/*")
	return names
}

// onlyIn returns the code files of one folder that another lacks. The shims' files are in both.
func onlyIn(dir, other string) []string {
	shared := codeFiles(other)
	return slices.DeleteFunc(codeFiles(dir), func(name string) bool { return slices.Contains(shared, name) })
}

func codeSize(dir string) (size int64) {
	for _, name := range codeFiles(dir) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			size += info.Size()
		}
	}
	return size
}

func (e cacheEntry) load(ctx context.Context, s *server) (*program, error) {
	if e.cacheDir == "" {
		return nil, errUncached
	}
	want, err := os.ReadFile(filepath.Join(e.dir(), sumFile))
	if err == nil && string(want) == checksum(e.dir()) {
		shell, _ := os.ReadFile(filepath.Join(e.dir(), shellFile))
		// Another wazero, or another processor, wants other code. It then compiles the shell itself, and saves that.
		before := codeSize(e.dir())
		if g, err := s.compile(ctx, shell, e.dir(), e.isInterpreter); err == nil && codeSize(e.dir()) == before {
			return g, nil
		}
	}
	_ = os.RemoveAll(e.dir())
	return nil, errUncached
}

// scratchDir returns a new folder to compile into, or "" if there can be none.
func (e cacheEntry) scratchDir() string {
	if e.cacheDir == "" || os.MkdirAll(e.cacheDir, 0o700) != nil {
		return ""
	}
	dir, _ := os.MkdirTemp(e.cacheDir, "new-")
	return dir
}

// commit makes the entry from a folder into which wasm has been compiled.
func (e cacheEntry) commit(ctx context.Context, s *server, compiled string, wasm []byte) error {
	dir, shell := e.scratchDir(), withoutBodies(wasm)
	if dir == "" {
		return errUncached
	}
	defer os.RemoveAll(dir)
	g, err := s.compile(ctx, shell, dir, e.isInterpreter)
	if err != nil {
		return err
	}
	code, name := onlyIn(compiled, dir), onlyIn(dir, compiled)
	if err := g.runtime.Close(ctx); err != nil || len(code) != 1 || len(name) != 1 {
		return errUncached
	}
	if err := errors.Join(
		os.Rename(filepath.Join(compiled, code[0]), filepath.Join(dir, name[0])),
		os.WriteFile(filepath.Join(dir, shellFile), shell, 0o600),
		os.WriteFile(filepath.Join(dir, sumFile), []byte(checksum(dir)), 0o600),
	); err != nil {
		return err
	}
	return os.Rename(dir, e.dir())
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
