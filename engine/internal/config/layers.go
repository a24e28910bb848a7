package config

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/engine/internal/workflow"
)

// A merger lays one layer over another: tables merge, and all else replaces.
type merger struct {
	values  map[string]any
	origins origins
	count   int
	overlay map[string][]byte
}

func (m *merger) addFile(file, shown string, project bool) error {
	text, err := ReadText(file)
	if data, ok := m.overlay[file]; ok {
		text, err = textOf(data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", shown, err)
	}
	values, keys, err := parseTOML(text)
	if err != nil {
		return syntaxError(shown, text, err)
	}
	for _, k := range keys {
		if project && (k.key[0] == "allow_remote" || k.key[0] == "allow_commands") {
			return fmt.Errorf("%s:%d: a project cannot set %s; pass --%s, or set it in your own config.toml",
				shown, k.line, k.key[0], strings.ReplaceAll(k.key[0], "_", "-"))
		}
	}
	merge(m.values, values)
	m.noteKeys(keys, origin{name: shown, text: text, dir: filepath.Dir(file), project: project})
	return nil
}

// addJob gives the job's keys no origin, since no file has them.
func (m *merger) addJob(text string) error {
	job, _, err := parseTOML(text)
	if err != nil || text == "" {
		return err
	}
	m.values["stages"] = job["stages"]
	m.origins.dropWithin("stages")
	delete(m.origins, "stages")
	if packs := asList(job["extends"]); len(packs) > 0 {
		m.values["extends"] = append(asList(m.values["extends"]), packs...)
	}
	return nil
}

// noteKeys records the line of each key of a file, and of each table around it.
func (m *merger) noteKeys(keys []keyPlace, from origin) {
	seen := map[string]bool{}
	for _, k := range keys {
		from.line = k.line
		for end := len(k.key); end > 0 && !seen[flat(k.key[:end])]; end-- {
			seen[flat(k.key[:end])] = true
			m.note(k.key[:end], from)
		}
	}
}

func (m *merger) note(key []string, from origin) {
	m.count++
	from.order = m.count
	m.origins[flat(key)] = from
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

// addOverride reads VALUE as TOML, unless the setting is text, which needs no quotes.
func (m *merger) addOverride(assignment string) error {
	name, text, ok := strings.Cut(assignment, "=")
	if !ok || name == "" {
		return fmt.Errorf("--set %s: write KEY=VALUE, as in --set model.seed=3", assignment)
	}
	key := workflow.Key(strings.Split(strings.NewReplacer(`"`, "", "'", "").Replace(strings.TrimSpace(name)), "."))
	var value any = text
	var parsed map[string]any
	if _, err := toml.Decode("value = "+text, &parsed); err == nil && len(parsed) == 1 {
		_, isQuoted := parsed["value"].(string)
		_, isList := plain(parsed["value"]).([]any)
		if t := typeAt(key); isQuoted || t.Kind() != reflect.String && (isList || t != reflect.TypeFor[[]string]()) {
			value = plain(parsed["value"])
		}
	}
	if !m.set(key, value, origin{name: "--set " + name}) {
		return fmt.Errorf("--set %s: the list has no such element; count them from 0", name)
	}
	return nil
}

// set gives a key a value, and reports whether the list elements on the way to it exist.
func (m *merger) set(key workflow.Key, value any, from origin) bool {
	var holder any = m.values
	for i, part := range key {
		if _, known := m.origins[flat(key[:i+1])]; !known {
			m.note(key[:i+1], from)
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
	from.order = m.origins[flat(key)].order
	m.origins.dropWithin(key...)
	m.origins[flat(key)] = from
	if table, ok := value.(map[string]any); ok {
		for name := range table {
			m.origins[flat(key.With(name))] = from
		}
	}
	return true
}
