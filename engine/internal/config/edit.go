package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/rules/facts"
)

// WithModule returns a configuration file in which [modules] gives a name this source, or lacks the name if the source is empty.
// All else stays as it was: comments, line ends and encoding.
func WithModule(file []byte, name, source string) ([]byte, error) {
	const refusal = "its modules are not written as a [modules] table; "
	change := func(text string, places []keyPlace) string { return editModules(text, places, name, source) }
	if source == "" {
		return edit(file, change, func(values map[string]any) {
			modules, _ := values["modules"].(map[string]any)
			delete(modules, name)
		}, fmt.Errorf(refusal+"take %s out of them yourself", name))
	}
	return edit(file, change, func(values map[string]any) {
		merge(values, map[string]any{"modules": map[string]any{name: source}})
	}, fmt.Errorf(refusal+"add %s = %s to them yourself, then run `sluice mod add %s`", toml.Key{name}, Quote(source), name))
}

// WithPack returns a configuration file whose extends has source in place of old.
// If extends lacks old, it adds the source. If the source is empty, it removes old.
func WithPack(file []byte, old, source string) ([]byte, error) {
	change := func(text string, places []keyPlace) string { return editExtends(text, places, old, source) }
	return edit(file, change, func(values map[string]any) {
		list := append([]any{}, asList(values["extends"])...)
		if at := slices.Index(list, any(old)); at >= 0 {
			list[at] = source
		} else {
			list = append(list, source)
		}
		values["extends"] = slices.DeleteFunc(list, func(element any) bool { return element == "" })
	}, errors.New("its extends is written in a way that cannot be edited safely; change it yourself"))
}

// Quote returns a text, or a list of texts that is not nil, as a TOML value.
func Quote[V string | []string](value V) string {
	pair, _ := toml.Marshal(map[string]V{"k": value}) // It holds only text.
	return strings.TrimSpace(strings.TrimPrefix(string(pair), "k ="))
}

// edit changes a file's text, and returns refusal unless that changes its values just as want does.
func edit(file []byte, change func(string, []keyPlace) string, want func(map[string]any), refusal error) ([]byte, error) {
	original, err := facts.Decode(file)
	if err != nil {
		return nil, err
	}
	text := strings.ReplaceAll(original, "\r\n", "\n")
	wanted, places, err := parseTOML(text)
	if err != nil {
		return nil, err
	}
	want(wanted)
	edited := change(text, places)
	if got, _, err := parseTOML(edited); err != nil || !reflect.DeepEqual(got, wanted) {
		return nil, refusal
	}
	if text != original {
		edited = strings.ReplaceAll(edited, "\n", "\r\n")
	}
	return facts.Encoding("").Encode(edited, file)
}

func editExtends(text string, places []keyPlace, old, source string) string {
	quoted := Quote(source)
	places = slices.DeleteFunc(places, func(p keyPlace) bool { return p.key[0] != "extends" })
	if len(places) == 0 {
		rest := text
		for strings.HasPrefix(rest, "#:") { // An editor looks for its directive on the first line.
			_, rest, _ = strings.Cut(rest, "\n")
		}
		head := text[:len(text)-len(rest)]
		if rest != "" {
			rest = "\n" + rest
		}
		return head + "extends = [" + quoted + "]\n" + rest
	}
	list, elements := places[0], places[1:]
	if value := text[list.start:max(list.start, list.end)]; !strings.HasSuffix(value, "]") { // It is one string.
		text = text[:list.start] + "[" + value + "]" + text[list.start+len(value):]
		elements = []keyPlace{{start: list.start + 1, end: list.start + 1 + len(value)}}
	}
	end, separator := list.end-1, ""
	for _, element := range elements {
		end, separator = element.end, ", "
		switch before, after := text[:element.start], text[end:]; {
		case strings.Trim(text[element.start:max(element.start, end)], `"'`) != old:
		case source == "":
			return before + strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(after, " "), ","), " ")
		default:
			return before + quoted + after
		}
	}
	return text[:end] + separator + quoted + text[end:]
}

func editModules(text string, places []keyPlace, name, source string) string {
	lines, last := strings.Split(text, "\n"), 0
	for _, p := range places {
		switch isNamed := flat(p.key) == flat([]string{"modules", name}); {
		case isNamed && source == "":
			return strings.Join(slices.Delete(lines, p.line-1, p.line), "\n")
		case isNamed:
			return text[:p.start] + Quote(source) + text[p.end:]
		case p.key[0] == "modules":
			last = p.line
		}
	}
	pair := toml.Key{name}.String() + " = " + Quote(source)
	if last > 0 {
		return strings.Join(slices.Insert(lines, last, pair), "\n")
	}
	if text = strings.TrimRight(text, "\n"); text != "" {
		text += "\n\n"
	}
	return text + "[modules]\n" + pair + "\n"
}
