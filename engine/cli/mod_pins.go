package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/terminal"
)

// pinCommands returns the commands that change or use sluice.lock.
func (a *app) pinCommands() []*cobra.Command {
	return []*cobra.Command{a.withKeys(&cobra.Command{
		Use:   "add [NAME] [SOURCE]",
		Short: "Fetch a module or a pack, and pin its digest in sluice.lock",
		Long: "Fetch a module or a pack, list it under [modules] or extends, and pin its SHA-256 in sluice.lock.\n" +
			"SOURCE alone takes the module's own name. NAME alone pins anew the source that the project has for it.\n" +
			"With neither, each module and pack of the project that has no pin gets one.",
		Example: "  sluice mod add house oci://registry.example/team/house:1.0 --key team.pub\n" +
			"  sluice mod add https://example.com/style.toml\n  sluice mod add house",
		Args: cobra.MaximumNArgs(2),
	}, func(ctx context.Context, m *modules.Manager, args, keys []string) error {
		return m.Add(ctx, args, keys)
	}), {
		Use:   "update [NAME]",
		Short: "Pin what each address now holds, and say what has changed",
		Long: "Pin what the address of a module or a pack now holds, or of each, and say what has changed. " +
			"A key that was trusted must have signed it, and all that it brings.",
		Example: "  sluice mod update\n  sluice mod update house",
		Args:    cobra.MaximumNArgs(1),
		RunE:    a.updatePins(false),
	}, {
		Use:   "outdated [NAME]",
		Short: "Say what `mod update` would change",
		Args:  cobra.MaximumNArgs(1),
		RunE:  a.updatePins(true),
	}, {
		Use:     "remove NAME",
		Short:   "Take a module or a pack out of sluice.toml and sluice.lock",
		Example: "  sluice mod remove house",
		Args:    cobra.ExactArgs(1),
		RunE:    a.withManager(func(ctx context.Context, m *modules.Manager, args []string) error { return m.Remove(ctx, args[0]) }),
	}, {
		Use:   "sync",
		Short: "Fetch the modules and packs that sluice.lock names",
		Args:  cobra.NoArgs,
		RunE: a.withManager(func(ctx context.Context, m *modules.Manager, _ []string) error {
			lock, err := m.Sync(ctx)
			if err == nil {
				m.Say(countPins(lock) + " here and as pinned")
			}
			return err
		}),
	}, {
		Use:     "save ARCHIVE",
		Short:   "Write the pinned modules and packs to one archive, for an offline machine",
		Example: "  sluice mod save modules.tar.gz",
		Args:    cobra.ExactArgs(1),
		RunE: a.withManager(func(_ context.Context, m *modules.Manager, args []string) error {
			lock, err := m.SaveArchive(args[0])
			if err == nil {
				m.Say("Saved " + countPins(lock) + " to " + args[0])
			}
			return err
		}),
	}, a.withKeys(&cobra.Command{
		Use:   "load ARCHIVE",
		Short: "Put the modules and packs of an archive in this machine's cache",
		Long: "Put the modules and packs of an archive in this machine's cache. " +
			"An address that the project names and has not pinned gets the archive's pin.",
		Example: "  sluice mod load modules.tar.gz",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, m *modules.Manager, args, keys []string) error {
		return m.LoadArchive(ctx, args[0], keys)
	})}
}

// withKeys gives a command the flag --key, and runs it with its arguments and then the keys that the flag names, if any.
func (a *app) withKeys(cmd *cobra.Command, run func(context.Context, *modules.Manager, []string, []string) error) *cobra.Command {
	key := cmd.Flags().String("key", "", "accept only what this SSH public key has signed, now and later: a `FILE`, or the key itself")
	cmd.RunE = a.withManager(func(ctx context.Context, m *modules.Manager, args []string) error {
		keys, err := store.ParseKeys(*key)
		if err != nil && cmd.Flags().Changed("key") {
			text, unread := config.ReadText(a.path(*key))
			if keys, err = store.ParseKeys(text); err != nil {
				return fmt.Errorf("--key %.80s: %w", *key, cmp.Or(unread, err))
			}
		}
		return run(ctx, m, args, keys)
	})
	return cmd
}

func (a *app) updatePins(dryRun bool) runner {
	return a.withManager(func(ctx context.Context, m *modules.Manager, args []string) error {
		lock, changed, err := m.Update(ctx, cmp.Or(args...), dryRun)
		if err == nil && !changed {
			m.Say("Up to date: " + countPins(lock))
		} else if err == nil && dryRun {
			m.Say("Nothing was changed; `sluice mod update` pins these")
		}
		return err
	})
}

// countPins counts what a lock pins, as in "2 modules and 1 pack".
func countPins(lock store.Lock) string {
	count := len(slices.DeleteFunc(lock.Names(), store.IsRemote))
	if count == len(lock) {
		return terminal.Count(count, "module")
	}
	return terminal.Count(count, "module") + " and " + terminal.Count(len(lock)-count, "pack")
}
