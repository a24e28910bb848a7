package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"sluice.example/sluice/engine/workspace"
	"sluice.example/sluice/rules"
)

const (
	keptDir  = workspace.StateDir + "/kept"
	asideDir = workspace.StateDir + "/runs"
)

// Keep stores bytes for ever, and returns their digest.
func (j *Journal) Keep(data []byte) (string, error) {
	digest := rules.Digest(data)
	var err error
	for range 5 { // another item or shard may be keeping the same bytes
		if _, lost := j.Kept(digest); lost == nil {
			return digest, nil
		}
		err = j.workspace.WriteFile(path.Join(keptDir, digest), data)
	}
	return digest, cmp.Or(err, errors.New("the copy does not read back as it was written"))
}

// Kept returns the bytes of a digest.
func (j *Journal) Kept(digest string) ([]byte, error) { return kept(j.workspace, digest) }

func kept(w *workspace.Workspace, digest string) ([]byte, error) {
	data, err := fs.ReadFile(w.FS(), path.Join(keptDir, digest))
	if err != nil || rules.Digest(data) != digest {
		return nil, fmt.Errorf("the copy %s/%.64s is gone or damaged", keptDir, digest)
	}
	return data, nil
}

// WriteFile replaces a file for a stage, once the old bytes are kept and the journal says so.
func (j *Journal) WriteFile(stage, call, name string, data []byte) error {
	write := &Write{Path: name, Call: call, After: rules.Digest(data)}
	old, err := fs.ReadFile(j.workspace.FS(), name)
	if err == nil {
		write.Before, err = j.Keep(old)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot keep a copy of %s, so it is left as it is: %w", name, err)
	}
	if err := j.Err(); err != nil {
		return err
	}
	if err := j.Append(Event{Stage: stage, Write: write}); err != nil {
		return err
	}
	return j.workspace.WriteFile(name, data)
}

func (j *Journal) setAside() error {
	root, names := j.workspace.Root(), []string{path.Join(j.Shard.Dir(), fileName)}
	if j.Shard.Count == 0 {
		shards, _ := fs.Glob(root.FS(), path.Join(shardsDir, "*", fileName)) // the pattern is valid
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
			if data, err := root.ReadFile(other); err == nil && i == 0 {
				if err := root.WriteFile(path.Join(dir, path.Base(other)), data, 0o666); err != nil {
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

// A Version is a file's kept content.
type Version struct {
	Path, SHA256 string
	Replaced     time.Time
	// Drafted says that a model wrote it.
	Drafted bool
}

// Versions lists what has been replaced, oldest first, in journals set aside too.
func (j *Journal) Versions() (versions []Version) {
	var writes []Written
	older, _ := fs.Glob(j.workspace.FS(), path.Join(asideDir, "*", fileName))
	for _, name := range older {
		state := NewState()
		_, _ = replayFile(j.workspace.FS(), name, false, state.apply) // it may have been set aside for its damage
		writes = append(writes, state.Writes...)
	}
	drafts := map[string]bool{}
	for _, w := range append(writes, j.Writes...) {
		if w.Before != "" && w.Before != w.After {
			versions = append(versions, Version{w.Path, w.Before, w.Time, drafts[w.Before]})
			drafts[w.After] = drafts[w.After] || w.Stage != ""
		} else if w.Before == "" {
			drafts[w.After] = true
		}
	}
	return versions
}
