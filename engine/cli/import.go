package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/internal/vale"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "import", Short: "Turn another tool's rules into packs", Args: cobra.NoArgs, RunE: showHelp}
	cmd.AddCommand(a.valeCommand())
	return cmd
}

type valeImport struct {
	*app
	output string
	force  bool
}

func (a *app) valeCommand() *cobra.Command {
	v := &valeImport{app: a}
	cmd := &cobra.Command{
		Use:   "vale .vale.ini|STYLE_FOLDER",
		Short: "Turn a Vale set-up, or one style, into packs",
		Long: "Write a pack for each style, with a rule named after each of its files. " +
			"Each rule that cannot be carried over is named, here and in the pack.\n" +
			"With .vale.ini, the rules get its sections, levels and vocabularies, and the sluice.toml beside it extends the packs.",
		Example: "  sluice import vale .vale.ini\n  sluice import vale styles/Google -o packs/google.toml",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if exists(a.path(args[0])) {
				return v.setup(args[0])
			}
			return v.style(args[0])
		},
	}
	cmd.Flags().StringVarP(&v.output, "output", "o", "",
		"write a style's pack to this `PATH`, and not to standard output; or a set-up's packs into this folder, and not into packs")
	cmd.Flags().BoolVar(&v.force, "force", false, "replace a pack that is there")
	return cmd
}

func (v *valeImport) note(prefix string, notes []string) {
	for _, note := range notes {
		v.stderr.Linef("sluice: %s%s", prefix, note)
	}
}

func packOf(style *vale.Style) ([]byte, error) {
	pack := style.TOML(modules.SafeName(style.Name))
	_, err := config.ParsePack("the pack", pack)
	return pack, err
}

// save writes all of some packs, by their paths, or none if one would replace other bytes.
func (v *valeImport) save(packs map[string][]byte) error {
	for _, file := range slices.Sorted(maps.Keys(packs)) {
		if old, err := os.ReadFile(v.path(file)); err == nil && len(old) > 0 && !bytes.Equal(old, packs[file]) && !v.force {
			return fmt.Errorf("%s is there already, and may hold your edits; choose another name, or pass --force", file)
		}
	}
	for file, pack := range packs {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(v.path(file)), 0o777), store.WriteFile(v.path(file), pack)); err != nil {
			return incomplete{err}
		}
	}
	return nil
}

func (v *valeImport) style(folder string) error {
	style, err := vale.Import(v.path(folder), nil)
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	v.note("", style.Notes())
	pack, err := packOf(style)
	switch {
	case err != nil:
		return err
	case style.Carried() == 0:
		return fmt.Errorf("%s has no rule that Sluice can run", folder)
	case v.output == "":
		_, err := v.stdout.Write(pack)
		return unwritten(err)
	}
	if err = v.save(map[string][]byte{v.output: pack}); err == nil {
		v.stdout.Linef("Wrote %s with %d of %s. Add it with `sluice mod add %[1]s`",
			v.output, style.Carried(), terminal.Count(len(style.Rules), "rule"))
	}
	return err
}

func (v *valeImport) setup(file string) error {
	setup, err := vale.ImportSetup(v.path(file))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	v.note(file+": ", setup.Notes)
	project := filepath.Join(filepath.Dir(file), config.FileName)
	settings, err := os.ReadFile(v.path(project))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s: %w; it must be a file that can be read", project, errors.Unwrap(err))
	}
	packs, folder, carried, all := map[string][]byte{}, cmp.Or(filepath.ToSlash(v.output), "packs"), 0, 0
	for _, style := range setup.Styles {
		v.note(style.Name+"/", style.Notes())
		if carried, all = carried+style.Carried(), all+len(style.Rules); style.Carried() == 0 {
			continue
		}
		source := path.Join(folder, modules.SafeName(style.Name)+".toml")
		if packs[filepath.Join(filepath.Dir(file), source)], err = packOf(style); err != nil {
			return err
		} else if settings, err = config.WithPack(settings, source, source); err != nil {
			return fmt.Errorf("%s: %w", project, err)
		}
	}
	if carried == 0 {
		return fmt.Errorf("%s switches on no rule that Sluice can run; give a section, such as [*.md], a BasedOnStyles", file)
	} else if err := v.save(packs); err != nil {
		return err
	} else if err := store.WriteFile(v.path(project), settings); err != nil {
		return incomplete{err}
	}
	v.stdout.Linef("Wrote %d of %s into %s, which %s extends. Run `sluice check`",
		carried, terminal.Count(all, "rule"), terminal.Count(len(packs), "pack"), project)
	return nil
}
