package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/wasmhost"
)

// pin enters some bytes in the lock, and reports whether it has told the user of them. They must be signed by
// a key that the user gives, or else by the key that was trusted before, or else by the key of the pack that names them.
func (t *transaction) pin(ctx context.Context, name string, pin store.Pin, data []byte, trusted string) (told bool, err error) {
	archived, before := t.archived(pin.Source), t.before[name]
	if !slices.Contains(t.Settings.Extends, pin.Source) && !t.Settings.FromProject("modules", name) {
		trusted = cmp.Or(trusted, t.inherited[pin.Source])
	}
	isTrusted := t.keys != nil || trusted != ""
	pin.SHA256, pin.Signature = rules.Digest(data), archived.Signature
	// A web server is asked for a signature only if one is needed.
	if t.archive == nil && (isTrusted || !strings.HasPrefix(strings.ToLower(pin.Source), "http")) {
		pin.Signature, err = t.store.FetchSignature(ctx, pin.Source)
	}
	signer, unsigned := store.SignerOf(data, pin.Signature)
	if pin.Key = cmp.Or(t.keyFor(signer), trusted, archived.Key); pin.Key != "" {
		if err := cmp.Or(err, pin.VerifySignature(data)); err != nil {
			return false, withHint(name, err)
		}
	} else if unsigned != nil {
		pin.Signature = ""
	}
	if err := checkSuccessor(name, before, pin); err != nil {
		return false, err
	}
	t.after[name], t.pinned[name] = pin, data
	if t.isUpdate && pin.SHA256 == before.SHA256 {
		return false, nil
	}
	t.notePin(name, before, pin)
	switch fingerprint := store.Fingerprint(signer); {
	case isTrusted:
		t.note("  signed by the trusted key %s", fingerprint)
	case pin.Key != "":
		t.note("  signed by %s, which only the archive vouches for; updates must be signed by it too", fingerprint)
	case signer != "":
		t.note("  signed by %s, which is not checked; pass the publisher's key with --key", fingerprint)
	}
	return true, nil
}

func (t *transaction) notePin(name string, before, after store.Pin) {
	verb := "Pinned"
	if t.isDryRun {
		verb = "Would pin"
	}
	t.note("%s %s to sha256:%s", verb, name, after.SHA256)
	if before.SHA256 != "" && before.SHA256 != after.SHA256 {
		t.note("  it was sha256:%s", before.SHA256)
	}
	if before.SHA256 != "" && before.Version != after.Version {
		t.note("  its version was %s, and is %s", cmp.Or(before.Version, "not given"), cmp.Or(after.Version, "not given"))
	}
}

// keyFor returns the signer if the user gave its key, or else the first key given, or "" if none was.
func (t *transaction) keyFor(signer string) string {
	if slices.Contains(t.keys, signer) {
		return signer
	}
	return cmp.Or(t.keys...)
}

// checkSuccessor refuses, under a key, what a server could put in place of the pinned bytes with no key of its own:
// another pack of the same publisher, or an older version.
func checkSuccessor(name string, before, after store.Pin) error {
	version := func(pin store.Pin) string { return "v" + strings.TrimPrefix(pin.Version, "v") }
	isOlder := semver.IsValid(version(after)) && semver.Compare(version(after), version(before)) < 0
	if before.Key == "" || before.Source != after.Source || before.Name == after.Name && !isOlder {
		return nil
	}
	label := func(pin store.Pin) string { return strings.TrimSpace(cmp.Or(pin.Name, name) + " " + pin.Version) }
	return fmt.Errorf("%s is refused: its source now holds %s, which is no update of %s; "+
		"if you want that, run `sluice mod remove %s`, and add it again",
		store.Describe(name), label(after), label(before), cmp.Or(before.Name, name))
}

var errNotArchived = errors.New("the archive does not hold it")

// obtain returns what a source holds, from the archive if there is one.
func (t *transaction) obtain(ctx context.Context, source string) ([]byte, error) {
	if t.archive == nil {
		return t.fetch(ctx, source)
	} else if pin := t.archived(source); pin.Source != "" {
		return t.store.Read(pin)
	}
	return nil, errNotArchived
}

// pinNamed pins what the source of a module under [modules] now holds.
func (t *transaction) pinNamed(ctx context.Context, name string) error {
	source := t.Settings.Modules[name]
	wasm, err := t.obtain(ctx, source)
	if err != nil {
		return err
	}
	module, err := t.Describe(ctx, source, wasm)
	if err != nil {
		return err
	}
	return t.pinModule(ctx, name, source, wasm, module)
}

// pinRemote pins each of some modules that has an address and no pin. It passes over one that the archive lacks.
func (t *transaction) pinRemote(ctx context.Context, modules map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		if source := t.Settings.Modules[name]; store.IsRemote(source) && t.after[name].Source != source {
			if err := t.pinNamed(ctx, name); err != nil && !errors.Is(err, errNotArchived) {
				return err
			}
		}
	}
	return nil
}

func (t *transaction) pinModule(ctx context.Context, name, source string, wasm []byte, module *wasmhost.Module) error {
	pin := store.Pin{Source: source, Version: module.Version, License: module.License}
	told, err := t.pin(ctx, name, pin, wasm, t.before[name].Key)
	if told {
		for _, checker := range module.Checkers {
			t.note("  wasm = %q  # %s", name+"/"+checker.Name, checker.Description)
		}
	}
	return err
}

// pinPack keeps the key of an earlier pin of the same pack, though its address has a new tag or version.
func (t *transaction) pinPack(ctx context.Context, source string, data []byte) error {
	pack, err := config.ParsePack(source, data)
	if err != nil {
		return err
	}
	trusted := t.before[source].Key
	for _, other := range slices.Sorted(maps.Keys(t.before)) {
		isRetagged := strings.HasPrefix(other, "oci://") && strings.HasPrefix(source, other[:strings.LastIndexAny(other, ":/")]+":")
		if isRetagged || store.IsRemote(other) && t.before[other].Name == pack.Name {
			trusted = cmp.Or(trusted, t.before[other].Key)
		}
	}
	pin := store.Pin{Source: source, Name: pack.Name, Version: pack.Version, License: pack.License}
	told, err := t.pin(ctx, source, pin, data, trusted)
	if before, ok := t.before[source]; ok && told {
		t.noteChanges(before, pack)
	}
	return err
}

// pinPacks loads the configuration with some overrides. It pins each pack, and each remote module of a pack, that has no pin.
func (t *transaction) pinPacks(ctx context.Context, sets ...string) error {
	sources := t.sources
	sources.SkipBadPacks = t.archive != nil
	sources.ReadPack = func(_, source string) ([]byte, error) {
		data, err := t.readPack(ctx, source)
		pack, _ := config.ParsePack(source, data) // The configuration reports a pack that cannot be read.
		for _, named := range slices.AppendSeq(pack.Extends, maps.Values(pack.Modules)) {
			t.inherited[named] = cmp.Or(t.inherited[named], t.after[source].Key)
		}
		return data, err
	}
	if err := t.reload(sources, sets...); err != nil {
		return err
	}
	for _, pack := range t.Settings.Packs {
		if errors.Is(pack.Err, store.ErrSignature) {
			return pack.Err
		} else if err := t.pinRemote(ctx, pack.Modules); err != nil {
			return err
		}
	}
	return nil
}

// readPack returns a pack's pinned bytes, and first pins it if it has no pin.
func (t *transaction) readPack(ctx context.Context, source string) ([]byte, error) {
	pin, isPinned := t.after[source]
	switch {
	case t.pinned[source] != nil:
		return t.pinned[source], nil
	case !isPinned:
		data, err := t.obtain(ctx, source)
		if err != nil {
			return nil, err
		}
		return data, t.pinPack(ctx, source, data)
	case t.archive == nil:
		if _, err := t.store.Sync(ctx, pin); err != nil {
			return nil, failure.Incomplete(withHint(source, err))
		}
	}
	return t.store.Read(pin)
}
