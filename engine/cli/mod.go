package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/rules"
)

func (a *app) modCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mod",
		Short: "Write, share and pin scripts, wasm modules and rule packs",
		Example: "  sluice mod new house && sluice mod build house && sluice mod push house/house.wasm oci://registry.example/team/house:1.0\n" +
			"  sluice mod add house oci://registry.example/team/house:1.0",
		Args: cobra.NoArgs,
		RunE: showHelp,
	}
	cmd.AddCommand(a.modNewCommand(), a.modBuildCommand(), a.modTestCommand(), a.modSignCommand(), a.modPushCommand())
	cmd.AddCommand(a.pinCommands()...)
	cmd.AddCommand(withFormats(&cobra.Command{
		Use:   "list",
		Short: "Show the project's modules and packs, their pins, and what uses each",
		Args:  cobra.NoArgs,
		RunE:  a.withManager(a.listModules),
	}), withFormats(&cobra.Command{
		Use:     "inspect NAME|FILE|ADDRESS",
		Short:   "Show the checkers and tools of a module or a script, or a pack's rules and files",
		Example: "  sluice mod inspect std\n  sluice mod inspect house/house.wasm\n  sluice mod inspect house.toml",
		Args:    cobra.ExactArgs(1),
		RunE:    a.withManager(a.inspect),
	}))
	return cmd
}

// withManager gives a command the package manager of the project around the working folder.
func (a *app) withManager(run func(context.Context, *modules.Manager, []string) error) runner {
	return func(cmd *cobra.Command, args []string) error {
		m, err := modules.NewManager(a.options.Sources(a.dir), a.options.CacheDir)
		if err != nil {
			return err
		}
		defer m.Host.Close()
		m.Host.Log = a.options.GuestLog
		m.Say = func(line string) { a.stdout.Linef("%s", line) }
		m.Warn = func(line string) { a.stderr.Linef("sluice: %s", line) }
		if err = run(cmd.Context(), m, args); errors.As(err, new(modules.IncompleteError)) {
			return incomplete{err}
		}
		return err
	}
}

func (a *app) listModules(_ context.Context, m *modules.Manager, _ []string) error {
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

func (a *app) inspect(ctx context.Context, m *modules.Manager, args []string) error {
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
