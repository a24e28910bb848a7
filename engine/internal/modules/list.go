package modules

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// A Listing is one module or pack of the project.
type Listing struct {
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

// List returns the project's packs, and then its modules.
func (m *Manager) List() ([]Listing, error) {
	lock, err := m.lock()
	all := []Listing{}
	add := func(l Listing, pin store.Pin, users []string, problem error) {
		l.Name, l.Version, l.License = cmp.Or(l.Name, pin.Name), cmp.Or(l.Version, pin.Version), cmp.Or(l.License, pin.License)
		l.SHA256, l.Key, l.UsedBy = pin.SHA256, store.Fingerprint(pin.Key), append([]string{}, users...)
		if problem != nil {
			l.Problem = problem.Error()
		}
		all = append(all, l)
	}
	for _, pack := range m.Settings.Packs {
		listing := Listing{Name: pack.Name, Kind: "pack", Source: pack.Source, Version: pack.Version, License: pack.License}
		add(listing, lock[pack.Source], m.extenders(pack), pack.Err)
	}
	for _, name := range m.Names() {
		_, problem := m.read(name)
		add(Listing{Name: name, Kind: "module", Source: m.Settings.Modules[name]}, lock[name], m.users(name), problem)
	}
	return all, err
}

// extenders names the project, and each pack, that extends a pack.
func (m *Manager) extenders(pack config.Pack) (names []string) {
	if entryFor(pack, m.Settings.Dir, m.Settings.Extends) != "" {
		names = append(names, "the project")
	}
	for _, other := range m.Settings.Packs {
		if entryFor(pack, filepath.Dir(other.File), other.Extends) != "" {
			names = append(names, "pack "+other.Name)
		}
	}
	return names
}

// entryFor returns the entry that names a pack in an extends whose paths start from dir, or "" if none does.
func entryFor(pack config.Pack, dir string, extends []string) string {
	for _, source := range extends {
		if source == cmp.Or(pack.File, pack.Source) || pack.File == filepath.Join(dir, source) {
			return source
		}
	}
	return ""
}

// users names the rules, tools and stages that call a module.
func (m *Manager) users(module string) (names []string) {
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
