package config

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"sluice.example/sluice/engine/internal/address"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// A Setting is one merged value, and where it came from: a file and line, a variable, a flag, or "default".
type Setting struct {
	Key    string `json:"key"`
	Value  any    `json:"value"`
	Origin string `json:"origin"`
}

// Settings lists every value that is set or has a default. A password in a host's address is masked.
func (c *Config) Settings() []Setting { return c.list(nil, reflect.ValueOf(c).Elem()) }

func (c *Config) list(key workflow.Key, value reflect.Value) (settings []Setting) {
	from, set := c.origins[flat(key)]
	value = reflect.Indirect(asWritten(key, value))
	switch {
	case !value.IsValid(), value.IsZero() && !set && (len(key) > 1 || value.Kind() != reflect.Bool):
	case value.Kind() == reflect.Struct:
		for field, inner := range value.Fields() {
			if name := field.Tag.Get("toml"); name != "" && name != "-" {
				settings = append(settings, c.list(key.With(name), inner)...)
			}
		}
	case value.Kind() == reflect.Map:
		byName := func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) }
		for _, name := range slices.SortedFunc(value.Seq(), byName) {
			settings = append(settings, c.list(key.With(name), value.MapIndex(name))...)
		}
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct:
		for i := range value.Len() {
			settings = append(settings, c.list(key.With(i), value.Index(i))...)
		}
	default:
		if inner := c.origins.of(key); !set && len(key) > 2 { // The key is inside a table that a flag gave whole.
			from = inner
		}
		settings = append(settings, Setting{key.String(), value.Interface(), cmp.Or(from.place(""), "default")})
	}
	return settings
}

// asWritten gives a value the form that it has in a file.
func asWritten(key workflow.Key, value reflect.Value) reflect.Value {
	switch v := value.Interface().(type) {
	case rules.Spec:
		if v.Name != "" { // It was written as a string.
			return reflect.ValueOf(v.Name)
		}
	case *workflow.Items:
		if v != nil && v.Glob != "" {
			return reflect.ValueOf(v.Glob)
		} else if v != nil {
			return reflect.ValueOf(v.List)
		}
	case time.Duration:
		if v != 0 {
			return reflect.ValueOf(v.String())
		}
	case Thinking:
		if v.Level() == "" {
			return reflect.ValueOf(v != "")
		}
	case []string:
		if slices.Equal(key, workflow.Key{"model", "host"}) {
			v = slices.Clone(v)
			for i, host := range v {
				v[i] = address.Mask(host)
			}
			value = reflect.ValueOf(v)
		}
		if len(v) == 1 && slices.Contains(key, "model") {
			return reflect.ValueOf(v[0])
		}
	}
	return value
}
