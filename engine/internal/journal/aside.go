package journal

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"time"

	onepass "github.com/go-json-experiment/json"

	"sluice.example/sluice/engine/internal/workspace"
)

const asideDir = workspace.StateDir + "/runs"

// setAside moves the existing journals into a folder named for the time, so that a fresh run starts without them.
func (j *Journal) setAside() error {
	root, names := j.workspace.Root(), []string{path.Join(j.Shard.Dir(), fileName)}
	if j.Shard.Count == 0 {
		shards, _ := fs.Glob(root.FS(), path.Join(shardsDir, "*", fileName)) // The pattern is valid.
		names = append(names, shards...)
	}
	stamp := time.Now().UTC().Format("20060102-150405.000000")
	for i, name := range names {
		if _, err := root.Stat(name); err != nil {
			continue
		}
		dir := path.Join(asideDir, stamp)
		if folder := path.Dir(name); folder != workspace.StateDir {
			dir += "-" + path.Base(folder)
		}
		if err := root.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		for _, other := range j.Alongside {
			if data, err := j.workspace.ReadFile(other); err == nil && i == 0 {
				if err := j.workspace.WriteFileMode(path.Join(dir, path.Base(other)), data, j.permissions(other)); err != nil {
					return err
				}
			}
		}
		if err := root.Rename(name, path.Join(dir, fileName)); err != nil {
			return err
		}
	}
	return nil
}

// readAside returns the writes of the journals that have been set aside, oldest first.
// It passes over a line that it cannot read, since a journal may have been set aside for its damage.
func readAside(w *workspace.Workspace) (writes []Written) {
	names, _ := fs.Glob(w.FS(), path.Join(asideDir, "*", fileName)) // The pattern is valid.
	for _, name := range names {
		data, _ := w.ReadFile(name)
		for text := range bytes.Lines(data) {
			var e Event
			if bytes.Contains(text, []byte(`"write":`)) && onepass.Unmarshal(text, &e, asWritten) == nil && e.Write != nil {
				writes = append(writes, Written{*e.Write, e.Stage, e.Time})
			}
		}
	}
	return writes
}

// WritesTo lists the writes to a file, oldest first. It also reads the journals that have been set aside.
func (j *Journal) WritesTo(name string) []Written {
	j.indexing.Do(func() {
		for _, w := range readAside(j.workspace) {
			put(&j.aside, w.Path, append(j.aside[w.Path], w))
		}
	})
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Concat(j.aside[name], j.writesTo[name])
}
