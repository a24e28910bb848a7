package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine/config"
	"sluice.example/sluice/engine/modules"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/wasmhost"
	"sluice.example/sluice/wasmhost/store"
)

// A pinner gathers changes to the lock file and the configuration, and makes none until all have been checked.
type pinner struct {
	moduleSet
	g   *globals
	out io.Writer
	// key, if it is set, must have signed all that is pinned.
	key string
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

func (g *globals) newPinner(cmd *cobra.Command, m moduleSet, key string) (*pinner, error) {
	lock, err := m.Lock()
	p := &pinner{moduleSet: m, g: g, out: cmd.OutOrStdout(), lock: maps.Clone(lock), before: lock, changed: map[string]bool{}}
	if err != nil || !cmd.Flags().Changed("key") {
		return p, err
	}
	if p.key, err = store.ParseKey(key); err == nil {
		return p, nil
	}
	text, err := readText(g.path(key))
	if err == nil {
		p.key, err = store.ParseKey(text)
	}
	if err != nil {
		return nil, fmt.Errorf("--key %.80s: %w", key, err)
	}
	return p, nil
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

// packNamed finds one of the project's packs by its name or its source.
func (p *pinner) packNamed(name string) (config.Pack, bool) {
	for _, pack := range p.Settings.Packs {
		if name != "" && (pack.Name == name || pack.Source == path.Clean(filepath.ToSlash(name)) || pack.Source == name || p.lock[pack.Source].Name == name) {
			return pack, true
		}
	}
	return config.Pack{}, false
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

// pin enters some bytes in the lock, if the key that is given, or else the one that was trusted before, has signed them.
func (p *pinner) pin(ctx context.Context, name string, pin store.Pin, data []byte, trusted string) (err error) {
	carried := p.carried(pin.Source)
	pin.SHA256, pin.Key, pin.Signature = store.Digest(data), cmp.Or(p.key, trusted, carried.Key), carried.Signature
	// A web server is asked for a signature only if one is needed.
	if p.archive == nil && (pin.Key != "" || !strings.HasPrefix(strings.ToLower(pin.Source), "http")) {
		pin.Signature, err = p.Store.FetchSignature(ctx, pin.Source)
	}
	if pin.Key != "" {
		if err := cmp.Or(err, pin.VerifySignature(data)); err != nil {
			return modules.WithCure(name, err)
		}
	}
	p.say("Pinned %s to sha256:%s", name, pin.SHA256)
	if previous := p.before[name].SHA256; previous != "" && previous != pin.SHA256 {
		p.say("  it was sha256:%s", previous)
	}
	switch signer, err := store.SignerOf(data, pin.Signature); {
	case pin.Key != "":
		p.say("  signed by the trusted key %s", pin.Fingerprint())
	case err == nil:
		p.say("  signed by %s, which is not checked; pass the publisher's key with --key", store.Pin{Key: signer}.Fingerprint())
	default:
		pin.Signature = ""
	}
	p.lock[name], p.changed[name], p.fetched = pin, true, append(p.fetched, data)
	return nil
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
	if err := p.pin(ctx, name, store.Pin{Source: source, Version: module.Version, License: module.License}, wasm, p.before[name].Key); err != nil {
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
	return p.pin(ctx, source, store.Pin{Source: source, Name: pack.Name, Version: pack.Version, License: pack.License}, data, trusted)
}

// pinPacks loads the configuration with some overrides, and pins each pack, and each fetched module of a pack, that has no pin.
func (p *pinner) pinPacks(ctx context.Context, sets ...string) error {
	sources := p.g.sources()
	sources.Sets, sources.SkipBadPacks = append(slices.Clone(sources.Sets), sets...), p.archive != nil
	sources.ReadPack = func(_, source string) ([]byte, error) { return p.readPack(ctx, source) }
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
	for _, line := range p.news {
		fmt.Fprintln(p.out, line)
	}
	return nil
}
