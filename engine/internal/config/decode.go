package config

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/docker/go-units"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/wording"
)

// decodeInto fits the plain values at a key to what target points to. The TOML library cannot do this for merged layers.
// mapstructure would take 2.7 for 2, and its errors have no key by which to find the line or to suggest a spelling.
func decodeInto(key workflow.Key, value, target any) error {
	return decode(key, value, reflect.ValueOf(target).Elem())
}

func wrong(key workflow.Key, format string, args ...any) error {
	return &workflow.KeyError{Key: key, Err: fmt.Errorf(format, args...)}
}

func mismatch(key workflow.Key, value any, want string) error {
	got := fmt.Sprint(value)
	switch value.(type) {
	case string:
		got = fmt.Sprintf("%.60q", value)
	case map[string]any:
		got = "a table"
	case []any:
		got = "a list"
	}
	switch name := key[len(key)-1]; {
	case len(key) == 1 && name == "model":
		got += `; name the model with model.name = "..."`
	case len(key) == 2 && key[0] == "rules" && typeAt(workflow.Key{name}) == reflect.TypeFor[[]string]():
		got += "; if you mean the setting " + name + ", move it above [rules]"
	}
	return wrong(key, "%s must be %s, not %s", key, want, got)
}

func decode(key workflow.Key, value any, into reflect.Value) error {
	switch target := into.Addr().Interface().(type) {
	case *time.Duration:
		return decodeDuration(key, value, target)
	case *Size:
		return decodeSize(key, value, target)
	case *Thinking:
		return decodeThinking(key, value, target)
	case *workflow.Items:
		return decodeItems(key, value, target)
	case *rules.Spec:
		if line, ok := value.(string); ok {
			*target = rules.Spec{Name: line, Expr: line}
			return nil
		}
	case *rules.Encodings:
		if name, ok := value.(string); ok {
			value = map[string]any{"**": name}
		}
	case *rules.Failure:
		if text, ok := value.(string); ok {
			target.Text = text
			return nil
		}
	case *any:
		*target = plain(value)
		return nil
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decode(key, value, into.Elem())
	case reflect.Struct, reflect.Map:
		return decodeTable(key, value, into)
	case reflect.Slice:
		return decodeList(key, value, into)
	default:
		return decodeScalar(key, value, into)
	}
}

var scalarNames = map[reflect.Kind]string{
	reflect.String: "text in quotes", reflect.Int: "a whole number", reflect.Float64: "a number", reflect.Bool: "true or false",
}

func decodeScalar(key workflow.Key, value any, into reflect.Value) error {
	switch v, kind := reflect.ValueOf(value), into.Kind(); {
	case kind == reflect.String && strings.ContainsFunc(fmt.Sprint(value), unicode.IsControl) && isPath(key):
		return wrong(key, "%s has a control character, since a backslash in double quotes starts an escape; "+
			"write the path with forward slashes", key)
	case kind == reflect.String && key[0] == "vars" && v.Comparable():
		into.SetString(fmt.Sprint(value))
	case v.Kind() == kind, kind == reflect.Float64 && v.Kind() == reflect.Int:
		into.Set(v.Convert(into.Type()))
	default:
		return mismatch(key, value, scalarNames[kind])
	}
	if into.CanInt() && into.Int() < 0 || into.CanFloat() && !(into.Float() >= 0 && into.Float() < math.MaxFloat64) {
		return mismatch(key, value, "0 or more")
	}
	return nil
}

// isPath reports whether a key's value is a path or a glob.
func isPath(key workflow.Key) bool {
	holdsPaths := func(part string) bool {
		const names = " extends include script exclude files context references template outputs writes for_each " +
			"skills modules private dir root routes assets "
		return strings.Contains(names, " "+part+" ")
	}
	last := key[len(key)-1]
	switch {
	case key[0] == "vars", slices.Contains(key, "args"), slices.Contains(key, "params"):
		return false
	case len(key) == 1, len(key) < 4 && (key[0] == "rules" || key[0] == "tools"): // The part before the last is a name of the user's.
		return holdsPaths(last)
	}
	return holdsPaths(last) || holdsPaths(key[len(key)-2])
}

func decodeTable(key workflow.Key, value any, into reflect.Value) error {
	table, ok := value.(map[string]any)
	if !ok {
		return mismatch(key, value, "a table")
	}
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMap(into.Type()))
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if into.Kind() == reflect.Map {
			element := reflect.New(into.Type().Elem()).Elem()
			if err := decode(key.With(name), table[name], element); err != nil {
				return err
			}
			into.SetMapIndex(reflect.ValueOf(name), element)
		} else if err := decodeField(key.With(name), table[name], into); err != nil {
			return err
		}
	}
	return nil
}

func decodeField(key workflow.Key, value any, into reflect.Value) error {
	fields, name := fieldsOf(into.Type()), key[len(key)-1]
	field, ok := fields[name]
	if !ok {
		where := ""
		if len(key) > 1 {
			where = " in " + key[:len(key)-1].String()
		}
		return wrong(key, "unknown key %q%s; %s", name, where, wording.DidYouMean(name, slices.Collect(maps.Keys(fields))))
	}
	target := into.FieldByIndex(field.Index)
	if err := decode(key, value, target); err != nil {
		return err
	}
	if least, err := strconv.ParseInt(field.Tag.Get("min"), 10, 64); err == nil && target.Int() < least {
		return mismatch(key, value, fmt.Sprintf("%d or more", least))
	}
	if choices := strings.Fields(field.Tag.Get("oneof")); len(choices) > 0 {
		target.SetString(strings.ToLower(target.String()))
		if !slices.Contains(choices, target.String()) {
			return wrong(key, "%s cannot be %q; %s", key, value, wording.DidYouMean(target.String(), choices))
		}
	}
	return nil
}

// knownFields has the results of fieldsOf, which would otherwise take half of the time of loading a pack.
var knownFields sync.Map

// fieldsOf returns a struct's fields by their keys. The caller must not change the map.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	if fields, ok := knownFields.Load(t); ok {
		return fields.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for f := range t.Fields() {
		if name := f.Tag.Get("toml"); name != "" && name != "-" {
			fields[name] = f
		}
	}
	knownFields.Store(t, fields)
	return fields
}

// typeAt returns the type of the setting at a key, or the type any if there is no such setting.
func typeAt(key workflow.Key) reflect.Type {
	t := reflect.TypeFor[Config]()
	for _, part := range key {
		switch {
		case t.Kind() == reflect.Map || t.Kind() == reflect.Slice:
			t = t.Elem()
		case t.Kind() != reflect.Struct || fieldsOf(t)[part].Type == nil:
			return reflect.TypeFor[any]()
		default:
			t = fieldsOf(t)[part].Type
		}
	}
	return t
}

func decodeList(key workflow.Key, value any, into reflect.Value) error {
	list := asList(value)
	if text, ok := value.(string); ok && key[len(key)-1] == "command" && strings.Contains(text, " ") {
		return wrong(key, `%s must be a list, such as ["prog", "arg"], since no shell reads it`, key)
	} else if _, ok := value.(map[string]any); ok && key[len(key)-1] == "stages" {
		return wrong(key, "%s must be a list of tables; write [[%s]], with double brackets", key, key)
	} else if list == nil {
		return mismatch(key, value, "a list")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(list), len(list)))
	for i, element := range list {
		if err := decode(key.With(i), element, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// asList takes one string for a list of one, and returns nil for what is neither.
func asList(value any) []any {
	if text, ok := value.(string); ok {
		return []any{text}
	}
	list, _ := value.([]any)
	return list
}

func decodeItems(key workflow.Key, value any, into *workflow.Items) error {
	if glob, ok := value.(string); ok && glob != "" {
		return decodeInto(key, glob, &into.Glob)
	} else if ok || asList(value) == nil {
		return mismatch(key, value, "a glob or a list")
	}
	for i, item := range asList(value) {
		if !reflect.ValueOf(item).Comparable() || item == "" {
			return mismatch(key.With(i), item, "text or a number")
		}
		into.List = append(into.List, fmt.Sprint(item))
	}
	return nil
}

func decodeDuration(key workflow.Key, value any, into *time.Duration) error {
	text, ok := value.(string)
	if !ok {
		text = fmt.Sprint(value) + "s"
	}
	span, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	*into = span
	if err != nil || span <= 0 {
		return mismatch(key, value, `a length of time, such as "500ms", "30s" or "5m"`)
	}
	return nil
}

func decodeSize(key workflow.Key, value any, into *Size) error {
	size, err := units.RAMInBytes(fmt.Sprint(value))
	*into = Size(size)
	if err != nil || size <= 0 {
		return mismatch(key, value, `a size, such as "64MiB"`)
	}
	return nil
}

// decodeThinking takes any word for a level, since only the model can say which it has.
func decodeThinking(key workflow.Key, value any, into *Thinking) error {
	word := strings.ToLower(fmt.Sprint(value))
	if word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" {
		return mismatch(key, value, `true, false or a level such as "low"`)
	}
	if word != "false" {
		*into = Thinking(word)
	}
	return nil
}
