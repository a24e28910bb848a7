package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/store"
)

// Add lists a module or a pack in the configuration, and pins it. The arguments are NAME and SOURCE, or either alone.
// With neither, it pins all that has no pin. If there are keys, one of them must have signed all that it pins.
func (m *Manager) Add(ctx context.Context, args, keys []string) error {
	t := &transaction{Manager: m, keys: keys}
	return t.transact(ctx, func() error {
		if len(args) == 0 {
			return t.addAll(ctx)
		}
		return t.add(ctx, args)
	})
}

func (t *transaction) add(ctx context.Context, args []string) error {
	name, source := "", t.workspaceSource(args[len(args)-1])
	pack, isPack := t.Pack(args[0])
	switch {
	case len(args) == 2:
		name = args[0]
	case t.Settings.Modules[args[0]] != "":
		name, source = args[0], t.Settings.Modules[args[0]]
	case isPack && !store.IsRemote(pack.Source):
		return t.pinPacks(ctx)
	case isPack:
		source = pack.Source
	case slices.Contains(config.BuiltInPacks(), args[0]):
		return t.extend(ctx, args[0], args[0])
	}
	data, err := t.fetch(ctx, source)
	switch {
	case err != nil:
		return err
	case IsPack(source, data):
		return t.addPack(ctx, source, data)
	case isScript(source):
		return fmt.Errorf("%s is a script, which is not added; put it in the project and name it in a rule, "+
			"as in script = %q, or share it in a pack", source, path.Base(source))
	}
	return t.addModule(ctx, name, source, data)
}

// workspaceSource returns an argument as the configuration holds it, where a path starts from the workspace.
func (t *transaction) workspaceSource(arg string) string {
	arg = cmp.Or(t.PackFile(arg), arg)
	relative, err := filepath.Rel(t.Settings.Dir, t.path(arg))
	switch {
	case store.IsRemote(arg), err != nil, filepath.IsAbs(arg) && !filepath.IsLocal(relative):
		return arg
	case filepath.IsLocal(relative):
		return "./" + filepath.ToSlash(relative)
	}
	return filepath.ToSlash(relative)
}

func (t *transaction) addAll(ctx context.Context) error {
	if len(t.Settings.Modules)+len(t.Settings.Packs) == 0 {
		return errors.New("the project has no [modules] and no extends; name one, as in `sluice mod add house ./house.wasm`")
	}
	if t.keys != nil { // What was pinned without the key is pinned again under it.
		maps.DeleteFunc(t.after, func(_ string, pin store.Pin) bool { return !slices.Contains(t.keys, pin.Key) })
	}
	if err := t.pinPacks(ctx); err != nil {
		return err
	}
	for _, name := range t.Names() {
		if t.after[name].Source != t.Settings.Modules[name] {
			if err := t.pinNamed(ctx, name); err != nil {
				return err
			}
		} else if t.pinned[name] == nil {
			t.note("%s is pinned already", name)
		}
	}
	return nil
}

func (t *transaction) addModule(ctx context.Context, name, source string, wasm []byte) error {
	module, err := t.Describe(ctx, source, wasm)
	if err != nil {
		return err
	}
	mayBeStd := name == Std && module.Name == Std // Only std itself may stand in for the built-in one, and only on request.
	if name == "" {
		name = SafeName(module.Name)
		if other, taken := t.Settings.Modules[name]; taken && other != source {
			return fmt.Errorf("the module calls itself %s, which is %s here; to replace that, run `sluice mod add %[1]s %[3]s`",
				name, other, source)
		}
	}
	if name == "" || name == Std && !mayBeStd || name != SafeName(name) {
		return fmt.Errorf("a module cannot be named %q; choose a name of letters, digits and hyphens, as in `sluice mod add house %s`",
			name, source)
	}
	if err := t.pinModule(ctx, name, source, wasm, module); err != nil || t.Settings.Modules[name] == source {
		return err
	}
	return t.edit(config.WithModule, name, source)
}

func (t *transaction) addPack(ctx context.Context, source string, data []byte) error {
	switch {
	case store.IsRemote(source):
		if err := t.pinPack(ctx, source, data); err != nil {
			return err
		}
		return t.extend(ctx, t.after[source].Name, source)
	case t.keys != nil:
		return fmt.Errorf("%s is a file of the project, so it is not pinned and takes no key; "+
			"publish it with `sluice mod push`, and add its address", source)
	}
	return t.extend(ctx, "", strings.TrimPrefix(source, "./"))
}

// extend puts a source in extends, in place of any other address of a pack of that name, and pins all that it needs.
func (t *transaction) extend(ctx context.Context, name, source string) error {
	if t.Settings.HasPack(source) {
		return t.pinPacks(ctx)
	}
	list, old := slices.Clone(t.Settings.Extends), ""
	if !t.Settings.FromProject("extends") {
		list = nil
	}
	if i := slices.IndexFunc(list, func(other string) bool { return name != "" && t.after[other].Name == name }); i >= 0 {
		old, list[i] = list[i], source
	} else {
		list = append(list, source)
	}
	if err := t.pinPacks(ctx, SetExtends(list...)); err != nil {
		return err
	}
	t.note("Added %s to extends; `sluice rules` lists its rules", source)
	return t.edit(config.WithPack, old, source)
}

// Remove takes a module or a pack out of the configuration and the lock file.
func (m *Manager) Remove(ctx context.Context, name string) error {
	t := &transaction{Manager: m}
	return t.transact(ctx, func() error {
		if pack, isPack := t.Pack(name); isPack && !t.Settings.FromProject("modules", name) {
			return t.removePack(pack)
		}
		return t.removeModule(name)
	})
}

func (t *transaction) removeModule(name string) error {
	source := t.Settings.Modules[name]
	switch _, isPinned := t.after[name]; {
	case source == "" && !isPinned:
		return fmt.Errorf("the project has no module or pack named %q; `sluice mod list` shows them", name)
	case source != "" && !t.Settings.FromProject("modules", name):
		return fmt.Errorf("module %s is named at %s, and not by the project; remove it there, or remove its pack",
			name, strings.Join(t.Settings.Origins("modules", name), ", "))
	}
	delete(t.after, name)
	t.note("Removed module %s", name)
	if users := t.users(name); len(users) > 0 {
		t.note("  these still name it, so change or remove them: %s", strings.Join(users, ", "))
	}
	if source == "" {
		return nil
	}
	return t.edit(config.WithModule, name, "")
}

func (t *transaction) removePack(pack config.Pack) error {
	source := entryFor(pack, t.Settings.Dir, t.Settings.Extends)
	if source == "" || !t.Settings.FromProject("extends") {
		return fmt.Errorf("the project's own extends does not name %s; `sluice mod list` shows what does", pack.Source)
	}
	rest := slices.DeleteFunc(slices.Clone(t.Settings.Extends), func(other string) bool { return other == source })
	if err := t.reload(t.sources, SetExtends(rest...)); err != nil {
		return err
	}
	t.note("Removed pack %s", cmp.Or(pack.Name, pack.Source))
	for _, spec := range t.Settings.RuleSpecs() {
		if strings.HasPrefix(spec.Name, pack.Name+"/") && spec.Test() == "" {
			t.note("  %s still changes its rule %s; remove that", strings.Join(t.Settings.Origins("rules", spec.Name), ", "), spec.Name)
		}
	}
	return t.edit(config.WithPack, source, "")
}
