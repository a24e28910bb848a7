package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/store"
)

// completeLock returns the lock, unless a module or a pack that needs a pin has none.
func (m *Manager) completeLock() (store.Lock, error) {
	lock, err := m.lock()
	if err != nil {
		return nil, err
	}
	for _, pack := range m.Settings.Packs {
		if _, isPinned := lock[pack.Source]; pack.Err != nil && !isPinned {
			return nil, pack.Err
		}
	}
	for _, name := range m.Names() {
		if pin, err := m.pinOf(name); err != nil {
			return nil, err
		} else if pin.SHA256 == "" {
			m.Warn(fmt.Sprintf("%s is a file with no pin, and is left out; `sluice mod add %[1]s` pins it", name))
		}
	}
	return lock, nil
}

// Sync fetches all that is pinned and is not on this machine, and returns the lock.
func (m *Manager) Sync(ctx context.Context) (store.Lock, error) {
	lock, err := m.completeLock()
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, name := range lock.Names() {
		if fetched, err := m.store.Sync(ctx, lock[name]); err != nil {
			failures = append(failures, withHint(name, err))
		} else if fetched {
			m.Say("Fetched " + cmp.Or(lock[name].Name, name) + " from " + lock[name].Source)
		}
	}
	if failures != nil {
		return nil, failure.Incomplete(errors.Join(failures...))
	}
	strict := m.sources
	strict.SkipBadPacks = false
	_, err = config.Load(strict) // A pack that has just come may name another.
	return lock, err
}

// SaveArchive writes all that is pinned to one file, and returns the lock. It replaces no file but another archive.
func (m *Manager) SaveArchive(file string) (store.Lock, error) {
	lock, err := m.completeLock()
	if err != nil {
		return nil, err
	} else if len(lock) == 0 {
		return nil, errors.New("no module or pack is pinned, so there is nothing to save; std is inside the binary")
	}
	if old, err := os.ReadFile(m.path(file)); err == nil && len(old) > 0 && !store.IsArchive(old) {
		return nil, fmt.Errorf("%s is there already, and is not an archive of `sluice mod save`; choose another name", file)
	}
	archive, err := m.store.Archive(lock)
	if errors.Is(err, store.ErrAbsent) {
		return nil, fmt.Errorf("%w; run `sluice mod sync` first", err)
	} else if err != nil {
		return nil, err
	}
	return lock, writeFile(m.path(file), archive)
}

// LoadArchive puts what an archive holds in the cache, and pins from it each address that the project has not pinned.
// If there are keys, one of them must have signed each entry.
func (m *Manager) LoadArchive(ctx context.Context, file string, keys []string) error {
	input, err := os.Open(m.path(file))
	if err != nil {
		return err
	}
	defer input.Close()
	t := &transaction{Manager: m, keys: keys}
	if t.archive, err = m.store.Unarchive(input); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return t.transact(ctx, func() error {
		for _, name := range t.archive.Names() {
			if err := t.accept(name); err != nil {
				return withHint(name, err)
			}
		}
		if err := t.pinPacks(ctx); err != nil {
			return err
		}
		unpinned := maps.Clone(t.Settings.Modules) // A module whose pin is for another source keeps that pin.
		maps.DeleteFunc(unpinned, func(name, _ string) bool { return t.after[name].Source != "" })
		return t.pinRemote(ctx, unpinned)
	})
}

// accept refuses an entry of the archive that the keys, if any, have not signed. The project's pins of its source get the key.
func (t *transaction) accept(name string) error {
	entry := t.archive[name]
	t.note("Loaded %s, sha256:%s", name, entry.SHA256)
	if own := t.after[name].SHA256; own != "" && own != entry.SHA256 {
		t.note("  it is not used, since %s pins sha256:%s; to use it, bring the lock file that was saved with it", store.LockName, own)
	}
	if t.keys == nil {
		return nil
	}
	data, err := t.store.Read(store.Pin{Source: entry.Source, SHA256: entry.SHA256})
	if err != nil {
		return err
	}
	signer, _ := store.SignerOf(data, entry.Signature) // VerifySignature reports what is wrong with it.
	entry.Key = t.keyFor(signer)
	if err := entry.VerifySignature(data); err != nil {
		return err
	}
	for own, pin := range t.after {
		switch {
		case pin.Source != entry.Source, pin.Key == entry.Key:
		case pin.SHA256 != entry.SHA256:
			return fmt.Errorf("%s pins other bytes, so the key cannot be recorded; run `sluice mod remove %s`, and load again",
				store.LockName, cmp.Or(pin.Name, own))
		default:
			pin.Key, pin.Signature = entry.Key, entry.Signature
			t.after[own] = pin
			t.note("  signed by the trusted key %s", store.Fingerprint(pin.Key))
		}
	}
	return nil
}

// archived returns the archive's pin of a source, or the zero Pin.
func (t *transaction) archived(source string) store.Pin {
	for _, pin := range t.archive {
		if pin.Source == source {
			return pin
		}
	}
	return store.Pin{}
}
