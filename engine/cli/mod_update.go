package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/mod/semver"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/store"
)

func newModUpdateCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "update [NAME]",
		Short:   "Pin what each address now holds, and say what has changed",
		Long:    "Pin what the address of a module or a pack now holds, or of each, and say what has changed. A key that was trusted must have signed it, and all that it brings.",
		Example: "  sluice mod update\n  sluice mod update house",
		Args:    cobra.MaximumNArgs(1),
		RunE: g.withPinner(nil, func(ctx context.Context, p *pinner, args []string) error {
			if err := p.update(ctx, args); err != nil {
				return err
			}
			return p.save()
		}),
	}
}

func newModOutdatedCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "outdated [NAME]",
		Short: "Say what `mod update` would change",
		Args:  cobra.MaximumNArgs(1),
		RunE: g.withPinner(nil, func(ctx context.Context, p *pinner, args []string) error {
			p.verb = "Would pin"
			if err := p.update(ctx, args); err != nil {
				return err
			} else if !maps.Equal(p.lock, p.before) {
				p.say("Nothing was changed; `sluice mod update` pins these")
			}
			p.tell()
			return nil
		}),
	}
}

// update pins anew the module or pack that is named, or else all that have a pin.
func (p *pinner) update(ctx context.Context, args []string) error {
	p.prune()
	names := slices.Sorted(maps.Keys(p.lock))
	if len(args) > 0 {
		pack, _ := p.packNamed(args[0])
		if names = slices.DeleteFunc(names, func(name string) bool { return name != args[0] && name != pack.Source }); len(names) == 0 {
			return fmt.Errorf("%s has no pin for %q; `sluice mod list` shows the modules and packs", store.LockName, args[0])
		}
	} else if len(names) == 0 {
		return errors.New("no module or pack is pinned; `sluice mod add SOURCE` adds one")
	}
	p.isUpdate = true
	for _, name := range names {
		delete(p.lock, name)
	}
	err := p.pinPacks(ctx)
	for _, name := range names {
		if err == nil && p.Settings.Modules[name] != "" && !p.changed[name] {
			err = p.fetchModule(ctx, name)
		}
	}
	if len(p.news) == 0 {
		p.say("Up to date: %s", contents(p.lock))
	}
	return err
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
	return fmt.Errorf("%s is refused: its source now holds %s, which is no update of %s; if you want that, run `sluice mod remove %s`, and add it again",
		store.Describe(name), label(after), label(before), cmp.Or(before.Name, name))
}

// sayChanges compares a pack with the one that was pinned before, if that is still on this machine.
func (p *pinner) sayChanges(before store.Pin, pack config.Pack) {
	data, err := p.Store.Read(before)
	if err != nil {
		return
	}
	old, _ := config.ParsePack(before.Source, data) // It was read when it was pinned.
	for _, line := range slices.Concat(changes("rule", old.Rules, pack.Rules), changes("file", old.Files, pack.Files), changes("module", old.Modules, pack.Modules)) {
		p.say("  %s", line)
	}
	if !slices.Equal(old.Extends, pack.Extends) {
		p.say("  it now extends %s", cmp.Or(strings.Join(pack.Extends, ", "), "nothing"))
	}
}

// changes has a line for each key that two maps do not have alike.
func changes[V any](noun string, before, after map[string]V) (lines []string) {
	for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))))) {
		old, was := before[key]
		switch now, is := after[key]; {
		case !was:
			lines = append(lines, "added "+noun+" "+key)
		case !is:
			lines = append(lines, "removed "+noun+" "+key)
		case !reflect.DeepEqual(old, now):
			lines = append(lines, "changed "+noun+" "+key)
		}
	}
	return lines
}
