package config

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/wording"
)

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
