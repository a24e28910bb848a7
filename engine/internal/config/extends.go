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
	"reflect"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/wording"
)

const mostPacks = 100

// A stack lays packs one over another.
type stack struct {
	*Config
	sources Sources
	// rules and modules are the values so far, and origins their lines.
	rules, modules map[string]any
	origins        map[string]origin
	// own has the modules that the project names itself.
	own map[string]any
	// open has the sources of the packs being read, the outermost first.
	open []string
	// private has the globs of the files that no pack may be or hold.
	private []string
	// beneath has, by a pack's source, its own name and those of all that it extends.
	beneath map[string][]string
}

// addPacks puts the rules and modules of the packs beneath all that m holds.
func (c *Config) addPacks(m *merger, sources Sources) error {
	key := workflow.Key{"extends"}
	if m.values["extends"] != nil {
		if err := decode(key, m.values["extends"], reflect.ValueOf(&c.Extends).Elem()); err != nil {
			return err
		}
	}
	s := &stack{Config: c, sources: sources, rules: map[string]any{}, modules: map[string]any{}, origins: map[string]origin{}}
	s.private, s.beneath = c.Workspace.Private, map[string][]string{}
	if workspace, _ := m.values["workspace"].(map[string]any); workspace["private"] != nil {
		if err := decode(workflow.Key{"workspace", "private"}, workspace["private"], reflect.ValueOf(&s.private).Elem()); err != nil {
			return err
		}
	}
	s.own, _ = m.values["modules"].(map[string]any)
	// The draft pack lies beneath all others, so that they and the project can change its rules. It is listed only if one of them names it.
	if err := s.extend(c.Dir, workflow.DraftPack, origin{}); err != nil {
		return err
	}
	for name := range s.rules {
		c.Draft = append(c.Draft, rules.Spec{Name: name})
	}
	c.Packs = nil
	for i, source := range c.Extends {
		if err := s.extend(cmp.Or(c.origin(key).dir, c.Dir), source, c.origin(key.With(i))); err != nil {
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
		} else if err := s.layRules(above); err != nil {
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
		return fmt.Errorf("%s: these packs extend each other in a circle: %s; remove one of them from extends", from.place(source), strings.Join(append(s.open[i:], pack.Source), " → "))
	} else if slices.ContainsFunc(s.Packs, func(p Pack) bool { return p.Source == pack.Source }) {
		return nil
	} else if len(s.Packs)+len(s.open) >= mostPacks {
		return fmt.Errorf("%s: there are more packs than the limit of %d; merge some", from.place(source), mostPacks)
	}
	data, err := s.read(pack)
	var file *packFile
	var files FileReader
	if !isAddress(source) {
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
	if isAddress(source) || slices.Contains(BuiltInPacks(), source) {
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
	case isAddress(pack.Source) && s.sources.ReadPack == nil:
		return nil, errNoReader
	case isAddress(pack.Source):
		return s.sources.ReadPack(s.Dir, pack.Source)
	case pack.File == "":
		return BuiltInPack(pack.Source)
	case s.sources.Overlay[pack.File] != nil:
		return s.sources.Overlay[pack.File], nil
	}
	data, err := s.readLocal(pack)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no pack %s; name a file, an address, or one of %s", pack.Source, strings.Join(BuiltInPacks(), ", "))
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
		return wrong(workflow.Key{"name"}, "%s and %s are both named %s, so one would replace the other's rules; rename one, or take it out of extends", s.Packs[i].Source, p.Source, p.Name)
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
			return wrong(workflow.Key{"rules", name}, "a pack can name only its own rules and those of packs that it extends; call this one %s, or add pack %s to its extends", own, owner)
		}
	}
	return nil
}

func (s *stack) add(p *packFile) error {
	s.open = append(s.open, p.Source)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	located := &Config{origins: p.origins}
	for i, source := range p.Extends {
		if err := s.extend(filepath.Dir(p.File), source, located.origin(workflow.Key{"extends"}.With(i))); err != nil {
			return err
		}
	}
	if err := cmp.Or(s.checkOwnership(p), s.addModules(p)); err != nil {
		return located.Locate(err)
	}
	origins := map[string]origin{}
	for key, from := range p.origins {
		parts := strings.Split(key, "\x00")
		from.order += math.MinInt32 + len(s.Packs)*largestFile // Packs come before the project, and in their own order.
		from.layer = len(s.Packs) + 1
		if parts[0] == "rules" && len(parts) > 1 {
			isLine := p.Rules[parts[1]].Name != ""
			if parts[1] = p.fullName(parts[1]); isLine {
				origins[flat(append(parts[:2:2], "expr"))] = from
			}
		}
		if len(parts) > 1 && parts[0] != "extends" {
			origins[flat(parts)] = from
		}
	}
	if err := s.layRules(p.qualified()); err != nil {
		return (&Config{origins: origins}).Locate(err)
	}
	maps.Copy(s.origins, origins)
	s.Packs = append(s.Packs, p.Pack)
	return nil
}

// addModules refuses a name that another pack gives another source, since that pack's rules would get the wrong module.
func (s *stack) addModules(p *packFile) error {
	for _, name := range slices.Sorted(maps.Keys(p.Modules)) {
		source := p.Modules[name]
		if !isAddress(source) {
			source = "./" + s.resolve(filepath.Dir(p.File), "./"+source).Source
		}
		if other, taken := s.modules[name]; taken && other != source && s.own[name] == nil {
			return wrong(workflow.Key{"modules", name}, "module %s is %s in another pack; choose one source for it under [modules] in %s", name, other, FileName)
		}
		s.modules[name] = source
	}
	return nil
}

// layRules lays rules over those so far. One that has a test of its own takes the place of the test beneath it.
func (s *stack) layRules(above map[string]any) error {
	tests := []string{"expr", "script", "wasm", "command", "ask", "use"}
	for _, name := range slices.Sorted(maps.Keys(above)) { // PACK/* sorts before the pack's rules, so a rule's own table wins.
		if table, ok := above[name].(map[string]any); ok && strings.HasSuffix(name, "/*") {
			if err := s.layOverPack(name, table); err != nil {
				return err
			}
			continue
		}
		below, known := s.rules[name].(map[string]any)
		table, isTable := above[name].(map[string]any)
		hasTest := !isTable || slices.ContainsFunc(tests, func(key string) bool { return table[key] != nil })
		switch {
		case !known && !hasTest && strings.Contains(name, "/") && !s.sources.SkipBadPacks:
			return wrong(workflow.Key{"rules", name}, "no pack has a rule %q to change; %s", name, wording.DidYouMean(name, slices.Collect(maps.Keys(s.rules))))
		case !known, !isTable:
			if known {
				maps.DeleteFunc(s.origins, func(key string, _ origin) bool { return strings.HasPrefix(key, flat([]string{"rules", name, ""})) })
			}
			s.rules[name] = above[name]
			continue
		case !hasTest:
			if unread := unreadArgs(below, table); unread != nil {
				return wrong(workflow.Key{"rules", name, "args", unread[0]}, "%s does not read args.%s; `sluice rules %[1]s` shows its expression, which you can replace with your own", name, unread[0])
			}
		default:
			for _, key := range tests {
				delete(below, key)
				delete(s.origins, flat([]string{"rules", name, key}))
			}
		}
		merge(below, table)
	}
	return nil
}

// unreadArgs lists the arguments that one table would give to the expression of another, and that nothing in either mentions.
func unreadArgs(below, above map[string]any) (unread []string) {
	args, _ := above["args"].(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(args)) {
		mentions := fmt.Sprint(below["expr"], below["args"], below["when"], below["message"], below["suggestion"], above["when"], above["message"], above["suggestion"])
		if expr, _ := below["expr"].(string); strings.ContainsAny(expr, " (") && !strings.Contains(mentions, key) {
			unread = append(unread, key)
		}
	}
	return unread
}

// layOverPack lays the table of PACK/* over each of the pack's rules.
func (s *stack) layOverPack(name string, table map[string]any) error {
	each := map[string]any{}
	for rule := range s.rules {
		if strings.HasPrefix(rule, strings.TrimSuffix(name, "*")) {
			own := maps.Clone(table)
			if args, ok := table["args"].(map[string]any); ok { // Each rule takes the arguments that it reads.
				below, _ := s.rules[rule].(map[string]any)
				args = maps.Clone(args)
				for _, key := range unreadArgs(below, table) {
					delete(args, key)
				}
				if own["args"] = args; len(args) == 0 {
					delete(own, "args")
				}
			}
			each[rule] = own
		}
	}
	if len(each) == 0 && !s.sources.SkipBadPacks {
		return wrong(workflow.Key{"rules", name}, "no pack %q has rules to change; add it to extends", strings.TrimSuffix(name, "/*"))
	}
	return s.layRules(each)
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
