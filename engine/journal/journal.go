package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"sluice.example/sluice/engine/workspace"
)

const (
	version  = 1
	fileName = workspace.StateDir + "/journal.jsonl"
	lockName = workspace.StateDir + "/lock"
)

// The first line of a journal.
type header struct {
	Version int `json:"sluice_journal"`
}

// A Journal is a workspace's journal, held by one process. It is not safe for concurrent use.
type Journal struct {
	*State
	workspace *workspace.Workspace
	lock      *flock.Flock
	file      *os.File
	size      int64 // of the whole lines
	err       error
}

// ErrHeld means that another process has the journal open.
var ErrHeld = errors.New("another run holds this workspace; wait for it to end, or stop it")

// Open takes the workspace's lock, which the system frees if the process dies,
// and reads the journal. Fresh sets the old one aside first, with a copy of each of these files.
func Open(w *workspace.Workspace, fresh bool, alongside ...string) (*Journal, error) {
	j := &Journal{workspace: w, lock: flock.New(filepath.Join(w.Root().Name(), lockName))}
	if err := j.open(fresh, alongside); err != nil {
		j.Close()
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, unwritable(cause)
		}
		return nil, err
	}
	return j, nil
}

func (j *Journal) open(fresh bool, alongside []string) (err error) {
	root := j.workspace.Root()
	for _, name := range []string{lockName, fileName} { // a cloned project could have put links here
		if _, err := j.workspace.Resolve(name); err != nil {
			return err
		}
	}
	if err := root.MkdirAll(workspace.StateDir, 0o777); err != nil {
		return err
	}
	if held, err := j.lock.TryLock(); err != nil {
		return err
	} else if !held {
		return ErrHeld
	}
	if _, err := root.Stat(workspace.StateDir + "/.gitignore"); err != nil {
		if err := j.workspace.WriteFile(workspace.StateDir+"/.gitignore", []byte("*\n")); err != nil {
			return err
		}
	}
	if fresh {
		if err := setAside(root, alongside); err != nil {
			return err
		}
	}
	if j.file, err = root.OpenFile(fileName, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return err
	}
	if j.State, j.size, err = fold(j.file); err != nil {
		return err
	}
	if err := j.file.Truncate(j.size); err != nil || j.size > 0 {
		return err
	}
	return j.write(header{version})
}

// Close frees the workspace.
func (j *Journal) Close() {
	if j.file != nil {
		_ = j.file.Close() // each event has been synced
	}
	_ = j.lock.Unlock()
}

// Append writes an event, syncs it, and applies it. After one failure nothing
// more is written; events are still applied, so that the run can be reported.
func (j *Journal) Append(e Event) error {
	e.Time = time.Now().UTC()
	if j.err == nil {
		j.err = j.write(e)
	}
	j.apply(e)
	return j.err
}

// Err returns the failure that has stopped the journal from being written.
func (j *Journal) Err() error { return j.err }

func (j *Journal) write(value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	if err == nil {
		_, err = j.file.WriteAt(line.Bytes(), j.size)
	}
	if err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		_ = j.file.Truncate(j.size)
		return unwritable(err)
	}
	j.size += int64(line.Len())
	return nil
}

func unwritable(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write the journal in %s: %w; check the folder's permissions and free space, and run again; earlier results are kept", workspace.StateDir, err)
}

// Read folds a workspace's journal without taking its lock. With no journal, the state is empty.
func Read(w *workspace.Workspace) (*State, error) { return read(w.FS(), fileName) }

func read(fsys fs.FS, name string) (*State, error) {
	file, err := fsys.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return NewState(), nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	state, _, err := fold(file)
	return state, err
}
