package config

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

// A Setting is one merged value, and where it came from: a file and line, a variable, a flag, or "default".
type Setting struct {
	Key    string `json:"key"`
	Value  any    `json:"value"`
	Origin string `json:"origin"`
}

// Settings lists every value that is set or has a default.
func (c *Config) Settings() []Setting { return c.list(nil, reflect.ValueOf(c).Elem()) }

func (c *Config) list(key workflow.Key, value reflect.Value) (settings []Setting) {
	from, set := c.origins[flat(key)]
	if spec, ok := value.Interface().(rules.Spec); ok && spec.Name != "" { // it was written as a string
		value = reflect.ValueOf(spec.Name)
	}
	if items, ok := value.Interface().(*workflow.Items); ok && items != nil && items.Glob != "" {
		value = reflect.ValueOf(items.Glob)
	} else if ok && items != nil {
		value = reflect.ValueOf(items.List)
	}
	switch value = reflect.Indirect(value); {
	case !value.IsValid(), value.IsZero() && !set && (len(key) > 1 || value.Kind() != reflect.Bool):
	case value.Kind() == reflect.Struct:
		for field, inner := range value.Fields() {
			if name := field.Tag.Get("toml"); name != "" && name != "-" {
				settings = append(settings, c.list(key.With(name), inner)...)
			}
		}
	case value.Kind() == reflect.Map:
		entries := map[string]reflect.Value{}
		for name, inner := range value.Seq2() {
			entries[name.String()] = inner
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			settings = append(settings, c.list(key.With(name), entries[name])...)
		}
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct:
		for i := range value.Len() {
			settings = append(settings, c.list(key.With(i), value.Index(i))...)
		}
	default:
		shown := value.Interface()
		if span, ok := shown.(time.Duration); ok {
			shown = span.String()
		}
		if list, ok := shown.([]string); ok && len(list) == 1 && slices.Contains(key, "model") {
			shown = list[0]
		}
		if inner := c.origin(key); !set && len(key) > 2 { // inside a table that a flag gave whole
			from = inner
		}
		settings = append(settings, Setting{key.String(), shown, cmp.Or(from.place(""), "default")})
	}
	return settings
}
