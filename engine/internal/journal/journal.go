package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"sluice.example/sluice/engine/internal/workspace"
)

const (
	version  = 1
	fileName = "journal.jsonl"
	lockName = "lock"
)

// A header is the first line of a journal.
type header struct {
	Version int `json:"sluice_journal"`
}

// A Journal is a workspace's journal, or a shard's, held by one process. It is safe for concurrent use.
type Journal struct {
	*State
	Options
	workspace *workspace.Workspace
	locks     []*flock.Flock

	writing sync.Mutex
	file    *os.File
	size    int64 // Size counts the bytes of the whole lines.
	err     error

	// aside holds the writes of earlier journals, by path. They are read when first needed.
	aside    map[string][]Written
	indexing sync.Once
}

// Options say which journal to open.
type Options struct {
	Shard Shard
	// Fresh sets the old journal aside first, with a copy of each file in Alongside. With no shard, every shard's journal is set aside too.
	Fresh     bool
	Alongside []string
}

// ErrHeld means that another process has the journal open.
var ErrHeld = errors.New("another run holds this workspace; wait for it to end, or stop it")

// Open takes the journal's lock, which the system frees if the process dies, and reads
// every journal of the workspace. Shards run beside each other, but not beside a whole run.
func Open(w *workspace.Workspace, options Options) (*Journal, error) {
	j := &Journal{State: NewState(), workspace: w, Options: options}
	if err := j.open(); err != nil {
		j.Close()
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, unwritable(cause)
		}
		return nil, err
	}
	return j, nil
}

func (j *Journal) open() (err error) {
	root, dir := j.workspace.Root(), j.Shard.Dir()
	name, ignore := path.Join(dir, fileName), workspace.StateDir+"/.gitignore"
	for _, name := range []string{name, ignore, path.Join(dir, lockName), path.Join(workspace.StateDir, lockName)} {
		// A cloned project could have put links here.
		if _, err := j.workspace.Resolve(name); err != nil {
			return err
		}
	}
	if err := root.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := j.lock(dir, (*flock.Flock).TryLockContext); err != nil {
		return err
	}
	if dir != workspace.StateDir {
		if err := j.lock(workspace.StateDir, (*flock.Flock).TryRLockContext); err != nil {
			return err
		}
	}
	if info, err := root.Stat(ignore); err != nil || info.Size() == 0 {
		if err := j.workspace.WriteFile(ignore, []byte("*\n")); err != nil {
			return unwritable(errors.Unwrap(err))
		}
	}
	if j.Fresh {
		if err := j.setAside(); err != nil {
			return err
		}
	}
	j.file, err = root.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	sizes, err := merge(j.workspace.FS(), false, j.apply)
	if err != nil {
		return err
	}
	j.size = sizes[name]
	if err := j.file.Truncate(j.size); err != nil || j.size > 0 {
		return err
	}
	return j.write(header{version})
}

// lock retries briefly, since a child process of a killed run holds the inherited lock until it has finished starting.
func (j *Journal) lock(dir string, try func(*flock.Flock, context.Context, time.Duration) (bool, error)) error {
	const patience, interval = 500 * time.Millisecond, 10 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := flock.New(filepath.Join(j.workspace.Root().Name(), dir, lockName))
	j.locks = append(j.locks, lock)
	if _, err := try(lock, ctx, interval); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return ErrHeld
}

// Close frees the journal.
func (j *Journal) Close() {
	if j.file != nil {
		_ = j.file.Close() // Each event has been synced.
	}
	for _, lock := range j.locks {
		_ = lock.Unlock()
	}
}

// Append writes an event, syncs it, and applies it. After one failure nothing
// more is written; events are still applied, so that the run can be reported.
func (j *Journal) Append(e Event) error {
	j.writing.Lock()
	defer j.writing.Unlock()
	e.Time = time.Now().UTC()
	if j.err == nil {
		j.err = j.write(e)
	}
	j.apply(e)
	return j.err
}

// Err returns the failure that has stopped the journal from being written.
func (j *Journal) Err() error {
	j.writing.Lock()
	defer j.writing.Unlock()
	return j.err
}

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
	return fmt.Errorf("cannot write the journal in %s: %w; check the folder's permissions and free space, and run again; "+
		"earlier results are kept", workspace.StateDir, err)
}

// Read replays a workspace's journals without taking a lock. With no journal, the state is empty.
func Read(w *workspace.Workspace) (*State, error) {
	state := NewState()
	_, err := merge(w.FS(), false, state.apply)
	return state, err
}
