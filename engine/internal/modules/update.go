package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/store"
)

// Update pins anew the module or pack of a name, or with no name all that have a pin. It returns the lock as it then is,
// and whether any bytes have changed. A dry run only says what would change.
func (m *Manager) Update(ctx context.Context, name string, dryRun bool) (lock store.Lock, changed bool, err error) {
	t := &transaction{Manager: m, isUpdate: true, isDryRun: dryRun}
	err = t.transact(ctx, func() error { return t.update(ctx, name) })
	return t.after, len(t.lines) > 0, err
}

func (t *transaction) update(ctx context.Context, only string) error {
	t.prune()
	pack, _ := t.Pack(only)
	names := slices.DeleteFunc(t.after.Names(), func(name string) bool { return only != "" && name != only && name != pack.Source })
	if len(names) == 0 && only != "" {
		return fmt.Errorf("%s has no pin for %q; `sluice mod list` shows the modules and packs", store.LockName, only)
	} else if len(names) == 0 {
		return errors.New("no module or pack is pinned; `sluice mod add SOURCE` adds one")
	}
	for _, name := range names {
		delete(t.after, name)
	}
	err := t.pinPacks(ctx)
	for _, name := range names {
		if err == nil && t.Settings.Modules[name] != "" && t.pinned[name] == nil {
			err = t.pinNamed(ctx, name)
		}
	}
	return err
}

// noteChanges compares a pack with the one that was pinned before, if that is still on this machine.
func (t *transaction) noteChanges(before store.Pin, pack config.Pack) {
	data, err := t.store.Read(before)
	if err != nil {
		return
	}
	old, _ := config.ParsePack(before.Source, data) // It was read when it was pinned.
	t.lines = slices.Concat(t.lines,
		changes("rule", old.Rules, pack.Rules), changes("file", old.Files, pack.Files), changes("module", old.Modules, pack.Modules))
	if !slices.Equal(old.Extends, pack.Extends) {
		t.note("  it now extends %s", cmp.Or(strings.Join(pack.Extends, ", "), "nothing"))
	}
}

// changes returns a line for each key at which two maps differ.
func changes[V any](noun string, before, after map[string]V) (lines []string) {
	both := map[string]V{}
	maps.Copy(both, before)
	maps.Copy(both, after)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		old, was := before[key]
		switch now, is := after[key]; {
		case !was:
			lines = append(lines, "  added "+noun+" "+key)
		case !is:
			lines = append(lines, "  removed "+noun+" "+key)
		case !reflect.DeepEqual(old, now):
			lines = append(lines, "  changed "+noun+" "+key)
		}
	}
	return lines
}
