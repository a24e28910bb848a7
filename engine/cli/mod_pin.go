package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/wasmhost"
)

// A pinner gathers changes to the lock file and the configuration, and makes none until all have been checked.
type pinner struct {
	moduleSet
	g   *globals
	out io.Writer
	// keys is nil unless one of them must have signed all that is pinned.
	keys []string
	// vouched has, by its source, the key of the pack that names a module or another pack.
	vouched map[string]string
	// isUpdate keeps it silent on what has not changed. Verb says what it does to the rest.
	isUpdate bool
	verb     string
	// archive, if it is not nil, has the pins of all that may be pinned, and nothing is fetched.
	archive store.Lock

	lock, before store.Lock
	changed      map[string]bool
	fetched      [][]byte
	edited       []byte
	news         []string
}

func addKeyFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("key", "", "accept only what this SSH public key has signed, now and later: a `FILE`, or the key itself")
}

// withPinner gives a command the project's pins, which no other command changes until it returns. Key is nil unless it has that flag.
func (g *globals) withPinner(key *string, run func(context.Context, *pinner, []string) error) func(*cobra.Command, []string) error {
	locked := g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
		lock, err := m.Lock()
		p := &pinner{moduleSet: m, g: g, out: cmd.OutOrStdout(), verb: "Pinned", lock: maps.Clone(lock), before: lock, changed: map[string]bool{}, vouched: map[string]string{}}
		if err == nil && key != nil && cmd.Flags().Changed("key") {
			p.keys, err = g.readKeys(*key)
		}
		if err != nil {
			return err
		}
		return run(cmd.Context(), p, args)
	})
	return func(cmd *cobra.Command, args []string) error {
		file, _ := filepath.Abs(cmp.Or(g.configFile(), config.Find(g.dir), filepath.Join(g.dir, config.FileName)))
		dir, _ := filepath.EvalSymlinks(filepath.Dir(file))
		locks := filepath.Join(cmp.Or(cacheDir(), os.TempDir()), "locks")
		lock := flock.New(filepath.Join(locks, store.Digest([]byte(dir))))
		defer lock.Close()
		err := os.MkdirAll(locks, 0o700)
		if err == nil {
			_, err = lock.TryLockContext(cmd.Context(), 50*time.Millisecond)
		}
		if err != nil {
			return incomplete{fmt.Errorf("cannot lock the project's pins: %w", err)}
		}
		return locked(cmd, args)
	}
}

// readKeys returns those of a file, unless its name is itself a key.
func (g *globals) readKeys(name string) ([]string, error) {
	keys, err := store.ParseKeys(name)
	if err == nil {
		return keys, nil
	}
	text, err := readText(g.path(name))
	if err == nil {
		keys, err = store.ParseKeys(text)
	}
	if err != nil {
		return nil, fmt.Errorf("--key %.80s: %w", name, err)
	}
	return keys, nil
}

// keyFor returns the one of the keys given that has made a signature, or else the first, or "" if none was given.
func (p *pinner) keyFor(data []byte, signature string) string {
	if signer, _ := store.SignerOf(data, signature); slices.Contains(p.keys, signer) {
		return signer
	}
	return cmp.Or(p.keys...)
}

func readText(name string) (string, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	return facts.Decode(data)
}

func (p *pinner) say(format string, args ...any) {
	p.news = append(p.news, terminal.Line(fmt.Sprintf(format, args...)))
}

var errNotCarried = errors.New("the archive does not hold it")

func (p *pinner) carried(source string) store.Pin {
	for _, pin := range p.archive {
		if pin.Source == source {
			return pin
		}
	}
	return store.Pin{}
}

func (p *pinner) fetch(ctx context.Context, source string) ([]byte, error) {
	if p.archive == nil {
		return p.moduleSet.fetch(ctx, source)
	} else if pin := p.carried(source); pin.Source != "" {
		return p.Store.Read(pin)
	}
	return nil, errNotCarried
}

// pin enters some bytes in the lock. They must be signed by a key that is given, or else by the one that was trusted before,
// or else by that of the pack which brings them. It reports whether it has told of them.
func (p *pinner) pin(ctx context.Context, name string, pin store.Pin, data []byte, trusted string) (told bool, err error) {
	carried, before := p.carried(pin.Source), p.before[name]
	if !slices.Contains(p.Settings.Extends, pin.Source) && !p.Settings.FromProject("modules", name) {
		trusted = cmp.Or(trusted, p.vouched[pin.Source])
	}
	isTrusted := p.keys != nil || trusted != ""
	pin.SHA256, pin.Signature = store.Digest(data), carried.Signature
	// A web server is asked for a signature only if one is needed.
	if p.archive == nil && (isTrusted || !strings.HasPrefix(strings.ToLower(pin.Source), "http")) {
		pin.Signature, err = p.Store.FetchSignature(ctx, pin.Source)
	}
	if pin.Key = cmp.Or(p.keyFor(data, pin.Signature), trusted, carried.Key); pin.Key != "" {
		if err := cmp.Or(err, pin.VerifySignature(data)); err != nil {
			return false, modules.WithCure(name, err)
		}
	}
	if err := checkSuccessor(name, before, pin); err != nil {
		return false, err
	}
	signer, err := store.SignerOf(data, pin.Signature)
	if err != nil {
		pin.Signature = ""
	}
	p.lock[name], p.changed[name], p.fetched = pin, true, append(p.fetched, data)
	if p.isUpdate && pin.SHA256 == before.SHA256 {
		return false, nil
	}
	p.say("%s %s to sha256:%s", p.verb, name, pin.SHA256)
	if before.SHA256 != "" && before.SHA256 != pin.SHA256 {
		p.say("  it was sha256:%s", before.SHA256)
	}
	if before.SHA256 != "" && before.Version != pin.Version {
		p.say("  its version was %s, and is %s", cmp.Or(before.Version, "not given"), cmp.Or(pin.Version, "not given"))
	}
	switch fingerprint := (store.Pin{Key: signer}).Fingerprint(); {
	case isTrusted:
		p.say("  signed by the trusted key %s", fingerprint)
	case pin.Key != "":
		p.say("  signed by %s, which only the archive vouches for; updates must be signed by it too", fingerprint)
	case signer != "":
		p.say("  signed by %s, which is not checked; pass the publisher's key with --key", fingerprint)
	}
	return true, nil
}

func (p *pinner) fetchModule(ctx context.Context, name string) error {
	source := p.Settings.Modules[name]
	wasm, err := p.fetch(ctx, source)
	if err != nil {
		return err
	}
	module, err := p.vet(ctx, source, wasm)
	if err != nil {
		return err
	}
	return p.pinModule(ctx, name, source, wasm, module)
}

func (p *pinner) pinModule(ctx context.Context, name, source string, wasm []byte, module *wasmhost.Module) error {
	if told, err := p.pin(ctx, name, store.Pin{Source: source, Version: module.Version, License: module.License}, wasm, p.before[name].Key); !told {
		return err
	}
	for _, checker := range module.Checkers {
		p.say("  wasm = %q  # %s", name+"/"+checker.Name, checker.Description)
	}
	return nil
}

// pinPack keeps the key of an earlier pin of the same pack, though its address has a new tag or version.
func (p *pinner) pinPack(ctx context.Context, source string, data []byte) error {
	pack, err := config.ParsePack(source, data)
	if err != nil {
		return err
	}
	untagged := func(address string) string {
		return strings.TrimSuffix(address, address[strings.LastIndexAny(address, ":/"):]) + ":"
	}
	trusted := p.before[source].Key
	for _, other := range slices.Sorted(maps.Keys(p.before)) {
		if pin := p.before[other]; store.IsRemote(other) && (pin.Name == pack.Name || strings.HasPrefix(other, "oci://") && strings.HasPrefix(source, untagged(other))) {
			trusted = cmp.Or(trusted, pin.Key)
		}
	}
	told, err := p.pin(ctx, source, store.Pin{Source: source, Name: pack.Name, Version: pack.Version, License: pack.License}, data, trusted)
	if before, ok := p.before[source]; ok && told {
		p.sayChanges(before, pack)
	}
	return err
}

// pinPacks loads the configuration with some overrides, and pins each pack, and each fetched module of a pack, that has no pin.
func (p *pinner) pinPacks(ctx context.Context, sets ...string) error {
	sources := p.g.sources()
	sources.Sets, sources.SkipBadPacks = append(slices.Clone(sources.Sets), sets...), p.archive != nil
	sources.ReadPack = func(_, source string) ([]byte, error) {
		data, err := p.readPack(ctx, source)
		pack, _ := config.ParsePack(source, data) // The configuration reports a pack that cannot be read.
		for _, named := range slices.AppendSeq(pack.Extends, maps.Values(pack.Modules)) {
			p.vouched[named] = cmp.Or(p.vouched[named], p.lock[source].Key)
		}
		return data, err
	}
	settings, err := config.Load(sources)
	if err != nil {
		return err
	}
	p.Settings = settings
	for _, pack := range settings.Packs {
		if errors.Is(pack.Err, store.ErrSignature) {
			return pack.Err
		}
		for _, name := range slices.Sorted(maps.Keys(pack.Modules)) {
			if err := p.pinIfFetched(ctx, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// pinIfFetched pins a module that has an address and no pin.
func (p *pinner) pinIfFetched(ctx context.Context, name string) error {
	if source := p.Settings.Modules[name]; !store.IsRemote(source) || p.lock[name].Source == source {
		return nil
	} else if err := p.fetchModule(ctx, name); !errors.Is(err, errNotCarried) {
		return err
	}
	return nil
}

func (p *pinner) readPack(ctx context.Context, source string) ([]byte, error) {
	pin, pinned := p.lock[source]
	if i := slices.IndexFunc(p.fetched, func(data []byte) bool { return !store.IsModule(data) && store.Digest(data) == pin.SHA256 }); i >= 0 {
		return p.fetched[i], nil
	}
	if pinned && p.archive == nil {
		return p.syncPack(ctx, pin)
	} else if pinned {
		return p.Store.Read(pin)
	}
	data, err := p.fetch(ctx, source)
	if err == nil {
		err = p.pinPack(ctx, source, data)
	}
	return data, err
}

func (m moduleSet) syncPack(ctx context.Context, pin store.Pin) ([]byte, error) {
	if _, err := m.Store.Sync(ctx, pin); err != nil {
		return nil, incomplete{modules.WithCure(pin.Source, err)}
	}
	return m.Store.Read(pin)
}

func (p *pinner) configFile() string {
	return cmp.Or(p.Settings.File, filepath.Join(p.Settings.Dir, config.FileName))
}

func (p *pinner) edit(change func([]byte) ([]byte, error)) error {
	data, err := os.ReadFile(p.configFile())
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		p.edited, err = change(data)
	}
	if err != nil {
		return fmt.Errorf("cannot edit %s: %w", config.FileName, err)
	}
	return nil
}

// prune drops the pins that nothing names. It drops none if a pack could not be read, since that may name them.
func (p *pinner) prune() {
	if slices.ContainsFunc(p.Settings.Packs, func(pack config.Pack) bool { return pack.Err != nil }) {
		return
	}
	maps.DeleteFunc(p.lock, func(name string, _ store.Pin) bool {
		return !p.changed[name] && p.Settings.Modules[name] == "" && !slices.ContainsFunc(p.Settings.Packs, func(pack config.Pack) bool { return pack.Source == name })
	})
}

// save writes the cache, the lock and then the configuration, so that a stop in between breaks nothing that worked.
func (p *pinner) save() error {
	if len(p.changed) > 0 || p.edited != nil {
		p.prune()
	}
	text, err := p.lock.Encode()
	for _, data := range p.fetched {
		err = cmp.Or(err, p.Store.Put(data))
	}
	if err == nil && !maps.Equal(p.lock, p.before) {
		err = store.WriteFile(p.LockFile(), text)
	}
	if err == nil && p.edited != nil {
		err = store.WriteFile(p.configFile(), p.edited)
	}
	if err != nil {
		return incomplete{err}
	}
	p.tell()
	return nil
}

func (p *pinner) tell() {
	for _, line := range p.news {
		fmt.Fprintln(p.out, line)
	}
}
