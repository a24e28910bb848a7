package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/engine/internal/workflow"
)

const largestFile = 1 << 20

var errTooLarge = errors.New("the file is larger than the limit of 1 MiB")

// An origin is where a key was set.
type origin struct {
	name    string // The name is that of a file, a variable or a flag.
	text    string // The text is the whole file's.
	dir     string // The dir is the file's own, from which the paths of its packs start.
	line    int
	project bool
	order   int
	// layer counts the packs up to a pack's own, and is zero for any other file.
	layer int
}

// place is name:line, moved down to the first line that holds near.
func (o origin) place(near string) string {
	if o.line == 0 {
		return o.name
	}
	line := o.line
	for i, text := range strings.Split(o.text, "\n")[line-1:] {
		if strings.Contains(text, near) {
			line += i
			break
		}
	}
	return o.name + ":" + strconv.Itoa(line)
}

// flat joins with a byte that no key holds.
func flat(key []string) string { return strings.Join(key, "\x00") }

// A merger lays one layer over another: tables merge, and all else replaces.
type merger struct {
	values  map[string]any
	origins map[string]origin
	count   int
	overlay map[string][]byte
}

func (m *merger) addFile(file, shown string, project bool) error {
	text, err := readText(file)
	if data, ok := m.overlay[file]; ok {
		text, err = textOf(data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", shown, err)
	}
	var values map[string]any
	if _, err := toml.Decode(text, &values); err != nil {
		return syntaxError(shown, text, err)
	}
	keys := locateKeys(text)
	for _, k := range keys {
		if project && (k.key[0] == "allow_remote" || k.key[0] == "allow_commands") {
			return fmt.Errorf("%s:%d: a project cannot set %s; pass --%s, or set it in your own config.toml", shown, k.line, k.key[0], strings.ReplaceAll(k.key[0], "_", "-"))
		}
	}
	merge(m.values, values)
	m.noteKeys(keys, origin{name: shown, text: text, dir: filepath.Dir(file), project: project})
	return nil
}

// addJob gives the job's keys no origin, since no file has them.
func (m *merger) addJob(text string) error {
	var job map[string]any
	if _, err := toml.Decode(text, &job); err != nil || text == "" {
		return err
	}
	m.values["stages"] = job["stages"]
	maps.DeleteFunc(m.origins, func(key string, _ origin) bool { return key == "stages" || strings.HasPrefix(key, "stages\x00") })
	if own, isText := m.values["extends"].(string); isText {
		m.values["extends"] = []any{own}
	}
	if packs := asList(job["extends"]); len(packs) > 0 {
		m.values["extends"] = append(asList(m.values["extends"]), packs...)
	}
	return nil
}

// noteKeys records the line of each key of a file, and of each table around it.
func (m *merger) noteKeys(keys []keyLine, from origin) {
	seen := map[string]bool{}
	for _, k := range keys {
		from.line = k.line
		for end := len(k.key); end > 0 && !seen[flat(k.key[:end])]; end-- {
			seen[flat(k.key[:end])] = true
			m.note(k.key[:end], from)
		}
	}
}

func readText(file string) (string, error) {
	data, err := readFile(file)
	if err != nil {
		return "", err
	}
	return textOf(data)
}

// readFile stops just past the size limit.
func readFile(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, largestFile+1))
	return data, errors.Unwrap(err)
}

func textOf(data []byte) (string, error) {
	if len(data) > largestFile {
		return "", errTooLarge
	}
	return workflow.Text(data)
}

func syntaxError(shown, text string, err error) error {
	syntax, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return fmt.Errorf("%s: %w", shown, err)
	}
	lines := strings.Split(text, "\n")
	number := min(max(syntax.Position.Line, 1), len(lines))
	hint := "correct the TOML on this line"
	key, _, _ := strings.Cut(lines[number-1], "=")
	switch line := lines[number-1]; {
	case strings.Contains(syntax.Message, "escape"):
		hint = "put a value with backslashes in 'single quotes'"
	case strings.ContainsAny(line, "“”‘’＝，［］\u00a0\u3000"):
		hint = "write quotes, commas and spaces in ASCII"
	case strings.ContainsFunc(key, func(r rune) bool { return r > unicode.MaxASCII }) && !strings.ContainsAny(key, `"'`):
		hint = `put a key that is not ASCII in quotes, as in "长度" = ... or [rules."长度"]`
	case strings.Count(line, `"`) > 2:
		hint = "put a value that holds double quotes in 'single quotes'"
	}
	return fmt.Errorf("%s:%d: %s; %s", shown, number, strings.TrimSuffix(syntax.Message, "."), hint)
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
	key := workflow.Key(strings.Split(strings.TrimSpace(name), "."))
	var value any = text
	var parsed map[string]any
	if _, err := toml.Decode("value = "+text, &parsed); err == nil && len(parsed) == 1 {
		if _, quoted := parsed["value"].(string); quoted || !takesText(typeAt(key), parsed["value"]) {
			value = parsed["value"]
		}
	}
	if !m.set(key, value, origin{name: "--set " + name}) {
		return fmt.Errorf("--set %s: the list has no such element; count them from 0", name)
	}
	return nil
}

func (m *merger) set(key workflow.Key, value any, from origin) bool {
	var holder any = m.values
	for i, part := range key {
		if _, known := m.origins[flat(key[:i+1])]; !known {
			m.note(key[:i+1], from)
		}
		table, ok := holder.(map[string]any)
		if !ok {
			list := asList(holder)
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
	maps.DeleteFunc(m.origins, func(other string, _ origin) bool { return strings.HasPrefix(other, flat(key)+"\x00") })
	m.origins[flat(key)] = from
	if table, ok := value.(map[string]any); ok {
		for name := range table {
			m.origins[flat(key.With(name))] = from
		}
	}
	return true
}

// takesText reports whether a setting wants a value that is no list as it was typed.
func takesText(t reflect.Type, value any) bool {
	return t.Kind() == reflect.String || t == reflect.TypeFor[[]string]() && asList(value) == nil
}
