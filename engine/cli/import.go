package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/internal/vale"
)

func (a *app) importVale(_ context.Context, args []string) error {
	if exists(a.path(args[0])) {
		return a.importSetup(args[0])
	}
	return a.importStyle(args[0])
}

func (a *app) noteEach(prefix string, notes []string) {
	for _, note := range notes {
		a.stderr.Notef("%s%s", prefix, note)
	}
}

func packOf(style *vale.Style) ([]byte, error) {
	pack := style.TOML(modules.SafeName(style.Name))
	_, err := config.ParsePack("the pack", pack)
	return pack, err
}

// savePacks writes all of some packs, by their paths, or none if one would replace other bytes.
func (a *app) savePacks(packs map[string][]byte) error {
	for _, file := range slices.Sorted(maps.Keys(packs)) {
		if old, err := os.ReadFile(a.path(file)); err == nil && len(old) > 0 && !bytes.Equal(old, packs[file]) && !a.force {
			return fmt.Errorf("%s is there already, and may hold your edits; choose another name, or pass --force", file)
		}
	}
	for file, pack := range packs {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(a.path(file)), 0o777), store.WriteFile(a.path(file), pack)); err != nil {
			return failure.Incomplete(err)
		}
	}
	return nil
}

func (a *app) importStyle(folder string) error {
	style, err := vale.Import(a.path(folder), nil)
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	a.noteEach("", style.Notes())
	pack, err := packOf(style)
	switch {
	case err != nil:
		return err
	case style.Carried() == 0:
		return fmt.Errorf("%s has no rule that Sluice can run", folder)
	case a.output == "":
		_, err := a.stdout.Write(pack)
		return unwritten(err)
	}
	if err = a.savePacks(map[string][]byte{a.output: pack}); err == nil {
		a.stdout.Linef("Wrote %s with %d of %s. Add it with `sluice mod add %[1]s`",
			a.output, style.Carried(), terminal.Count(len(style.Rules), "rule"))
	}
	return err
}

func (a *app) importSetup(file string) error {
	setup, err := vale.ImportSetup(a.path(file))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	a.noteEach(file+": ", setup.Notes)
	project := filepath.Join(filepath.Dir(file), config.FileName)
	settings, err := os.ReadFile(a.path(project))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s: %w; it must be a file that can be read", project, errors.Unwrap(err))
	}
	packs, folder, carried, all := map[string][]byte{}, cmp.Or(filepath.ToSlash(a.output), "packs"), 0, 0
	for _, style := range setup.Styles {
		a.noteEach(style.Name+"/", style.Notes())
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
	} else if err := a.savePacks(packs); err != nil {
		return err
	} else if err := store.WriteFile(a.path(project), settings); err != nil {
		return failure.Incomplete(err)
	}
	a.stdout.Linef("Wrote %d of %s into %s, which %s extends. Run `sluice check`",
		carried, terminal.Count(all, "rule"), terminal.Count(len(packs), "pack"), project)
	return nil
}
