package worker

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// A shell that wazero has compiled itself traps on every call, so it must never be used.
func TestCodeForAnotherMachineIsNotUsed(t *testing.T) {
	const doesNothing = wasmHeader + "\x01\x04\x01\x60\x00\x00" + "\x03\x02\x01\x00" + "\x07\x0a\x01\x06_start\x00\x00" +
		"\x0a\x04\x01\x02\x00\x0b"
	s := &server{Config: Config{Memory: 1 << 20, TableEntries: 1, CacheDir: t.TempDir()}}
	if _, err := s.load(t.Context(), "a", []byte(doesNothing), false); err != nil {
		t.Fatal(err)
	}
	g, err := s.load(t.Context(), "a", nil, false)
	if err == nil {
		_, err = s.call(t.Context(), &guest{program: g}, nil)
	}
	if err != nil {
		t.Fatalf("from the cache: %v", err)
	}
	dir := filepath.Join(s.CacheDir, "a-1-2")
	code := filepath.Join(dir, codeFiles(dir)[0])
	err = errors.Join(os.Rename(code, code+"-other"), os.WriteFile(filepath.Join(dir, sumFile), []byte(checksum(dir)), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.load(t.Context(), "a", nil, false); !errors.Is(err, errUncached) {
		t.Errorf("got %v, want it to ask for the module", err)
	}
}
