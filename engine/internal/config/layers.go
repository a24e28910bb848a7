package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/wording"
)

// A loader fills a Config. It lays one layer of plain values over another: tables merge, and all else replaces.
type loader struct {
	*Config
	sources Sources
	values  map[string]any
	// count rises with each key and each layer, and so orders them.
	count int
}

// addLayers merges all that lies above the packs.
func (l *loader) addLayers() error {
	if file := l.sources.UserFile; file != "" {
		if err := l.addFile(file, file, false); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if l.File != "" {
		if err := l.addFile(l.File, relative(l.sources.Dir, l.File), true); err != nil {
			return err
		}
	}
	if err := l.addJob(l.sources.Job); err != nil {
		return err
	}
	if l.sources.Host != "" {
		l.set(workflow.Key{"model", "host"}, l.sources.Host, "OLLAMA_HOST")
	}
	for _, assignment := range l.sources.Sets {
		if err := l.addOverride(assignment); err != nil {
			return err
		}
	}
	return nil
}

// relative returns the path of a file from a folder, or its full path if it has no other.
func relative(dir, file string) string {
	short, _ := filepath.Rel(dir, file)
	return cmp.Or(short, file)
}

func (l *loader) addFile(file, shown string, project bool) error {
	text, err := ReadText(file)
	if data, ok := l.sources.Overlay[file]; ok {
		text, err = textOf(data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", shown, err)
	}
	values, places, err := parseTOML(text)
	if err != nil {
		return syntaxError(shown, text, err)
	}
	for _, p := range places {
		if project && (p.key[0] == "allow_remote" || p.key[0] == "allow_commands") {
			return fmt.Errorf("%s:%d: a project cannot set %s; pass --%s, or set it in your own config.toml",
				shown, p.line, p.key[0], strings.ReplaceAll(p.key[0], "_", "-"))
		}
	}
	merge(l.values, values)
	added := originsOf(places, origin{name: shown, text: text, dir: filepath.Dir(file), project: project, order: l.count, layer: l.count})
	maps.Copy(l.origins, added)
	l.count += len(added)
	return nil
}

// addJob gives the job's keys no origin, since no file has them.
func (l *loader) addJob(text string) error {
	job, _, err := parseTOML(text)
	if err != nil || text == "" {
		return err
	}
	l.set(workflow.Key{"stages"}, job["stages"], "")
	if packs := asList(job["extends"]); len(packs) > 0 {
		l.values["extends"] = append(asList(l.values["extends"]), packs...)
	}
	return nil
}

func merge(into, from map[string]any) {
	for name, value := range from {
		below, isTable := into[name].(map[string]any)
		if above, ok := value.(map[string]any); ok && isTable {
			merge(below, above)
		} else {
			into[name] = value
		}
	}
}

const quotedPart = `"(?:\\.|[^"\\])*"|'[^']*'`

var (
	assignedKey = wording.Pattern(`^(?:` + quotedPart + `|[^"'=])+=`)
	keyPart     = wording.Pattern(quotedPart + `|[^"'.\s][^"'.]*`)
)

// parseKey reads a dotted key as TOML does, except that a part such as house/* needs no quotes.
func parseKey(name string) (workflow.Key, error) {
	places, err := locateKeys(keyPart().ReplaceAllStringFunc(name, func(part string) string {
		if part[0] == '"' || part[0] == '\'' {
			return part
		}
		return Quote(strings.TrimSpace(part))
	}) + " = 0")
	if err != nil {
		return nil, err
	}
	return places[0].key, nil
}

// addOverride reads VALUE as TOML, unless the setting is text, which needs no quotes.
func (l *loader) addOverride(assignment string) error {
	name := strings.TrimSuffix(assignedKey().FindString(assignment), "=")
	key, err := parseKey(name)
	if err != nil {
		return fmt.Errorf("--set %s: write KEY=VALUE, as in --set model.seed=3", assignment)
	}
	text := assignment[len(name)+1:]
	var value any = text
	if parsed, _, err := parseTOML("value = " + text); err == nil && len(parsed) == 1 {
		_, isQuoted := parsed["value"].(string)
		_, isList := parsed["value"].([]any)
		if t := typeAt(key); isQuoted || t.Kind() != reflect.String && (isList || t != reflect.TypeFor[[]string]()) {
			value = parsed["value"]
		}
	}
	if !l.set(key, value, "--set "+name) {
		return fmt.Errorf("--set %s: the list has no such element; count them from 0", name)
	}
	return nil
}

// set gives a key a value that no file holds, such as that of the named flag.
// It reports whether the list elements on the way to the key exist.
func (l *loader) set(key workflow.Key, value any, name string) bool {
	l.count++
	from := origin{name: name, order: l.count, layer: l.count}
	var holder any = l.values
	for i, part := range key {
		if !l.IsSet(key[:i+1]...) {
			l.origins[flat(key[:i+1])] = from
		}
		table, ok := holder.(map[string]any)
		if !ok {
			list, _ := holder.([]any)
			n, err := strconv.Atoi(part)
			if err != nil || n < 0 || n >= len(list) || i == len(key)-1 {
				return false
			}
			holder = list[n]
			continue
		}
		line, isLine := table[part].(string)
		switch {
		case i == len(key)-1:
			table[part] = value
		case isLine && key[0] == "rules" && i == 1:
			table[part] = map[string]any{"expr": line}
		case table[part] == nil:
			table[part] = map[string]any{}
		}
		holder = table[part]
	}
	from.order = l.origins[flat(key)].order
	l.origins.dropWithin(key...)
	l.origins[flat(key)] = from
	table, _ := value.(map[string]any)
	for name := range table {
		l.origins[flat(key.With(name))] = from
	}
	return true
}
