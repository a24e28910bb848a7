package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
)

const mostPacks = 100

// A stack merges packs into a lower layer of settings, before any are decoded.
// If a pack's rules were a second kind of rule, they would need their own overrides, errors and listing.
type stack struct {
	*Config
	sources Sources
	// rules and modules are the values so far, and origins their lines.
	rules, modules map[string]any
	origins        origins
	// own has the modules that the project names itself.
	own map[string]any
	// open has the sources of the packs being read, the outermost first.
	open []string
	// private has the globs of the files that no pack may be or hold.
	private []string
	// beneath has, by a pack's source, its own name and the names of all that it extends.
	beneath map[string][]string
}

// addPacks puts the rules and modules of the packs beneath all that m holds.
func (c *Config) addPacks(m *merger, sources Sources) error {
	key := workflow.Key{"extends"}
	if m.values["extends"] != nil {
		if err := decodeInto(key, m.values["extends"], &c.Extends); err != nil {
			return err
		}
	}
	s := &stack{Config: c, sources: sources, origins: origins{}, beneath: map[string][]string{}}
	s.rules, s.modules = map[string]any{}, map[string]any{}
	if workspace, _ := m.values["workspace"].(map[string]any); workspace["private"] != nil {
		if err := decodeInto(workflow.Key{"workspace", "private"}, workspace["private"], &s.private); err != nil {
			return err
		}
	}
	s.own, _ = m.values["modules"].(map[string]any)
	// The draft pack lies beneath all others, so that they and the project can change its rules.
	// It is listed only if one of them names it.
	if err := s.extend(c.Dir, workflow.DraftPack, origin{}); err != nil {
		return err
	}
	for name := range s.rules {
		c.Draft = append(c.Draft, rules.Spec{Name: name})
	}
	c.Packs = nil
	for i, source := range c.Extends {
		if err := s.extend(cmp.Or(c.origins.of(key).dir, c.Dir), source, c.origins.of(key.With(i))); err != nil {
			return err
		}
	}
	for name, below := range map[string]map[string]any{"rules": s.rules, "modules": s.modules} {
		above, isTable := m.values[name].(map[string]any)
		if m.values[name] != nil && !isTable {
			continue // Decoding reports it.
		}
		if name == "modules" {
			maps.Copy(below, above)
		} else if err := s.overrideRules(above); err != nil {
			return err
		}
		m.values[name] = below
	}
	for key, from := range s.origins {
		if above, ok := c.origins[key]; ok && !strings.HasPrefix(key, "modules") {
			above.order = from.order // A rule keeps its place in the list when the project changes it.
			from = above
		} else if ok {
			continue
		}
		c.origins[key] = from
	}
	return nil
}

// extend adds a pack after those that it extends. Dir is the folder of the file that names it, at the place from.
func (s *stack) extend(dir, source string, from origin) error {
	pack := s.resolve(dir, source)
	if i := slices.Index(s.open, pack.Source); i >= 0 {
		return fmt.Errorf("%s: these packs extend each other in a circle: %s; remove one of them from extends",
			from.place(source), strings.Join(append(s.open[i:], pack.Source), " → "))
	} else if slices.ContainsFunc(s.Packs, func(p Pack) bool { return p.Source == pack.Source }) {
		return nil
	} else if len(s.Packs)+len(s.open) >= mostPacks {
		return fmt.Errorf("%s: there are more packs than the limit of %d; merge some", from.place(source), mostPacks)
	}
	data, err := s.read(pack)
	var file *packFile
	var files FileReader
	if !store.IsRemote(source) {
		files = FolderReader(filepath.Dir(pack.File), s.private)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", from.place(source), err)
	} else if file, err = parsePack(pack.Source, data, files); err == nil {
		file.Source, file.File = pack.Source, pack.File
		err = s.add(file)
	}
	if err != nil && s.sources.SkipBadPacks {
		pack.Err, err = err, nil
		s.Packs = append(s.Packs, pack)
	}
	return err
}

// resolve returns a pack with only its source and its file.
func (s *stack) resolve(dir, source string) Pack {
	if store.IsRemote(source) || slices.Contains(BuiltInPacks(), source) {
		return Pack{Source: source}
	}
	file := filepath.FromSlash(strings.ReplaceAll(source, `\`, "/"))
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	shown, err := filepath.Rel(s.Dir, file)
	if err != nil {
		shown = file
	}
	return Pack{Source: filepath.ToSlash(shown), File: file}
}

func (s *stack) read(pack Pack) ([]byte, error) {
	switch {
	case store.IsRemote(pack.Source):
		return s.sources.ReadPack(s.Dir, pack.Source)
	case pack.File == "":
		return BuiltInPack(pack.Source)
	case s.sources.Overlay[pack.File] != nil:
		return s.sources.Overlay[pack.File], nil
	}
	data, err := s.readLocal(pack)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no pack %s; name a file, an address, or one of %s",
			pack.Source, strings.Join(BuiltInPacks(), ", "))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", pack.Source, err)
	}
	return data, nil
}

// readLocal looks before it opens, since a named pipe would never answer.
func (s *stack) readLocal(pack Pack) ([]byte, error) {
	target, _ := filepath.EvalSymlinks(pack.File)
	policy := workspace.Policy{Private: s.private}
	switch info, err := os.Stat(pack.File); {
	case err != nil:
		return nil, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file; name the pack's .toml file")
	case policy.IsPrivate(pack.Source) || policy.IsPrivate(filepath.Base(target)):
		return nil, rules.ErrPrivate
	case info.Size() > 2*largestBundle:
		return nil, errTooLarge
	}
	data, err := os.ReadFile(pack.File)
	return data, errors.Unwrap(err)
}

// checkOwnership refuses a pack that has another's name, or a rule whose name is not of that pack or of one that it extends.
func (s *stack) checkOwnership(p *packFile) error {
	i := slices.IndexFunc(s.Packs, func(other Pack) bool { return other.Name == p.Name })
	if i >= 0 {
		return wrong(workflow.Key{"name"}, "%s and %s are both named %s, so one would replace the other's rules; "+
			"rename one, or take it out of extends", s.Packs[i].Source, p.Source, p.Name)
	} else if p.Name == workflow.DraftPack && p.Source != p.Name {
		return wrong(workflow.Key{"name"}, "%s is a built-in pack that every stage gets; choose another name", p.Name)
	}
	owned := []string{p.Name, workflow.DraftPack}
	for _, source := range p.Extends {
		owned = append(owned, s.beneath[s.resolve(filepath.Dir(p.File), source).Source]...)
	}
	s.beneath[p.Source] = slices.Compact(slices.Sorted(slices.Values(owned)))
	for _, name := range slices.Sorted(maps.Keys(p.Rules)) {
		if owner, own, hasOwner := strings.Cut(name, "/"); hasOwner && !slices.Contains(owned, owner) && !s.sources.SkipBadPacks {
			return wrong(workflow.Key{"rules", name}, "a pack can name only its own rules and those of packs that it extends; "+
				"call this one %s, or add pack %s to its extends", own, owner)
		}
	}
	return nil
}

func (s *stack) add(p *packFile) error {
	s.open = append(s.open, p.Source)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	for i, source := range p.Extends {
		if err := s.extend(filepath.Dir(p.File), source, p.origins.of(workflow.Key{"extends"}.With(i))); err != nil {
			return err
		}
	}
	if err := cmp.Or(s.checkOwnership(p), s.addModules(p)); err != nil {
		return p.origins.locate(err)
	}
	qualified := origins{}
	for key, from := range p.origins {
		parts := strings.Split(key, "\x00")
		from.order += math.MinInt32 + len(s.Packs)*largestFile // Packs come before the project, and in their own order.
		from.layer = len(s.Packs) + 1
		if parts[0] == "rules" && len(parts) > 1 {
			isLine := p.Rules[parts[1]].Name != ""
			if parts[1] = p.fullName(parts[1]); isLine {
				qualified[flat(append(parts[:2:2], "expr"))] = from
			}
		}
		if len(parts) > 1 && parts[0] != "extends" {
			qualified[flat(parts)] = from
		}
	}
	if err := s.overrideRules(p.qualified()); err != nil {
		return qualified.locate(err)
	}
	maps.Copy(s.origins, qualified)
	s.Packs = append(s.Packs, p.Pack)
	return nil
}

// addModules refuses a name that another pack gives another source, since that pack's rules would get the wrong module.
func (s *stack) addModules(p *packFile) error {
	for _, name := range slices.Sorted(maps.Keys(p.Modules)) {
		source := p.Modules[name]
		if !store.IsRemote(source) {
			source = "./" + s.resolve(filepath.Dir(p.File), "./"+source).Source
		}
		if other, taken := s.modules[name]; taken && other != source && s.own[name] == nil {
			return wrong(workflow.Key{"modules", name}, "module %s is %s in another pack; choose one source for it under [modules] in %s",
				name, other, FileName)
		}
		s.modules[name] = source
	}
	return nil
}

// setDraftApart takes the draft pack's rules out of the project's, unless the project extends that pack.
func (c *Config) setDraftApart() {
	isNamed := slices.ContainsFunc(c.Packs, func(p Pack) bool { return p.Source == workflow.DraftPack })
	c.Draft = slices.DeleteFunc(c.RuleSpecs(), func(spec rules.Spec) bool {
		return !slices.ContainsFunc(c.Draft, func(own rules.Spec) bool { return own.Name == spec.Name })
	})
	for _, spec := range c.Draft {
		if !isNamed {
			delete(c.Rules, spec.Name)
		}
	}
}
