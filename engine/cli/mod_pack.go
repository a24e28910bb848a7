package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
)

// bundleSuffix ends the name of a file that holds a pack with all of its files.
const bundleSuffix = ".pack"

// packFileOf returns the path of the pack that an argument names, or "". A folder names the pack that has its name, unless it is a module's.
func (g *globals) packFileOf(arg string) string {
	if slices.Contains([]string{".toml", bundleSuffix}, strings.ToLower(filepath.Ext(arg))) && !store.IsRemote(arg) {
		return arg
	}
	name := filepath.Join(arg, filepath.Base(g.path(arg))+".toml")
	if _, err := os.Stat(filepath.Join(g.path(arg), examplesFile)); err == nil {
		return ""
	} else if _, err := os.Stat(g.path(name)); err != nil {
		return ""
	}
	return name
}

// A packListing is what `mod inspect` shows of a pack.
type packListing struct {
	config.Pack
	SHA256 string `json:"sha256"`
	// Rules has each one's description or else its test, and Files the size of each.
	Rules map[string]string `json:"rules"`
	Files map[string]int    `json:"files"`
}

func inspectPack(out io.Writer, f format, shown string, data []byte) error {
	pack, err := config.ReadPack(shown, data)
	if err != nil {
		return err
	}
	pack.Source = shown
	l := packListing{pack, store.Digest(data), map[string]string{}, map[string]int{}}
	lines := []string{strings.TrimSpace("pack " + pack.Name + " " + pack.Version), "sha256:" + l.SHA256}
	for _, field := range [][2]string{{"description", pack.Description}, {"licence", pack.License}, {"extends", strings.Join(pack.Extends, ", ")}} {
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

// testPack runs the examples of a pack's own rules, with none of the project's changes to them. What it extends is as the project has pinned it.
func (g *globals) testPack(cmd *cobra.Command, m moduleSet, source string) error {
	options := g.options()
	options.NoProject, options.Sets = true, append(slices.Clone(options.Sets), extendsSetting([]string{source}))
	p, err := project.Open(cmd.Context(), m.Settings.Dir, options)
	if err != nil {
		return err
	}
	defer p.Close()
	var names []string
	packs := p.Config().Packs
	for _, spec := range p.Config().RuleSpecs() {
		if strings.HasPrefix(spec.Name, packs[len(packs)-1].Name+"/") {
			names = append(names, spec.Name)
		}
	}
	return testRules(cmd, p, names)
}

// vetPack makes sure that others could use a pack, and that each of its scripts loads.
func (m moduleSet) vetPack(ctx context.Context, shown string, data []byte) (config.Pack, error) {
	pack, err := config.ParsePack(shown, data)
	for _, name := range pack.Scripts() {
		if _, err := m.LoadScript(ctx, name, pack.Files[name], 0); err != nil {
			return pack, incomplete{fmt.Errorf("%s cannot be used: %w", shown, err)}
		}
	}
	return pack, err
}

// buildPack writes a pack and its files as one file.
func (m moduleSet) buildPack(cmd *cobra.Command, g *globals, file, output string) error {
	output = cmp.Or(output, strings.TrimSuffix(file, filepath.Ext(file))+bundleSuffix)
	data, err := m.fetch(cmd.Context(), g.path(file))
	if err != nil {
		return err
	}
	pack, err := m.vetPack(cmd.Context(), file, data)
	if err != nil {
		return err
	} else if err := store.WriteFile(g.path(output), data); err != nil {
		return incomplete{err}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Built %s: %d bytes, %s, %s\n  sha256:%s\n", output, len(data),
		terminal.Count(len(pack.Rules), "rule"), terminal.Count(len(pack.Files), "file"), store.Digest(data))
	return nil
}
