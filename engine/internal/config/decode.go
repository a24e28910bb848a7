package config

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/wording"
)

// The TOML library's own decoding cannot merge layers, ignores letter case,
// and gives no line inside an array of tables. So it yields plain values, and
// these functions fit them to the types.

func decodeConfig(values map[string]any, c *Config) error {
	return decode(nil, values, reflect.ValueOf(c).Elem())
}

func wrong(key workflow.Key, format string, args ...any) error {
	return &workflow.KeyError{Key: key, Err: fmt.Errorf(format, args...)}
}

func mismatch(key workflow.Key, value any, want string) error {
	got := fmt.Sprint(value)
	if text, ok := value.(string); ok {
		got = fmt.Sprintf("%.60q", text)
	} else if _, ok := value.(map[string]any); ok {
		got = "a table"
	} else if asList(value) != nil {
		got = "a list"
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

func decodeScalar(key workflow.Key, value any, into reflect.Value) error {
	switch v, kind := plain(value), into.Kind(); {
	case kind == reflect.String && strings.ContainsFunc(fmt.Sprint(v), unicode.IsControl) && isPath(key):
		return wrong(key, "%s has a control character, since a backslash in double quotes starts an escape; write the path with forward slashes", key)
	case kind == reflect.String && key[0] == "vars" && reflect.ValueOf(v).Comparable():
		into.SetString(fmt.Sprint(v))
	case reflect.TypeOf(v).Kind() == kind, kind == reflect.Float64 && reflect.TypeOf(v).Kind() == reflect.Int:
		into.Set(reflect.ValueOf(v).Convert(into.Type()))
	default:
		wants := map[reflect.Kind]string{reflect.String: "text in quotes", reflect.Int: "a whole number", reflect.Float64: "a number", reflect.Bool: "true or false"}
		return mismatch(key, value, wants[kind])
	}
	if into.CanInt() && into.Int() < 0 || into.CanFloat() && !(into.Float() >= 0 && into.Float() < math.MaxFloat64) {
		return mismatch(key, value, "0 or more")
	}
	return nil
}

// isPath reports whether a key's value is a path or a glob.
func isPath(key workflow.Key) bool {
	names := strings.Fields("extends include script exclude files context references template outputs writes for_each skills modules private dir root routes assets")
	isFree := key[0] == "vars" || slices.Contains(key, "args") || slices.Contains(key, "params") || (key[0] == "rules" || key[0] == "tools") && len(key) < 4 && !slices.Contains(names, key[len(key)-1])
	return !isFree && slices.ContainsFunc(key[max(0, len(key)-2):], func(part string) bool { return slices.Contains(names, part) })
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

func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for f := range t.Fields() {
		if name := f.Tag.Get("toml"); name != "" && name != "-" {
			fields[name] = f
		}
	}
	return fields
}

// typeAt is the type of the setting at key, or that of any if it has none.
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

// decodeList takes one string for a list of one.
func decodeList(key workflow.Key, value any, into reflect.Value) error {
	list := asList(value)
	if text, ok := value.(string); ok && key[len(key)-1] == "command" && strings.Contains(text, " ") {
		return wrong(key, `%s must be a list, such as ["prog", "arg"], since no shell reads it`, key)
	} else if ok {
		list = []any{text}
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

// asList is nil for what is no list.
func asList(value any) []any {
	list, ok := value.([]any)
	if tables, isTables := value.([]map[string]any); isTables {
		for _, table := range tables {
			list = append(list, table)
		}
	} else if ok && list == nil {
		return []any{}
	}
	return list
}

// plain gives a value the types that a document's data has.
func plain(value any) any {
	switch v := value.(type) {
	case int64:
		return int(v)
	case time.Time:
		if v.Location().String() == "date-local" {
			return v.Format(time.DateOnly)
		}
		return v.Format(time.RFC3339)
	case map[string]any:
		table := make(map[string]any, len(v))
		for name, element := range v {
			table[name] = plain(element)
		}
		return table
	}
	list := slices.Clone(asList(value))
	if list == nil {
		return value
	}
	for i := range list {
		list[i] = plain(list[i])
	}
	return list
}

func decodeItems(key workflow.Key, value any, into *workflow.Items) error {
	if glob, ok := value.(string); ok && glob != "" {
		return decodeScalar(key, glob, reflect.ValueOf(&into.Glob).Elem())
	} else if asList(value) == nil {
		return mismatch(key, value, "a glob or a list")
	}
	for i, item := range asList(value) {
		item = plain(item)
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
	text := strings.ToLower(fmt.Sprint(value))
	digits := strings.TrimRight(text, "kmgib ")
	shift, known := map[string]int{"": 0, "b": 0, "kb": 10, "kib": 10, "mb": 20, "mib": 20, "gb": 30, "gib": 30}[strings.TrimSpace(text[len(digits):])]
	n, err := strconv.ParseInt(digits, 10, 32)
	*into = Size(n << shift)
	if err == nil && known && n > 0 {
		return nil
	}
	return mismatch(key, value, `a size, such as "64MiB"`)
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
