package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/rules"
)

// withManager gives a command the package manager of the project around the working folder.
func (a *app) withManager(run func(context.Context, *modules.Manager, []string) error) handler {
	return func(ctx context.Context, args []string) error {
		m, err := modules.NewManager(a.options.Sources(a.dir), a.options.CacheDir)
		if err != nil {
			return err
		}
		defer m.Host.Close()
		m.Host.Log = a.options.GuestLog
		m.Say = func(line string) { a.stdout.Linef("%s", line) }
		m.Warn = func(line string) { a.stderr.Notef("%s", line) }
		return run(ctx, m, args)
	}
}

// trustedKeys returns the public keys that --key gives or names, if any.
func (a *app) trustedKeys() ([]string, error) {
	if a.publicKey == nil {
		return nil, nil
	}
	keys, err := store.ParseKeys(*a.publicKey)
	if err != nil {
		text, unread := config.ReadText(a.path(*a.publicKey))
		if keys, err = store.ParseKeys(text); err != nil {
			return nil, fmt.Errorf("--key %.80s: %w", *a.publicKey, cmp.Or(unread, err))
		}
	}
	return keys, nil
}

func (a *app) modAdd(ctx context.Context, m *modules.Manager, args []string) error {
	keys, err := a.trustedKeys()
	if err != nil {
		return err
	}
	return m.Add(ctx, args, keys)
}

func (a *app) modLoad(ctx context.Context, m *modules.Manager, args []string) error {
	keys, err := a.trustedKeys()
	if err != nil {
		return err
	}
	return m.LoadArchive(ctx, args[0], keys)
}

func (a *app) modUpdate(dryRun bool) handler {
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

func modRemove(ctx context.Context, m *modules.Manager, args []string) error {
	return m.Remove(ctx, args[0])
}

func modSync(ctx context.Context, m *modules.Manager, _ []string) error {
	lock, err := m.Sync(ctx)
	if err == nil {
		m.Say(countPins(lock) + " here and as pinned")
	}
	return err
}

func modSave(_ context.Context, m *modules.Manager, args []string) error {
	lock, err := m.SaveArchive(args[0])
	if err == nil {
		m.Say("Saved " + countPins(lock) + " to " + args[0])
	}
	return err
}

// countPins counts what a lock pins, as in "2 modules and 1 pack".
func countPins(lock store.Lock) string {
	count := len(slices.DeleteFunc(lock.Names(), store.IsRemote))
	if count == len(lock) {
		return terminal.Count(count, "module")
	}
	return terminal.Count(count, "module") + " and " + terminal.Count(len(lock)-count, "pack")
}

func (a *app) modList(_ context.Context, m *modules.Manager, _ []string) error {
	all, err := m.List()
	if err != nil {
		return err
	}
	return a.show(all, func() {
		if len(all) == 0 {
			m.Say("The project has no modules or packs; `sluice mod add SOURCE` adds one")
		}
		for _, l := range all {
			m.Say(strings.Join(strings.Fields(l.Kind+" "+l.Name+" "+l.Version), " "))
			a.stdout.Fields("  %-8s %s\n", [][2]string{
				{"source", l.Source}, {"licence", l.License}, {"sha256", cmp.Or(l.SHA256, "not pinned")}, {"key", l.Key},
				{"used by", cmp.Or(strings.Join(l.UsedBy, ", "), "nothing")}, {"problem", terminal.Line(l.Problem)},
			})
		}
	})
}

func (a *app) modInspect(ctx context.Context, m *modules.Manager, args []string) error {
	data, err := m.Bytes(ctx, args[0])
	if err != nil {
		return err
	} else if modules.IsPack(args[0], data) {
		return a.inspectPack(args[0], data)
	}
	module, err := m.Describe(ctx, args[0], data)
	if err != nil {
		return err
	}
	return a.show(module, func() { a.stdout.Module(module) })
}

// A packListing is what `mod inspect` shows of a pack.
type packListing struct {
	config.Pack
	SHA256 string `json:"sha256"`
	// Rules has each rule's description or else its test, and Files has each file's size.
	Rules map[string]string `json:"rules"`
	Files map[string]int    `json:"files"`
}

func (a *app) inspectPack(shown string, data []byte) error {
	pack, err := config.ParseLocalPack(shown, data)
	if err != nil {
		return err
	}
	pack.Source = shown
	l := packListing{pack, rules.Digest(data), map[string]string{}, map[string]int{}}
	for name, rule := range pack.Rules {
		l.Rules[name] = cmp.Or(rule.Description, rule.Test())
	}
	for name, file := range pack.Files {
		l.Files[name] = len(file)
	}
	return a.show(l, func() {
		out := a.stdout
		out.Linef("%s", strings.TrimSpace("pack "+pack.Name+" "+pack.Version))
		out.Linef("sha256:%s", l.SHA256)
		out.Fields("%s: %s\n", [][2]string{
			{"description", terminal.Line(pack.Description)}, {"licence", pack.License}, {"extends", strings.Join(pack.Extends, ", ")},
		})
		out.Linef("")
		for _, name := range slices.Sorted(maps.Keys(l.Rules)) {
			out.Linef("%s", strings.TrimSuffix(fmt.Sprintf("rule %s: %.200s", name, l.Rules[name]), ": "))
		}
		for _, name := range slices.Sorted(maps.Keys(pack.Modules)) {
			out.Linef("module %s: %s", name, pack.Modules[name])
		}
		for _, name := range slices.Sorted(maps.Keys(l.Files)) {
			out.Linef("file %s: %d bytes", name, l.Files[name])
		}
	})
}
