package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/terminal"
)

// pinned is the lock, once every module and pack that needs a pin has one.
func (m moduleSet) pinned(cmd *cobra.Command) (store.Lock, error) {
	lock, err := m.Lock()
	for _, pack := range m.Settings.Packs {
		if _, pinned := lock[pack.Source]; pack.Err != nil && !pinned {
			return nil, cmp.Or(err, pack.Err)
		}
	}
	for _, name := range m.Names() {
		if pin, err := m.Pin(name); err != nil {
			return nil, err
		} else if pin.SHA256 == "" {
			fmt.Fprintln(cmd.ErrOrStderr(), "sluice:", terminal.Line(fmt.Sprintf("%s is a file with no pin, and is left out; `sluice mod add %[1]s` pins it", name)))
		}
	}
	return lock, err
}

// contents counts what a lock pins, as in "2 modules and 1 pack".
func contents(lock store.Lock) string {
	packs := 0
	for name := range lock {
		if store.IsRemote(name) {
			packs++
		}
	}
	if packs == 0 {
		return terminal.Count(len(lock), "module")
	}
	return terminal.Count(len(lock)-packs, "module") + " and " + terminal.Count(packs, "pack")
}

func newModSyncCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "sync",
		Short: "Fetch the modules and packs that sluice.lock names",
		Args:  cobra.NoArgs,
		RunE: g.withModules(func(cmd *cobra.Command, m moduleSet, _ []string) error {
			lock, err := m.pinned(cmd)
			if err != nil {
				return err
			}
			var failures []error
			for _, name := range slices.Sorted(maps.Keys(lock)) {
				if fetched, err := m.Store.Sync(cmd.Context(), lock[name]); err != nil {
					failures = append(failures, modules.WithCure(name, err))
				} else if fetched {
					fmt.Fprintln(cmd.OutOrStdout(), terminal.Line("Fetched "+cmp.Or(lock[name].Name, name)+" from "+lock[name].Source))
				}
			}
			if len(failures) > 0 {
				return incomplete{errors.Join(failures...)}
			}
			if _, err := g.settings(); err != nil { // A pack that has just come may name another.
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), contents(lock), "here and as pinned")
			return nil
		}),
	}
}

func newModSaveCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "save ARCHIVE",
		Short:   "Write the pinned modules and packs to one archive, for an offline machine",
		Example: "  sluice mod save modules.tar.gz",
		Args:    cobra.ExactArgs(1),
		RunE: g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
			lock, err := m.pinned(cmd)
			if err != nil {
				return err
			} else if len(lock) == 0 {
				return errors.New("no module or pack is pinned, so there is nothing to save; std is inside the binary")
			}
			if old, err := os.ReadFile(g.path(args[0])); err == nil && len(old) > 0 && !store.IsBundle(bytes.NewReader(old)) {
				return fmt.Errorf("%s is there already, and is not an archive of `sluice mod save`; choose another name", args[0])
			}
			archive, err := m.Store.Bundle(lock)
			if errors.Is(err, store.ErrAbsent) {
				return fmt.Errorf("%w; run `sluice mod sync` first", err)
			} else if err != nil {
				return err
			}
			if err := store.WriteFile(g.path(args[0]), archive); err != nil {
				return incomplete{err}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Saved %s to %s\n", contents(lock), args[0])
			return nil
		}),
	}
}

func newModLoadCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "load ARCHIVE",
		Short:   "Put the modules and packs of an archive in this machine's cache",
		Long:    "Put the modules and packs of an archive in this machine's cache. An address that the project names and has not pinned gets the archive's pin.",
		Example: "  sluice mod load modules.tar.gz",
		Args:    cobra.ExactArgs(1),
	}
	cmd.RunE = g.withPinner(addKeyFlag(cmd), func(ctx context.Context, p *pinner, args []string) error {
		file, err := os.Open(g.path(args[0]))
		if err != nil {
			return err
		}
		defer file.Close()
		p.archive, err = p.Store.Unbundle(file)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		if err := p.adopt(ctx); err != nil {
			return err
		}
		return p.save()
	})
	return cmd
}

// adopt holds the archive to the key, and pins from it what the project lacks.
func (p *pinner) adopt(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(p.archive)) {
		p.say("Loaded %s, sha256:%s", name, p.archive[name].SHA256)
		if own := p.lock[name].SHA256; own != "" && own != p.archive[name].SHA256 {
			p.say("  it is not used, since %s pins sha256:%s; to use it, bring the lock file that was saved with it", store.LockName, own)
		}
		if p.keys != nil {
			if err := p.holdToKey(name); err != nil {
				return modules.WithCure(name, err)
			}
		}
	}
	err := p.pinPacks(ctx)
	for _, name := range p.Names() {
		if _, pinned := p.lock[name]; !pinned && err == nil {
			err = p.pinIfFetched(ctx, name)
		}
	}
	return err
}

// holdToKey refuses an entry of the archive that the key has not signed. A pin that the project has for its source gets the key.
func (p *pinner) holdToKey(name string) error {
	carried := p.archive[name]
	data, err := p.Store.Read(store.Pin{Source: carried.Source, SHA256: carried.SHA256})
	if err != nil {
		return err
	}
	carried.Key = p.keyFor(data, carried.Signature)
	if err := carried.VerifySignature(data); err != nil {
		return err
	}
	for own, pin := range p.lock {
		switch {
		case pin.Source != carried.Source, pin.Key == carried.Key:
		case pin.SHA256 != carried.SHA256:
			return fmt.Errorf("%s pins other bytes, so the key cannot be recorded; run `sluice mod remove %s`, and load again", store.LockName, cmp.Or(pin.Name, own))
		default:
			pin.Key, pin.Signature = carried.Key, carried.Signature
			p.lock[own] = pin
			p.say("  signed by the trusted key %s", pin.Fingerprint())
		}
	}
	return nil
}
