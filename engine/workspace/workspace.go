// Package workspace confines a run's reads and writes to one folder.
package workspace

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
)

// TemporaryPrefix starts the name of a file that is being written.
const TemporaryPrefix = ".sluice-tmp-"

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

// Root is the folder itself.
func (w *Workspace) Root() *os.Root { return w.root }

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
	// One name for each file, so that the next write clears what a killed one left.
	temporary := path.Join(path.Dir(name), fmt.Sprintf("%s%08x", TemporaryPrefix, crc32.ChecksumIEEE([]byte(name))))
	_ = w.root.Remove(temporary)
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
