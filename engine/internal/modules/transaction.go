package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/rules"
)

// A transaction gathers changes to the lock file and the configuration, and makes none until all have been checked.
type transaction struct {
	*Manager
	// keys is nil unless one of them must have signed all that is pinned.
	keys []string
	// archive, if it is not nil, has the pins of all that may be pinned, and nothing is fetched.
	archive store.Lock
	// isUpdate leaves unmentioned what has not changed. isDryRun writes nothing.
	isUpdate, isDryRun bool

	before, after store.Lock
	// pinned has the bytes of each entry that has been pinned anew, by its name in the lock.
	pinned map[string][]byte
	// inherited has, by a source, the key of the pack that names it.
	inherited map[string]string
	// edited is the new configuration file, or nil.
	edited []byte
	lines  []string
}

// transact runs change and commits it. No other command changes the project's pins meanwhile.
func (t *transaction) transact(ctx context.Context, change func() error) error {
	dir, _ := filepath.EvalSymlinks(t.Settings.Dir)
	locks := filepath.Join(cmp.Or(t.cacheDir, os.TempDir()), "locks")
	mutex := flock.New(filepath.Join(locks, rules.Digest([]byte(dir))))
	defer mutex.Close()
	err := os.MkdirAll(locks, 0o700)
	if err == nil {
		_, err = mutex.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return failure.Incomplete(fmt.Errorf("cannot lock the project's pins: %w", err))
	}
	if err := t.reload(t.sources); err != nil { // Another command may have edited it while this one waited.
		return err
	}
	if t.before, err = readLock(t.Settings.Dir); err != nil {
		return err
	}
	t.after, t.pinned, t.inherited = maps.Clone(t.before), map[string][]byte{}, map[string]string{}
	if err := change(); err != nil {
		return err
	}
	if !t.isDryRun {
		if err := t.commit(); err != nil {
			return failure.Incomplete(err)
		}
	}
	for _, line := range t.lines {
		t.Say(line)
	}
	return nil
}

// commit writes the cache, the lock and then the configuration, so that a stop in between breaks nothing that worked.
func (t *transaction) commit() error {
	if len(t.pinned) > 0 || t.edited != nil {
		t.prune()
	}
	var err error
	for _, data := range t.pinned {
		err = cmp.Or(err, t.store.Put(data))
	}
	if err == nil && !maps.Equal(t.after, t.before) {
		err = store.WriteFile(t.LockFile(), t.after.Encode())
	}
	if err == nil && t.edited != nil {
		err = store.WriteFile(t.configFile(), t.edited)
	}
	return err
}

// prune drops the pins that nothing names. It drops none if a pack could not be read, since that may name them.
func (t *transaction) prune() {
	if !slices.ContainsFunc(t.Settings.Packs, func(pack config.Pack) bool { return pack.Err != nil }) {
		maps.DeleteFunc(t.after, func(name string, _ store.Pin) bool {
			return t.pinned[name] == nil && t.Settings.Modules[name] == "" && !t.Settings.HasPack(name)
		})
	}
}

// note adds a line to what the user is told once the transaction has succeeded.
func (t *transaction) note(format string, args ...any) {
	t.lines = append(t.lines, fmt.Sprintf(format, args...))
}

func (t *transaction) configFile() string {
	return cmp.Or(t.Settings.File, filepath.Join(t.Settings.Dir, config.FileName))
}

// edit changes the configuration file with [config.WithModule] or [config.WithPack].
func (t *transaction) edit(with func(file []byte, key, source string) ([]byte, error), key, source string) error {
	data, err := os.ReadFile(t.configFile())
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		t.edited, err = with(data, key, source)
	}
	if err != nil {
		return fmt.Errorf("cannot edit %s: %w", config.FileName, err)
	}
	return nil
}
