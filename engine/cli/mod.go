package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/rules"
)

func newModCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mod",
		Short: "Write, share and pin scripts, wasm modules and rule packs",
		Example: "  sluice mod new house && sluice mod build house && sluice mod push house/house.wasm oci://registry.example/team/house:1.0\n" +
			"  sluice mod add house oci://registry.example/team/house:1.0",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		newModNewCommand(g), newModBuildCommand(g), newModTestCommand(g), newModSignCommand(g), newModPushCommand(g),
		newModAddCommand(g), newModUpdateCommand(g), newModOutdatedCommand(g), newModRemoveCommand(g),
		newModSyncCommand(g), newModSaveCommand(g), newModLoadCommand(g), newModListCommand(g), newModInspectCommand(g),
	)
	return cmd
}

// withManager gives a command the package manager of the project around the working folder.
func (g *globals) withManager(run func(*cobra.Command, *modules.Manager, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		m, err := modules.NewManager(g.sources(), cacheDir())
		if err != nil {
			return err
		}
		defer m.Host.Close()
		m.Host.Log = g.guestLog()
		m.Say = func(line string) { fmt.Fprintln(cmd.OutOrStdout(), terminal.Line(line)) }
		m.Warn = func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), "sluice:", terminal.Line(line)) }
		if err = run(cmd, m, args); errors.As(err, new(modules.IncompleteError)) {
			return incomplete{err}
		}
		return err
	}
}

func newModListCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Show the project's modules and packs, their pins, and what uses each", Args: cobra.NoArgs}
	format := addFormatFlag(cmd)
	cmd.RunE = g.withManager(func(cmd *cobra.Command, m *modules.Manager, _ []string) error {
		all, err := m.List()
		switch {
		case err != nil:
			return err
		case *format == jsonFormat:
			return writeJSON(cmd.OutOrStdout(), all)
		case len(all) == 0:
			m.Say("The project has no modules or packs; `sluice mod add SOURCE` adds one")
		}
		for _, l := range all {
			m.Say(strings.Join(strings.Fields(l.Kind+" "+l.Name+" "+l.Version), " "))
			for _, field := range [][2]string{
				{"source", l.Source}, {"licence", l.License}, {"sha256", cmp.Or(l.SHA256, "not pinned")}, {"key", l.Key},
				{"used by", cmp.Or(strings.Join(l.UsedBy, ", "), "nothing")}, {"problem", l.Problem},
			} {
				if field[1] != "" {
					m.Say(fmt.Sprintf("  %-8s %s", field[0], field[1]))
				}
			}
		}
		return nil
	})
	return cmd
}

func newModInspectCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "inspect NAME|FILE|ADDRESS",
		Short:   "Show the checkers and tools of a module or a script, or a pack's rules and files",
		Example: "  sluice mod inspect std\n  sluice mod inspect house/house.wasm\n  sluice mod inspect house.toml",
		Args:    cobra.ExactArgs(1),
	}
	format := addFormatFlag(cmd)
	cmd.RunE = g.withManager(func(cmd *cobra.Command, m *modules.Manager, args []string) error {
		data, err := m.Bytes(cmd.Context(), args[0])
		if err != nil {
			return err
		} else if modules.IsPack(args[0], data) {
			return inspectPack(cmd.OutOrStdout(), *format, args[0], data)
		}
		module, err := m.Describe(cmd.Context(), args[0], data)
		if err != nil {
			return err
		} else if *format == jsonFormat {
			return writeJSON(cmd.OutOrStdout(), module)
		}
		return unwritten(terminal.Module(cmd.OutOrStdout(), module))
	})
	return cmd
}

// A packListing is what `mod inspect` shows of a pack.
type packListing struct {
	config.Pack
	SHA256 string `json:"sha256"`
	// Rules has each rule's description or else its test, and Files has each file's size.
	Rules map[string]string `json:"rules"`
	Files map[string]int    `json:"files"`
}

func inspectPack(out io.Writer, f format, shown string, data []byte) error {
	pack, err := config.ParseLocalPack(shown, data)
	if err != nil {
		return err
	}
	pack.Source = shown
	l := packListing{pack, rules.Digest(data), map[string]string{}, map[string]int{}}
	lines := []string{strings.TrimSpace("pack " + pack.Name + " " + pack.Version), "sha256:" + l.SHA256}
	fields := [][2]string{{"description", pack.Description}, {"licence", pack.License}, {"extends", strings.Join(pack.Extends, ", ")}}
	for _, field := range fields {
		if field[1] != "" {
			lines = append(lines, field[0]+": "+field[1])
		}
	}
	lines = append(lines, "")
	for _, name := range slices.Sorted(maps.Keys(pack.Rules)) {
		l.Rules[name] = cmp.Or(pack.Rules[name].Description, pack.Rules[name].Test())
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("rule %s: %.200s", name, l.Rules[name]), ": "))
	}
	for _, name := range slices.Sorted(maps.Keys(pack.Modules)) {
		lines = append(lines, "module "+name+": "+pack.Modules[name])
	}
	for _, name := range slices.Sorted(maps.Keys(pack.Files)) {
		l.Files[name] = len(pack.Files[name])
		lines = append(lines, fmt.Sprintf("file %s: %d bytes", name, l.Files[name]))
	}
	if f == jsonFormat {
		return writeJSON(out, l)
	}
	for i := range lines {
		lines[i] = terminal.Line(lines[i])
	}
	_, err = fmt.Fprintln(out, strings.Join(lines, "\n"))
	return unwritten(err)
}
