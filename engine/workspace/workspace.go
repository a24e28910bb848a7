// Package workspace confines a run's reads and writes to one folder.
package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
)

// A Workspace is a folder that neither ".." nor a symbolic link leads out of.
type Workspace struct{ root *os.Root }

// Open opens a folder as a workspace.
func Open(dir string) (*Workspace, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Workspace{root}, nil
}

// Close releases the folder.
func (w *Workspace) Close() error { return w.root.Close() }

// FS reads the workspace.
func (w *Workspace) FS() fs.FS { return w.root.FS() }

// WriteFile replaces a file whole or not at all, making its folders and
// keeping its permissions.
func (w *Workspace) WriteFile(name string, data []byte) error {
	if err := w.replace(name, data); err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return fmt.Errorf("cannot write %s: %w; check the folder's permissions and free space", name, err)
	}
	return nil
}

func (w *Workspace) replace(name string, data []byte) error {
	if err := w.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	temporary := path.Join(path.Dir(name), ".sluice-"+rand.Text()[:12]+".tmp")
	file, err := w.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old, statErr := w.root.Stat(name); statErr == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = w.root.Rename(temporary, name)
	}
	if err != nil {
		_ = w.root.Remove(temporary)
	}
	return err
}
