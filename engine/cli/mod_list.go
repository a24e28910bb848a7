package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// A listing is one module or pack of the project.
type listing struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Source  string `json:"source"`
	Version string `json:"version"`
	License string `json:"license"`
	SHA256  string `json:"sha256"`
	// Key is the fingerprint of the key that must have signed it.
	Key    string   `json:"key"`
	UsedBy []string `json:"used_by"`
	// Problem says why it cannot be used now.
	Problem string `json:"problem,omitempty"`
}

func newModListCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Show the project's modules and packs, their pins, and what uses each", Args: cobra.NoArgs}
	format := addFormatFlag(cmd)
	cmd.RunE = g.withModules(func(cmd *cobra.Command, m moduleSet, _ []string) error {
		all, err := m.listings()
		out := cmd.OutOrStdout()
		switch {
		case err != nil:
			return err
		case *format == jsonFormat:
			return writeJSON(out, all)
		case len(all) == 0:
			fmt.Fprintln(out, "The project has no modules or packs; `sluice mod add SOURCE` adds one")
		}
		for _, l := range all {
			l.write(out)
		}
		return nil
	})
	return cmd
}

func (l listing) write(out io.Writer) {
	fmt.Fprintln(out, terminal.Line(strings.Join(strings.Fields(l.Kind+" "+l.Name+" "+l.Version), " ")))
	for _, field := range [][2]string{
		{"source", l.Source}, {"licence", l.License}, {"sha256", cmp.Or(l.SHA256, "not pinned")}, {"key", l.Key},
		{"used by", cmp.Or(strings.Join(l.UsedBy, ", "), "nothing")}, {"problem", l.Problem},
	} {
		if field[1] != "" {
			fmt.Fprintf(out, "  %-8s %s\n", field[0], terminal.Line(field[1]))
		}
	}
}

func (m moduleSet) listings() ([]listing, error) {
	lock, err := m.Lock()
	all := []listing{}
	add := func(l listing, pin store.Pin, problem error) {
		l.Name, l.Version, l.License = cmp.Or(l.Name, pin.Name), cmp.Or(l.Version, pin.Version), cmp.Or(l.License, pin.License)
		l.SHA256, l.Key, l.UsedBy = pin.SHA256, pin.Fingerprint(), append([]string{}, l.UsedBy...)
		if problem != nil {
			l.Problem = problem.Error()
		}
		all = append(all, l)
	}
	for _, pack := range m.Settings.Packs {
		add(listing{Name: pack.Name, Kind: "pack", Source: pack.Source, Version: pack.Version, License: pack.License, UsedBy: m.extenders(pack)}, lock[pack.Source], pack.Err)
	}
	for _, name := range m.Names() {
		_, problem := m.Read(name)
		add(listing{Name: name, Kind: "module", Source: m.Settings.Modules[name], UsedBy: m.users(name)}, lock[name], problem)
	}
	return all, err
}

// extenders names the project, and each pack, that extends a pack.
func (m moduleSet) extenders(pack config.Pack) (names []string) {
	if m.written(pack) != "" {
		names = append(names, "the project")
	}
	for _, other := range m.Settings.Packs {
		if slices.ContainsFunc(other.Extends, func(source string) bool { return isSourceOf(pack, filepath.Dir(other.File), source) }) {
			names = append(names, "pack "+other.Name)
		}
	}
	return names
}

func isSourceOf(pack config.Pack, dir, source string) bool {
	return source == pack.Source && pack.File == "" || pack.File == filepath.Join(dir, source) || pack.File == source
}

// written returns a pack's entry in extends, or "" if it has none.
func (m moduleSet) written(pack config.Pack) string {
	for _, source := range m.Settings.Extends {
		if isSourceOf(pack, m.Settings.Dir, source) {
			return source
		}
	}
	return ""
}

// users names the rules, tools and stages that call a module.
func (m moduleSet) users(module string) (names []string) {
	calls := func(spec rules.Spec) bool { return strings.HasPrefix(spec.Wasm+spec.Expr, module+"/") && !spec.IsOff() }
	for _, spec := range m.Settings.RuleSpecs() {
		if calls(spec) {
			names = append(names, "rule "+spec.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Settings.Tools)) {
		if strings.HasPrefix(m.Settings.Tools[name].Wasm, module+"/") {
			names = append(names, "tool "+name)
		}
	}
	var visit func([]workflow.Spec)
	visit = func(stages []workflow.Spec) {
		for _, stage := range stages {
			if slices.ContainsFunc(slices.Concat(stage.Checks, stage.Observe), calls) {
				names = append(names, "stage "+stage.Name)
			}
			visit(stage.Stages)
		}
	}
	visit(m.Settings.Stages)
	return names
}

func newModRemoveCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME",
		Short:   "Take a module or a pack out of sluice.toml and sluice.lock",
		Example: "  sluice mod remove house",
		Args:    cobra.ExactArgs(1),
		RunE: g.withPinner(nil, func(_ context.Context, p *pinner, args []string) (err error) {
			if pack, isPack := p.packNamed(args[0]); isPack && !p.Settings.FromProject("modules", args[0]) {
				err = p.removePack(pack)
			} else {
				err = p.removeModule(args[0])
			}
			if err != nil {
				return err
			}
			return p.save()
		}),
	}
}

func (p *pinner) removeModule(name string) error {
	_, pinned := p.lock[name]
	switch source := p.Settings.Modules[name]; {
	case source == "" && !pinned:
		return fmt.Errorf("the project has no module or pack named %q; `sluice mod list` shows them", name)
	case source != "" && !p.Settings.FromProject("modules", name):
		return fmt.Errorf("module %s is named at %s, and not by the project; remove it there, or remove its pack", name, strings.Join(p.Settings.Origins("modules", name), ", "))
	}
	delete(p.lock, name)
	p.say("Removed module %s", name)
	if users := p.users(name); users != nil {
		p.say("  these still name it, so change or remove them: %s", strings.Join(users, ", "))
	}
	if p.Settings.Modules[name] == "" {
		return nil
	}
	return p.edit(func(file []byte) ([]byte, error) { return config.WithoutModule(file, name) })
}

func (p *pinner) removePack(pack config.Pack) error {
	source := p.written(pack)
	if source == "" || !p.Settings.FromProject("extends") {
		return fmt.Errorf("the project's own extends does not name %s; `sluice mod list` shows what does", pack.Source)
	}
	sources := p.g.sources()
	rest := slices.DeleteFunc(slices.Clone(p.Settings.Extends), func(other string) bool { return other == source })
	sources.Sets, sources.SkipBadPacks = append(slices.Clone(sources.Sets), extendsSetting(rest)), true
	settings, err := config.Load(sources)
	if err != nil {
		return err
	}
	p.Settings = settings
	p.say("Removed pack %s", cmp.Or(pack.Name, pack.Source))
	for _, spec := range settings.RuleSpecs() {
		if strings.HasPrefix(spec.Name, pack.Name+"/") && spec.Test() == "" {
			p.say("  %s still changes its rule %s; remove that", strings.Join(settings.Origins("rules", spec.Name), ", "), spec.Name)
		}
	}
	return p.edit(func(file []byte) ([]byte, error) { return config.WithPack(file, source, "") })
}
