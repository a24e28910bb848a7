package config

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// packFormat is 2 for a pack that has files.
const packFormat = 2

//go:embed packs/*.toml
var builtInPacks embed.FS

// BuiltInPacks lists the packs that extends can name with no path.
func BuiltInPacks() (names []string) {
	entries, _ := builtInPacks.ReadDir("packs") // The folder is embedded.
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}

// BuiltInPack returns the text of one of the [BuiltInPacks].
func BuiltInPack(name string) ([]byte, error) {
	return builtInPacks.ReadFile("packs/" + name + ".toml")
}

// A Pack is a shared file of rules.
type Pack struct {
	Name        string `toml:"name" json:"name"`
	Description string `toml:"description" json:"description,omitempty"`
	Version     string `toml:"version" json:"version,omitempty"`
	License     string `toml:"license" json:"license,omitempty"`
	// Format is the version of the file's form. The default is 1.
	Format  int      `toml:"format" json:"-" min:"1"`
	Extends []string `toml:"extends" json:"extends,omitempty"`
	// Include has the paths of files that go with it, beside the files that its rules name.
	Include []string              `toml:"include" json:"-"`
	Rules   map[string]rules.Spec `toml:"rules" json:"-"`
	Modules map[string]string     `toml:"modules" json:"modules,omitempty"`

	// Files has the files that go with it, by their paths from its folder.
	Files map[string][]byte `json:"-"`
	// Source is its address, its built-in name, or its path from the workspace. File is the last of these in full, or else empty.
	Source string `json:"source"`
	File   string `json:"-"`
	// Err says why it was left out, under [Sources.SkipBadPacks].
	Err error `json:"-"`

	// values and origins are what it was decoded from.
	values  map[string]any
	origins origins
}

// ParsePack reads a pack that is to be published or has been fetched. One that has files must be a [Bundle].
// Its errors start with shown and a line.
func ParsePack(shown string, data []byte) (Pack, error) { return parsePack(shown, data, nil) }

// ParseLocalPack is like [ParsePack], for a pack that may also name other packs and modules by their paths.
func ParseLocalPack(shown string, data []byte) (Pack, error) { return parsePack(shown, data, noFiles) }

func noFiles(string) ([]byte, error) { return nil, fs.ErrNotExist }

// parsePack reads a pack and its files.
// With no reader it is taken to have been fetched, and so cannot name a pack or a module by its path.
func parsePack(shown string, data []byte, read FileReader) (p Pack, err error) {
	fetched := read == nil
	if IsBundle(data) {
		if data, read, err = unbundle(data); err != nil {
			return Pack{}, fmt.Errorf("%s: %w", shown, err)
		}
	} else if fetched {
		read = noFiles
	}
	if p, err = decodePack(shown, data); err != nil {
		return Pack{}, err
	}
	if err = p.check(fetched); err == nil {
		p.Files, err = p.readFiles(read)
	}
	if err != nil {
		return Pack{}, p.origins.locate(err)
	}
	return p, nil
}

func decodePack(shown string, data []byte) (p Pack, _ error) {
	text, err := textOf(data)
	if err != nil {
		return p, fmt.Errorf("%s: %w", shown, err)
	}
	values, places, err := parseTOML(text)
	if err != nil {
		if !store.IsRemote(shown) && !strings.EqualFold(path.Ext(shown), ".toml") { // The parser's error would quote what may be a secret.
			return p, fmt.Errorf("%s is not TOML, and so is no pack; name a .toml file", shown)
		}
		return p, syntaxError(shown, text, err)
	}
	start := origin{name: shown, text: text, line: 1}
	p.values, p.origins = values, originsOf(places, start)
	p.origins["name"] = cmp.Or(p.origins["name"], start) // A pack that has no name is faulted at its start.
	err = cmp.Or(p.checkKeys(), decodeInto(nil, values, &p))
	return p, p.origins.locate(err)
}

// checkKeys refuses what only a project or a user may set.
func (p Pack) checkKeys() error {
	if format, _ := p.values["format"].(int); format > packFormat {
		return wrong(workflow.Key{"format"}, "the pack has format version %d, and this program reads %d; upgrade Sluice", format, packFormat)
	}
	own, project := fieldsOf(reflect.TypeFor[Pack]()), fieldsOf(reflect.TypeFor[Config]())
	for _, key := range slices.Sorted(maps.Keys(p.values)) {
		if own[key].Type == nil && project[key].Type != nil {
			return wrong(workflow.Key{key}, "a pack cannot set %s; it holds only rules and modules, so move that to the project's %s",
				key, FileName)
		}
	}
	return nil
}

func (p Pack) check(fetched bool) error {
	isUnsafe := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	if p.Name == "" || p.Name == "std" || strings.ContainsFunc(p.Name, isUnsafe) {
		return wrong(workflow.Key{"name"}, `a pack needs a name of letters, digits and hyphens, as in name = "house"`)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Rules)) {
		if p.Rules[name].Command != nil {
			return wrong(workflow.Key{"rules", name, "command"}, "a pack cannot hold a command rule, since a program runs with no sandbox; "+
				"write %s as an expression, a script or a wasm module", name)
		}
	}
	const unreachable = "%s is a file, which those who fetch the pack do not have; " +
		"publish it with `sluice mod push`, and name its address here"
	for _, name := range slices.Sorted(maps.Keys(p.Modules)) {
		if name == "std" {
			return wrong(workflow.Key{"modules", name}, "std is built in; give the module another name")
		} else if fetched && !store.IsRemote(p.Modules[name]) {
			return wrong(workflow.Key{"modules", name}, unreachable, p.Modules[name])
		}
	}
	for i, source := range p.Extends {
		if fetched && !store.IsRemote(source) && !slices.Contains(BuiltInPacks(), source) {
			return wrong(workflow.Key{"extends"}.With(i), unreachable, source)
		}
	}
	return nil
}

// qualified returns the pack's rules as tables, each under its full name. A name with a slash refers to a rule beneath it.
func (p Pack) qualified() map[string]any {
	written, _ := p.values["rules"].(map[string]any)
	all := map[string]any{}
	for name, value := range written {
		table, ok := value.(map[string]any)
		if !ok {
			table = map[string]any{"expr": value}
		}
		spec := p.Rules[name]
		if spec.Test() == "" && slices.ContainsFunc(rules.BuiltIns(), func(s rules.Spec) bool { return s.Name == name }) {
			table["use"] = name
		}
		needs := asList(table["needs"])
		for i, needed := range spec.Needs {
			needs[i], table["needs"] = p.fullName(needed), needs
		}
		if script := scriptOf(spec); script != "" {
			if table["script"] = p.packedName(p.fullName(name), script); rules.IsScript(spec.Expr) {
				delete(table, "expr")
			}
		}
		var context []any
		for _, entry := range spec.Context {
			if file, ok := strings.CutPrefix(entry, rules.PackPrefix); ok {
				entry = p.packedName(p.fullName(name), file)
			}
			context = append(context, entry)
			table["context"] = context
		}
		all[p.fullName(name)] = table
	}
	return all
}

func (p Pack) fullName(rule string) string {
	if _, isOwn := p.Rules[rule]; isOwn && !strings.Contains(rule, "/") {
		return p.Name + "/" + rule
	}
	return rule
}
