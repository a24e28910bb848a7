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

// WithModule returns a configuration file in which [modules] gives a name this
// source. All else stays as it was: comments, line ends and encoding.
func WithModule(file []byte, name, source string) ([]byte, error) {
	pair, err := pairOf(name, source)
	if err != nil {
		return nil, err
	}
	return edit(file, func(text string) string { return withPair(text, name, pair) },
		func(values map[string]any) { merge(values, map[string]any{"modules": map[string]any{name: source}}) },
		fmt.Errorf("its modules are not written as a [modules] table; add %s to them yourself, then run `sluice mod add %s`", pair, name))
}

// WithoutModule returns a configuration file in which [modules] lacks a name.
func WithoutModule(file []byte, name string) ([]byte, error) {
	change := func(text string) string {
		lines := strings.SplitAfter(text, "\n")
		for _, k := range locateKeys(text) {
			if flat(k.key) == flat([]string{"modules", name}) {
				lines[k.line-1] = ""
			}
		}
		return strings.Join(lines, "")
	}
	return edit(file, change, func(values map[string]any) {
		modules, _ := values["modules"].(map[string]any)
		delete(modules, name)
	}, fmt.Errorf("its modules are not written as a [modules] table; take %s out of them yourself", name))
}

// WithPack returns a configuration file whose extends has source in place of old. With no old it adds the source, and with no source it removes old.
func WithPack(file []byte, old, source string) ([]byte, error) {
	pair, err := pairOf("extends", source)
	if err != nil {
		return nil, err
	}
	quoted := strings.TrimPrefix(pair, "extends = ")
	if source == "" {
		quoted = ""
	}
	return edit(file, func(text string) string { return withElement(text, old, quoted) }, func(values map[string]any) {
		list := append([]any{}, asList(values["extends"])...)
		if one, ok := values["extends"].(string); ok {
			list = []any{one}
		}
		at := slices.Index(list, any(old))
		if at < 0 {
			list, at = append(list, nil), len(list)
		}
		list[at] = source
		values["extends"] = slices.DeleteFunc(list, func(element any) bool { return element == "" })
	}, errors.New("its extends is written in a way that cannot be edited safely; change it yourself"))
}

func pairOf(key, value string) (string, error) {
	encoded, err := toml.Marshal(map[string]string{key: value})
	return strings.TrimSpace(string(encoded)), err
}

// edit changes a file's text, and returns refusal unless that changes its values just as want does.
func edit(file []byte, change func(string) string, want func(map[string]any), refusal error) ([]byte, error) {
	text, err := facts.Decode(file)
	if err != nil {
		return nil, err
	}
	before, after := map[string]any{}, map[string]any{}
	if _, err := toml.Decode(text, &before); err != nil {
		return nil, err
	}
	edited := change(strings.ReplaceAll(text, "\r\n", "\n"))
	if strings.Contains(text, "\r\n") {
		edited = strings.ReplaceAll(edited, "\n", "\r\n")
	}
	want(before)
	if _, err := toml.Decode(edited, &after); err != nil || !reflect.DeepEqual(plain(before), plain(after)) {
		return nil, refusal
	}
	return facts.Encoding("").Encode(edited, file)
}

// withElement puts quoted in place of the element old of extends, or at its end.
func withElement(text, old, quoted string) string {
	keys := locateKeys(text)
	i := slices.IndexFunc(keys, func(k keyLine) bool { return flat(k.key) == "extends" })
	if i < 0 {
		at := 0
		for strings.HasPrefix(text[at:], "#:") { // An editor looks for its directive on the first line.
			line, _, _ := strings.Cut(text[at:], "\n")
			at = min(len(text), at+len(line)+1)
		}
		if at < len(text) {
			return text[:at] + "extends = [" + quoted + "]\n\n" + text[at:]
		}
		return text + "extends = [" + quoted + "]\n"
	}
	start := len(text) - keys[i].left
	if text[start] != '[' {
		end := start + len((&locator{rest: text[start:]}).quoted())
		return withElement(text[:start]+"["+text[start:end]+"]"+text[end:], old, quoted)
	}
	end, separator := start+1, ""
	for _, k := range keys[i+1:] {
		if k.key[0] != "extends" {
			break
		}
		at := len(text) - k.left
		element := (&locator{rest: text[at:]}).quoted()
		end, separator = at+len(element), ", "
		if strings.Trim(element, `"'`) == old && quoted == "" {
			return text[:at] + strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text[end:], " "), ","), " ")
		} else if strings.Trim(element, `"'`) == old {
			return text[:at] + quoted + text[end:]
		}
	}
	return text[:end] + separator + quoted + text[end:]
}

func withPair(text, name, pair string) string {
	lines, last := strings.Split(text, "\n"), 0
	for _, k := range locateKeys(text) {
		if flat(k.key) == flat([]string{"modules", name}) {
			if _, value, ok := strings.Cut(lines[k.line-1], "="); ok {
				old := &locator{rest: strings.TrimLeft(value, " \t")}
				old.quoted() // All that is left of the line is its comment.
				lines[k.line-1] = pair + old.rest
			}
			return strings.Join(lines, "\n")
		}
		if k.key[0] == "modules" {
			last = k.line
		}
	}
	if last > 0 {
		return strings.Join(slices.Insert(lines, last, pair), "\n")
	}
	text = strings.TrimRight(text, "\n")
	if text != "" {
		text += "\n\n"
	}
	return text + "[modules]\n" + pair + "\n"
}
