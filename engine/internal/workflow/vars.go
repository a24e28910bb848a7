package workflow

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/wording"
)

// Vars are the values of {UPPER_CASE} variables.
type Vars map[string]string

const longestValue = 1 << 20

var variable = wording.Pattern(`\{\{[A-Z][A-Z0-9_]*\}\}|\$?\{(?:[A-Z][A-Z0-9_]*|item\.[^{}\n]+)\}`)

// replace calls value for each variable. {{NAME}} and an undefined ${NAME} are not variables.
func (v Vars) replace(text string, unescape bool, value func(name, written string) string) string {
	if !strings.Contains(text, "{") {
		return text
	}
	return variable().ReplaceAllStringFunc(text, func(written string) string {
		name := strings.Trim(written, "${}")
		_, defined := v.lookUp(name)
		switch {
		case !defined && strings.HasPrefix(name, fieldPrefix) && v.columns() == nil: // Only a row has fields.
			return written
		case written[1] == '{' && written[0] == '{' && unescape:
			return "{" + name + "}"
		case strings.HasPrefix(written, "{{"), written[0] == '$' && !defined:
			return written
		case written[0] == '$':
			return "$" + value(name, written[1:])
		}
		return value(name, written)
	})
}

var plainVariable = wording.Pattern(`\{[A-Z][A-Z0-9_]*\}`)

// Literal escapes a text, so that replacing variables gives the text back unchanged.
func Literal(text string) string {
	return plainVariable().ReplaceAllString(withoutShared(text), "{$0}")
}

// withoutShared puts a zero-width space into each {shared.key}, so that plain data is not expanded as a template.
func withoutShared(text string) string { return strings.ReplaceAll(text, "{shared.", "{\u200bshared.") }

// Fill replaces the variables in a reference or template. An undefined one stays as typed.
func (v Vars) Fill(text string) string {
	text, _ = v.fill(text)
	return text
}

// fill is like Fill, and also returns the value of each variable that it replaced.
func (v Vars) fill(text string) (filled string, values []string) {
	filled = v.replace(text, false, func(name, written string) string {
		value, ok := v.lookUp(name)
		if !ok {
			return written
		}
		values = append(values, value)
		return value
	})
	return filled, values
}

// Expand replaces the variables in a setting. An undefined one is an error.
func (v Vars) Expand(key Key, text string) (string, error) {
	e := expander{vars: v}
	text = e.text(key, text)
	return text, e.err
}

// An expander replaces the variables in a configuration, keeping the first error.
type expander struct {
	vars Vars
	err  error
}

func (e *expander) text(key Key, text string) string {
	return e.vars.replace(text, true, func(name, _ string) string {
		value, ok := e.vars.lookUp(name)
		if !ok && e.err == nil {
			e.err = undefined(key, name, e.vars)
		}
		return value
	})
}

func undefined(key Key, name string, vars Vars) error {
	hint := "define it under [vars], or write {{" + name + "}} for the text itself"
	if name == "ITEM" || name == "ITEM_NAME" {
		hint = "it is known only inside a stage that has for_each"
	} else if strings.HasPrefix(name, fieldPrefix) {
		hint = fmt.Sprintf("the columns of the rows are %.300s", strings.Join(vars.columns(), ", "))
	} else if near, ok := wording.Nearest(name, slices.Collect(maps.Keys(vars))); ok {
		hint = "did you mean {" + near + "}?"
	}
	return &KeyError{Key: key, Near: "{" + name + "}", Err: fmt.Errorf("undefined variable {%s}; %s", name, hint)}
}

func (e *expander) list(key Key, texts []string) []string {
	out := slices.Clone(texts)
	for i := range out {
		out[i] = e.text(key.With(i), out[i])
	}
	return out
}

func (e *expander) value(key Key, value any) any {
	switch v := value.(type) {
	case string:
		return e.text(key, v)
	case []any:
		out := make([]any, len(v))
		for i := range v {
			out[i] = e.value(key.With(i), v[i])
		}
		return out
	case map[string]any:
		out := maps.Clone(v)
		for _, name := range slices.Sorted(maps.Keys(v)) {
			out[name] = e.value(key.With(name), v[name])
		}
		return out
	}
	return value
}

// rule replaces the variables in a rule's settings. It leaves expressions alone: they read values through vars, never as spliced text.
func (e *expander) rule(key Key, spec rules.Spec) rules.Spec {
	spec.Script = e.text(key.With("script"), spec.Script)
	spec.Files = e.list(key.With("files"), spec.Files)
	spec.Exclude = e.list(key.With("exclude"), spec.Exclude)
	spec.Context = e.list(key.With("context"), spec.Context)
	spec.Command, spec.Ask = e.list(key.With("command"), spec.Command), e.text(key.With("ask"), spec.Ask)
	spec.Args, _ = e.value(key.With("args"), spec.Args).(map[string]any)
	spec.Description, spec.Message, spec.Suggestion = e.vars.Fill(spec.Description), e.vars.Fill(spec.Message), e.vars.Fill(spec.Suggestion)
	return spec
}

// Resolve replaces the variables within the variables' own values.
func (v Vars) Resolve() (Vars, error) {
	resolved := Vars{}
	var err error
	var resolve func(name string, through []string) string
	resolve = func(name string, through []string) string {
		if value, done := resolved[name]; done || err != nil {
			return value
		}
		key := Key{"vars", name}
		if slices.Contains(through, name) {
			err = key.errorf("{%s} is defined by way of itself; give it a plain value", name)
			return ""
		}
		resolved[name] = v.replace(v[name], true, func(inner, _ string) string {
			if _, ok := v[inner]; !ok && err == nil {
				err = undefined(key, inner, v)
			}
			return resolve(inner, append(through, name))
		})
		if len(resolved[name]) > longestValue {
			err = key.errorf("{%s} is longer than the limit of 1 MiB; put long text in a reference", name)
		}
		return resolved[name]
	}
	for _, name := range slices.Sorted(maps.Keys(v)) {
		resolve(name, nil)
	}
	return resolved, err
}

var sharedValue = wording.Pattern(`\{shared\.[^{}\s]+\}`)

// FillShared replaces each {shared.key} in a task. What it puts in is not searched again.
func FillShared(task string, shared map[string]any) (filled string, err error) {
	filled = sharedValue().ReplaceAllStringFunc(task, func(written string) string {
		key := written[len("{shared.") : len(written)-1]
		value, whole := shared[key]
		if !whole {
			value = shared
			for part := range strings.SplitSeq(key, ".") {
				table, _ := value.(map[string]any)
				value = table[part]
			}
		}
		if text, ok := value.(string); ok {
			return text
		}
		data, _ := json.Marshal(value) // It came from JSON.
		if value == nil {
			err = fmt.Errorf("the task needs %s, which no earlier stage has set; %s",
				written, wording.DidYouMean(key, slices.Collect(maps.Keys(shared))))
			return written
		}
		return string(data)
	})
	return filled, err
}
