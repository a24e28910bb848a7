package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine/config"
	"sluice.example/sluice/engine/modules"
	"sluice.example/sluice/wasmhost/store"
)

func newModAddCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "add [NAME] [SOURCE]",
		Short: "Fetch a module and pin its digest in sluice.lock",
		Long: "Fetch a module, list it under [modules] and pin its SHA-256 in sluice.lock.\n" +
			"SOURCE alone takes the module's own name. NAME alone pins anew the source that the project has for it.\n" +
			"With neither, each module of the project that has no pin gets one.",
		Example: "  sluice mod add house oci://registry.example/team/house:1.0\n  sluice mod add https://example.com/house.wasm\n  sluice mod add house",
		Args:    cobra.MaximumNArgs(2),
		RunE: g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
			lock, err := m.Lock()
			if err != nil {
				return err
			}
			switch {
			case len(args) == 2:
				return m.add(cmd, lock, args[0], g.source(m, args[1]))
			case len(args) == 1 && m.Settings.Modules[args[0]] != "":
				return m.add(cmd, lock, args[0], m.Settings.Modules[args[0]])
			case len(args) == 1:
				return m.add(cmd, lock, "", g.source(m, args[0]))
			case len(m.Names()) == 0:
				return errors.New("the project has no [modules]; name one, as in `sluice mod add house ./house.wasm`")
			}
			for _, name := range m.Names() {
				if source := m.Settings.Modules[name]; lock[name].Source == source {
					fmt.Fprintln(cmd.OutOrStdout(), terminal.Line(name), "is pinned already")
				} else if err := m.add(cmd, lock, name, source); err != nil {
					return err
				}
			}
			return nil
		}),
	}
}

// source makes a file's path relative to the workspace.
func (g *globals) source(m moduleSet, arg string) string {
	relative, err := filepath.Rel(m.Settings.Dir, g.path(arg))
	switch {
	case store.IsRemote(arg), err != nil, filepath.IsAbs(arg) && !filepath.IsLocal(relative):
		return arg
	case filepath.IsLocal(relative):
		return "./" + filepath.ToSlash(relative)
	}
	return filepath.ToSlash(relative)
}

// aliasFor makes a name that is safe in a rule and in a path.
func aliasFor(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }), "-")
}

func (m moduleSet) add(cmd *cobra.Command, lock store.Lock, name, source string) error {
	wasm, err := m.fetch(cmd.Context(), source)
	if err != nil {
		return err
	}
	module, err := m.vet(cmd.Context(), source, wasm)
	if err != nil {
		return err
	}
	if name == "" {
		name = aliasFor(module.Name)
		if other, taken := m.Settings.Modules[name]; taken && other != source {
			return fmt.Errorf("the module calls itself %s, which is %s here; to replace that, run `sluice mod add %[1]s %[3]s`", name, other, source)
		}
	}
	if name == "" || name == modules.Std || name != aliasFor(name) {
		return fmt.Errorf("a module cannot be named %q; choose a name of letters, digits and hyphens, as in `sluice mod add house %s`", name, source)
	}
	previous := lock[name]
	lock[name] = store.Pin{Source: source, SHA256: module.Digest}
	if err := m.record(name, wasm, lock); err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Pinned %s to sha256:%s\n", name, module.Digest)
	if previous.SHA256 != "" && previous.SHA256 != module.Digest {
		fmt.Fprintf(out, "  it was sha256:%s\n", previous.SHA256)
	}
	for _, checker := range module.Checkers {
		fmt.Fprintln(out, terminal.Line(fmt.Sprintf("  wasm = %q  # %s", name+"/"+checker.Name, checker.Description)))
	}
	return nil
}

// record writes the cache, the lock and then the configuration, so that a stop in between breaks nothing that worked.
func (m moduleSet) record(name string, wasm []byte, lock store.Lock) error {
	file := cmp.Or(m.Settings.File, filepath.Join(m.Settings.Dir, config.FileName))
	var edited []byte
	if source := lock[name].Source; m.Settings.Modules[name] != source {
		data, err := os.ReadFile(file)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			edited, err = config.WithModule(data, name, source)
		}
		if err != nil {
			return fmt.Errorf("cannot edit %s: %w", config.FileName, err)
		}
	}
	maps.DeleteFunc(lock, func(other string, _ store.Pin) bool { return other != name && m.Settings.Modules[other] == "" })
	text, err := lock.Encode()
	if err == nil {
		err = m.Store.Put(wasm)
	}
	if err == nil {
		err = store.WriteFile(m.LockFile(), text)
	}
	if err == nil && edited != nil {
		err = store.WriteFile(file, edited)
	}
	if err != nil {
		return incomplete{err}
	}
	return nil
}

// pinned is the lock, once every module that needs a pin has one.
func (m moduleSet) pinned(cmd *cobra.Command) (store.Lock, error) {
	for _, name := range m.Names() {
		if pin, err := m.Pin(name); err != nil {
			return nil, err
		} else if pin.SHA256 == "" {
			fmt.Fprintln(cmd.ErrOrStderr(), "sluice:", terminal.Line(fmt.Sprintf("%s is a file with no pin, and is left out; `sluice mod add %[1]s` pins it", name)))
		}
	}
	return m.Lock()
}

func newModSyncCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "sync",
		Short: "Fetch the modules that sluice.lock names",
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
					fmt.Fprintln(cmd.OutOrStdout(), terminal.Line("Fetched "+name+" from "+lock[name].Source))
				}
			}
			if len(failures) > 0 {
				return incomplete{errors.Join(failures...)}
			}
			fmt.Fprintln(cmd.OutOrStdout(), terminal.Count(len(lock), "module"), "here and as pinned")
			return nil
		}),
	}
}

func newModSaveCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "save ARCHIVE",
		Short:   "Write the pinned modules to one archive, for an offline machine",
		Example: "  sluice mod save modules.tar.gz",
		Args:    cobra.ExactArgs(1),
		RunE: g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
			lock, err := m.pinned(cmd)
			if err != nil {
				return err
			} else if len(lock) == 0 {
				return errors.New("no module is pinned, so there is nothing to save; std is inside the binary")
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
			fmt.Fprintf(cmd.OutOrStdout(), "Saved %s to %s\n", terminal.Count(len(lock), "module"), args[0])
			return nil
		}),
	}
}

func newModLoadCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "load ARCHIVE",
		Short:   "Put the modules of an archive in this machine's cache",
		Example: "  sluice mod load modules.tar.gz",
		Args:    cobra.ExactArgs(1),
		RunE: g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
			file, err := os.Open(g.path(args[0]))
			if err != nil {
				return err
			}
			defer file.Close()
			lock, err := m.Store.Unbundle(file)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			for _, name := range slices.Sorted(maps.Keys(lock)) {
				fmt.Fprintln(cmd.OutOrStdout(), terminal.Line("Loaded "+name+", sha256:"+lock[name].SHA256))
			}
			return nil
		}),
	}
}
