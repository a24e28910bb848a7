package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"
)

// TemporaryPrefix starts the name of a file that is being written.
const TemporaryPrefix = ".sluice-tmp-"

// abandonedAfter is the age at which a temporary file is taken to belong to a killed process.
const abandonedAfter = time.Minute

// WriteFile replaces a file whole or not at all.
// It makes the file's folders, and keeps the permissions of an existing file, and its owner if it may.
func (w *Workspace) WriteFile(name string, data []byte) error {
	return w.WriteFileMode(name, data, 0o666)
}

// WriteFileMode is like [Workspace.WriteFile], and gives a new file the permissions perm, less the umask.
func (w *Workspace) WriteFileMode(name string, data []byte, perm fs.FileMode) error {
	err := w.replace(onDisk(name), data, perm)
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w; check the folder's permissions and free space", name, err)
}

func (w *Workspace) replace(name string, data []byte, perm fs.FileMode) error {
	dir := path.Dir(name)
	if err := w.root.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	w.sweep(dir)
	old, statErr := w.root.Stat(name)
	if statErr == nil {
		perm = old.Mode().Perm()
	}
	temporary := path.Join(dir, TemporaryPrefix+rand.Text()[:12])
	file, err := w.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if statErr == nil {
		keepOwner(file, old)
		_ = file.Chmod(perm) // This undoes the umask. Some file systems have no permissions.
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Sync(), file.Close())
	if err == nil {
		err = w.root.Rename(temporary, name)
	}
	if err != nil {
		_ = w.root.Remove(temporary)
	}
	return err
}

// sweep removes the temporary files that killed processes have left in a folder. It lists each folder once.
func (w *Workspace) sweep(dir string) {
	_, done := w.swept.LoadOrStore(dir, true)
	if done {
		return
	}
	entries, _ := fs.ReadDir(w.FS(), dir) // A folder that cannot be listed may still be written to.
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), TemporaryPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = w.root.Remove(path.Join(dir, entry.Name()))
		}
	}
}
