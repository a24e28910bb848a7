// Package workspace confines a run's reads and writes to one folder, and says which of its files a model may not touch.
//
// No path leads out of the folder, whether by ".." or by a symbolic link. A file is replaced whole or not at all, so a
// reader sees either the old bytes or the new, even if the writer is killed. A Workspace is safe for concurrent use.
package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// A Workspace is a folder that neither ".." nor a symbolic link leads out of.
type Workspace struct {
	root *os.Root
	// real is the folder's absolute path, with no symbolic link in it.
	real string
	// swept holds the folders that have been cleared of old temporary files.
	swept sync.Map
}

// Open opens a folder as a workspace.
func Open(dir string) (*Workspace, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(dir)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return &Workspace{root: root, real: absolute}, nil
}

// Close releases the folder.
func (w *Workspace) Close() error { return w.root.Close() }

// Root returns the folder itself. Use [Workspace.WriteFile] to replace a file in it.
func (w *Workspace) Root() *os.Root { return w.root }

// FS returns the workspace's files, private ones included.
func (w *Workspace) FS() fs.FS { return w.root.FS() }

// ReadFile returns a file's bytes, so that they can be kept or compared. It applies no policy.
// It refuses a named pipe or a device, on which a read could wait for ever.
func (w *Workspace) ReadFile(name string) ([]byte, error) {
	name = onDisk(name)
	if info, err := w.root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return w.root.ReadFile(name)
}

// Without returns the workspace's files less the hidden ones, which no listing then shows.
func (w *Workspace) Without(hidden func(name string) bool) fs.FS { return filtered{w.FS(), hidden} }

type filtered struct {
	fs.FS
	hidden func(string) bool
}

func (f filtered) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.FS, dir)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return f.hidden(path.Join(dir, entry.Name())) }), err
}

func (f filtered) Stat(name string) (fs.FileInfo, error) {
	if f.hidden(name) {
		return nil, fs.ErrNotExist
	}
	return fs.Stat(f.FS, name)
}
