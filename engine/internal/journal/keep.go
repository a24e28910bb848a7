package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
)

const keptDir = workspace.StateDir + "/kept"

// Keep stores bytes for ever, where only the user can read them, and returns their digest.
func (j *Journal) Keep(data []byte) (string, error) { return j.keep(data, 0o600) }

func (j *Journal) keep(data []byte, perm fs.FileMode) (string, error) {
	digest := rules.Digest(data)
	if _, err := j.Kept(digest); err == nil {
		return digest, nil
	}
	if err := j.workspace.Root().MkdirAll(keptDir, 0o700); err != nil {
		return digest, err
	}
	if err := j.workspace.WriteFileMode(path.Join(keptDir, digest), data, perm); err != nil {
		return digest, err
	}
	_, err := j.Kept(digest)
	return digest, err
}

// Kept returns the bytes that were kept under a digest. It fails if they have been removed or changed.
func (j *Journal) Kept(digest string) ([]byte, error) { return kept(j.workspace, digest) }

func kept(w *workspace.Workspace, digest string) ([]byte, error) {
	data, err := w.ReadFile(path.Join(keptDir, digest))
	if err != nil || rules.Digest(data) != digest {
		return nil, fmt.Errorf("the copy %s/%.64s is gone or damaged", keptDir, digest)
	}
	return data, nil
}

// WriteFile replaces a file on behalf of a stage. It first keeps the old bytes, with their permissions, and records the write.
// Call is the key of the tool call that asks for it, if any.
func (j *Journal) WriteFile(stage, call, name string, data []byte) error {
	write := &Write{Path: name, Call: call, After: rules.Digest(data)}
	old, err := j.workspace.ReadFile(name)
	if err == nil {
		write.Before, err = j.keep(old, j.permissions(name))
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
	if stage == "" { // A restored file that had been deleted gets its old permissions back.
		return j.workspace.WriteFileMode(name, data, j.permissions(path.Join(keptDir, write.After)))
	}
	return j.workspace.WriteFile(name, data)
}

// permissions returns a file's permissions, or the default ones if it is not there.
func (j *Journal) permissions(name string) fs.FileMode {
	info, err := j.workspace.Root().Stat(name)
	if err != nil {
		return 0o666
	}
	return info.Mode().Perm()
}

// A Version is an earlier content of a file. [Journal.Kept] returns its bytes.
type Version struct {
	Path, SHA256 string
	Replaced     time.Time
	// Drafted says that a model wrote it.
	Drafted bool
}

// Versions lists the contents that have been replaced, oldest first. It also reads the journals that have been set aside.
func (j *Journal) Versions() (versions []Version) {
	drafts := map[string]bool{}
	for _, w := range append(readAside(j.workspace), j.Writes...) {
		if w.Before != "" && w.Before != w.After {
			versions = append(versions, Version{w.Path, w.Before, w.Time, drafts[w.Before]})
			drafts[w.After] = drafts[w.After] || w.Stage != ""
		} else if w.Before == "" {
			drafts[w.After] = true
		}
	}
	return versions
}
