package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"
	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

func newModAddCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add [NAME] [SOURCE]",
		Short: "Fetch a module or a pack, and pin its digest in sluice.lock",
		Long: "Fetch a module or a pack, list it under [modules] or extends, and pin its SHA-256 in sluice.lock.\n" +
			"SOURCE alone takes the module's own name. NAME alone pins anew the source that the project has for it.\n" +
			"With neither, each module and pack of the project that has no pin gets one.",
		Example: "  sluice mod add house oci://registry.example/team/house:1.0 --key team.pub\n  sluice mod add https://example.com/style.toml\n  sluice mod add house",
		Args:    cobra.MaximumNArgs(2),
	}
	cmd.RunE = g.withPinner(addKeyFlag(cmd), func(ctx context.Context, p *pinner, args []string) error {
		if err := p.add(ctx, args); err != nil {
			return err
		}
		return p.save()
	})
	return cmd
}

func (p *pinner) add(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return p.addAll(ctx)
	}
	name, source := "", p.g.source(p.moduleSet, cmp.Or(p.g.packFileOf(args[len(args)-1]), args[len(args)-1]))
	pack, isPack := p.packNamed(args[0])
	switch {
	case len(args) == 2:
		name = args[0]
	case p.Settings.Modules[args[0]] != "":
		name, source = args[0], p.Settings.Modules[args[0]]
	case isPack && !store.IsRemote(pack.Source):
		return p.pinPacks(ctx)
	case isPack:
		source = pack.Source
	case slices.Contains(config.BuiltInPacks(), args[0]):
		return p.extend(ctx, args[0], args[0])
	}
	data, err := p.fetch(ctx, source)
	switch {
	case err != nil:
		return err
	case isPackFile(source, data):
		return p.addPack(ctx, source, data)
	case rules.IsScript(path.Base(source)):
		return fmt.Errorf("%s is a script, which is not added; put it in the project and name it in a rule, as in script = %q, or share it in a pack", source, path.Base(source))
	}
	return p.addModule(ctx, name, source, data)
}

// isPackFile tells a pack from a module, and from what is neither. The last is then refused as a module.
func isPackFile(source string, data []byte) bool {
	if store.IsModule(data) || rules.IsScript(path.Base(filepath.ToSlash(source))) {
		return false
	}
	text, err := facts.Decode(data)
	return config.IsBundle(data) || strings.EqualFold(path.Ext(source), ".toml") || err == nil && strings.Contains(text, "name") && strings.Contains(text, "=")
}

func (p *pinner) addAll(ctx context.Context) error {
	if len(p.Names())+len(p.Settings.Packs) == 0 {
		return errors.New("the project has no [modules] and no extends; name one, as in `sluice mod add house ./house.wasm`")
	}
	for name, pin := range p.lock {
		if p.keys != nil && !slices.Contains(p.keys, pin.Key) { // The key is to hold for all of them.
			delete(p.lock, name)
		}
	}
	if err := p.pinPacks(ctx); err != nil {
		return err
	}
	for _, name := range p.Names() {
		if p.lock[name].Source != p.Settings.Modules[name] {
			if err := p.fetchModule(ctx, name); err != nil {
				return err
			}
		} else if !p.changed[name] {
			p.say("%s is pinned already", name)
		}
	}
	return nil
}

func (p *pinner) addModule(ctx context.Context, name, source string, wasm []byte) error {
	module, err := p.vet(ctx, source, wasm)
	if err != nil {
		return err
	}
	isNamed := name != ""
	if !isNamed {
		name = aliasFor(module.Name)
		if other, taken := p.Settings.Modules[name]; taken && other != source {
			return fmt.Errorf("the module calls itself %s, which is %s here; to replace that, run `sluice mod add %[1]s %[3]s`", name, other, source)
		}
	}
	// Only std itself may stand in for the built-in one.
	if name == "" || name == modules.Std && (!isNamed || module.Name != modules.Std) || name != aliasFor(name) {
		return fmt.Errorf("a module cannot be named %q; choose a name of letters, digits and hyphens, as in `sluice mod add house %s`", name, source)
	}
	if err := p.pinModule(ctx, name, source, wasm, module); err != nil || p.Settings.Modules[name] == source {
		return err
	}
	return p.edit(func(file []byte) ([]byte, error) { return config.WithModule(file, name, source) })
}

func (p *pinner) addPack(ctx context.Context, source string, data []byte) error {
	if !store.IsRemote(source) {
		if p.keys != nil {
			return fmt.Errorf("%s is a file of the project, so it is not pinned and takes no key; publish it with `sluice mod push`, and add its address", source)
		}
		return p.extend(ctx, "", strings.TrimPrefix(source, "./"))
	}
	if err := p.pinPack(ctx, source, data); err != nil {
		return err
	}
	return p.extend(ctx, p.lock[source].Name, source)
}

// extend puts a source in extends, in place of any other address of a pack of that name, and pins all that it needs.
func (p *pinner) extend(ctx context.Context, name, source string) error {
	if slices.ContainsFunc(p.Settings.Packs, func(pack config.Pack) bool { return pack.Source == source }) {
		return p.pinPacks(ctx)
	}
	list, old := slices.Clone(p.Settings.Extends), ""
	if !p.Settings.FromProject("extends") {
		list = nil
	}
	if i := slices.IndexFunc(list, func(other string) bool { return name != "" && p.lock[other].Name == name }); i >= 0 {
		old, list[i] = list[i], source
	} else {
		list = append(list, source)
	}
	if err := p.pinPacks(ctx, extendsSetting(list)); err != nil {
		return err
	}
	p.say("Added %s to extends; `sluice rules` lists its rules", source)
	return p.edit(func(file []byte) ([]byte, error) { return config.WithPack(file, old, source) })
}

// extendsSetting returns an override that sets extends.
func extendsSetting(list []string) string {
	text, _ := toml.Marshal(map[string][]string{"extends": append([]string{}, list...)}) // It holds only text.
	return strings.Replace(strings.TrimSpace(string(text)), " = ", "=", 1)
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
