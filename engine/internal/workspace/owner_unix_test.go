//go:build unix

package workspace_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAWriteKeepsTheOwner(t *testing.T) {
	w, dir := open(t)
	file := filepath.Join(dir, "a.md")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if os.Chown(file, 1234, 1235) != nil {
		t.Skip("only root may give a file away")
	}
	if err := w.WriteFile("a.md", []byte("new")); err != nil {
		t.Fatal(err)
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(file, &stat); err != nil || stat.Uid != 1234 || stat.Gid != 1235 {
		t.Errorf("owner %d, group %d: %v", stat.Uid, stat.Gid, err)
	}
}
