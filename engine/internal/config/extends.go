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
	*loader
	// rules has the values of the packs' rules so far, and packOrigins has the lines of those and of their modules.
	rules       map[string]any
	packOrigins origins
	// open has the sources of the packs being read, the outermost first.
	open []string
	// beneath has, by a pack's source, its own name and the names of all that it extends.
	beneath map[string][]string
}

// addRules reads the packs, lays the value of [rules] over theirs, and decodes the result.
func (l *loader) addRules(value any) error {
	own, isTable := value.(map[string]any)
	if value != nil && !isTable {
		return mismatch(workflow.Key{"rules"}, value, "a table")
	}
	s := &stack{loader: l, rules: map[string]any{}, packOrigins: origins{}, beneath: map[string][]string{}}
	// The draft pack lies beneath all others, so that they and the project can change its rules.
	// It is listed, and its rules are the project's, only if one of them names it.
	if err := s.extend(l.Dir, workflow.DraftPack, origin{}); err != nil {
		return err
	}
	draft, key := maps.Clone(s.rules), workflow.Key{"extends"}
	l.Packs = nil
	for i, source := range l.Extends {
		if err := s.extend(cmp.Or(l.origins.of(key).dir, l.Dir), source, l.origins.of(key.With(i))); err != nil {
			return err
		}
	}
	if err := s.overrideRules(own, l.origins); err != nil {
		return err
	}
	for key, from := range s.packOrigins {
		if above, ok := l.origins[key]; ok {
			above.order = from.order // A rule keeps its place in the list when the project changes it.
			from = above
		}
		l.origins[key] = from
	}
	err := decodeInto(workflow.Key{"rules"}, s.rules, &l.Rules)
	if err == nil && !l.sources.SkipBadPacks {
		err = l.attachPackFiles()
	}
	l.Draft = slices.DeleteFunc(l.RuleSpecs(), func(spec rules.Spec) bool { return draft[spec.Name] == nil })
	if !l.HasPack(workflow.DraftPack) {
		maps.DeleteFunc(l.Rules, func(name string, _ rules.Spec) bool { return draft[name] != nil })
	}
	return err
}

// HasPack reports whether one of the packs has a source.
func (c *Config) HasPack(source string) bool {
	return slices.ContainsFunc(c.Packs, func(p Pack) bool { return p.Source == source })
}

// extend adds a pack after those that it extends. Dir is the folder of the file that names it, at the place from.
func (s *stack) extend(dir, source string, from origin) error {
	pack := s.resolve(dir, source)
	if i := slices.Index(s.open, pack.Source); i >= 0 {
		return fmt.Errorf("%s: these packs extend each other in a circle: %s; remove one of them from extends",
			from.place(source), strings.Join(append(s.open[i:], pack.Source), " → "))
	} else if s.HasPack(pack.Source) {
		return nil
	} else if len(s.Packs)+len(s.open) >= mostPacks {
		return fmt.Errorf("%s: there are more packs than the limit of %d; merge some", from.place(source), mostPacks)
	}
	data, err := s.read(pack)
	if err != nil {
		err = fmt.Errorf("%s: %w", from.place(source), err)
	} else {
		err = s.add(pack, data)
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
	return Pack{Source: filepath.ToSlash(relative(s.Dir, file)), File: file}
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
	policy := workspace.Policy{Private: s.Workspace.Private}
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
func (s *stack) checkOwnership(p Pack) error {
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
		if owner, _, hasOwner := strings.Cut(name, "/"); hasOwner && !slices.Contains(owned, owner) && !s.sources.SkipBadPacks {
			return wrong(workflow.Key{"rules", name}, "a pack can name only its own rules and those of packs that it extends; "+
				"add pack %s to its extends, or give this rule a name with no slash", owner)
		}
	}
	return nil
}

// add merges the pack that some data holds, whose source and file are those of place.
func (s *stack) add(place Pack, data []byte) error {
	var files FileReader
	if !store.IsRemote(place.Source) {
		files = FolderReader(filepath.Dir(place.File), s.Workspace.Private)
	}
	p, err := parsePack(place.Source, data, files)
	if err != nil {
		return err
	}
	p.Source, p.File = place.Source, place.File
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
	s.count++
	qualified := origins{}
	for key, from := range p.origins {
		parts := strings.Split(key, "\x00")
		from.order += math.MinInt32 + len(s.Packs)*largestFile // Packs come before the project, and in their own order.
		from.layer = math.MinInt32 + s.count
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
	if err := s.overrideRules(p.qualified(), qualified); err != nil {
		return qualified.locate(err)
	}
	maps.Copy(s.packOrigins, qualified)
	s.Packs = append(s.Packs, p)
	return nil
}

// addModules adds the modules that the project does not name itself.
// It refuses a name that another pack gives another source, since that pack's rules would get the wrong module.
func (s *stack) addModules(p Pack) error {
	for _, name := range slices.Sorted(maps.Keys(p.Modules)) {
		source := p.Modules[name]
		if !store.IsRemote(source) {
			source = "./" + s.resolve(filepath.Dir(p.File), "./"+source).Source
		}
		if s.IsSet("modules", name) {
			continue
		} else if other, taken := s.Modules[name]; taken && other != source {
			return wrong(workflow.Key{"modules", name}, "module %s is %s in another pack; choose one source for it under [modules] in %s",
				name, other, FileName)
		}
		s.Modules[name] = source
	}
	return nil
}
