// Package vale turns a style for the Vale linter into a pack.
package vale

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// A Style is a folder of Vale's rules, as Sluice's.
type Style struct {
	Name  string
	Rules []Rule
}

// A Rule is one file of a style.
type Rule struct {
	rules.Spec
	File string
	// Err says why it could not be carried over, and Lost what a rule that was has left behind.
	Err  error
	Lost []string
}

// A definition is a rule as Vale's file has it.
type definition struct {
	Extends, Message, Description, Level, Link string
	Scope                                      texts
	Action                                     struct {
		Name   string
		Params texts
	}

	Tokens, Raw, Exceptions, Indicators texts
	Swap, Either                        yaml.Node
	Token, First, Second, Match, Style  string
	Ignorecase, Nonword, Append, Alpha  bool
	Min, Max                            int
	Threshold                           float64

	// Other has the keys that are not read.
	Other map[string]any `yaml:",inline"`
}

// texts is a list that may be written as its one element.
type texts []string

func (t *texts) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*t = texts{node.Value}
		return nil
	}
	for _, element := range node.Content {
		if element.Kind != yaml.ScalarNode {
			return fmt.Errorf("line %d: the list holds more than text", element.Line)
		} else if element.Value != "" {
			*t = append(*t, element.Value)
		}
	}
	return nil
}

// Import reads each .yml or .yaml file of a folder. A rule that cannot be carried over is no error: it has its Err.
func Import(folder fs.FS, name string) (*Style, error) {
	style := &Style{Name: name}
	err := fs.WalkDir(folder, ".", func(file string, entry fs.DirEntry, err error) error {
		extension := path.Ext(file)
		switch {
		case err != nil:
			return errors.New("it cannot be read as a folder; name the style's own, such as styles/Google")
		case file != "." && entry.Name()[0] == '.' && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir(), entry.Name()[0] == '.', !strings.EqualFold(extension, ".yml") && !strings.EqualFold(extension, ".yaml"):
			return nil
		}
		rule := Rule{File: file, Spec: rules.Spec{Name: strings.ReplaceAll(strings.TrimSuffix(file, extension), "/", ".")}}
		if rule.Err = rule.read(folder); slices.ContainsFunc(style.Rules, func(other Rule) bool { return other.Name == rule.Name }) {
			rule.Err = errors.New("another file has its name")
		}
		style.Rules = append(style.Rules, rule)
		return nil
	})
	if err == nil && style.Rules == nil {
		err = errors.New("it has no .yml file; name the style's own folder, such as styles/Google")
	}
	return style, err
}

func (r *Rule) read(folder fs.FS) error {
	data, err := fs.ReadFile(folder, r.File)
	if err != nil {
		return err
	}
	text, err := facts.Decode(data)
	if err != nil {
		return err
	}
	var kind struct{ Extends string }
	if err := yaml.Unmarshal([]byte(text), &kind); err != nil {
		return err
	}
	convert, known := conversions[kind.Extends]
	if !known {
		return unknownKind(kind.Extends)
	}
	var d definition
	if err := yaml.Unmarshal([]byte(text), &d); err != nil {
		return err
	}
	within, err := scopeOf(d.Scope)
	if err == nil {
		err = convert(r, &d, within)
	}
	if err != nil {
		return err
	}
	r.describe(&d)
	if _, err := new(rules.Compiler).Compile(r.Spec); err != nil {
		return errors.Unwrap(err)
	}
	return nil
}

func unknownKind(kind string) error {
	switch kind {
	case "":
		return errors.New("it has no extends, so it is no rule")
	case "spelling":
		return errors.New("a spelling rule needs a dictionary; the built-in rule no-misspellings finds the common mistakes")
	case "readability", "metric":
		return fmt.Errorf("a %s rule has no counterpart; std/readability gives a reading grade", kind)
	case "sequence":
		return errors.New("a sequence rule needs parts of speech")
	}
	return fmt.Errorf("a rule that extends %s has no counterpart; a wasm module can do its job", kind)
}

// describe carries over the keys that every kind of rule has.
func (r *Rule) describe(d *definition) {
	r.Severity = rules.Warning
	switch d.Level {
	case "error":
		r.Severity = rules.Error
	case "suggestion":
		r.Severity = rules.Info
	}
	if strings.HasPrefix(d.Link, "http") {
		r.URL = strings.TrimSpace(d.Link)
	} else if d.Link != "" {
		r.Lost = append(r.Lost, "its link, which is no web address")
	}
	r.Description = strings.Join(strings.Fields(strings.NewReplacer("%s", "…", "%%", "%").Replace(d.Description)), " ")
	for _, key := range slices.Sorted(maps.Keys(d.Other)) {
		// A capital is always kept, and there is no vocabulary to switch off.
		if key != "capitalize" && key != "vocab" && key != "name" {
			r.Lost = append(r.Lost, "its key "+key)
		}
	}
}

// Carried counts the rules that are in the pack.
func (s *Style) Carried() (n int) {
	for _, r := range s.Rules {
		if r.Err == nil {
			n++
		}
	}
	return n
}

// Notes says what was not carried over, in one line for each rule.
func (s *Style) Notes() (notes []string) {
	for _, r := range s.Rules {
		if note := r.note(); note != "" {
			notes = append(notes, note)
		}
	}
	return notes
}

func (r Rule) note() string {
	if r.Err != nil {
		return strings.Join(strings.Fields(fmt.Sprintf("%s is left out: %.400s", r.File, r.Err)), " ")
	} else if r.Lost != nil {
		return strings.Join(strings.Fields(r.File+" is carried over without "+strings.Join(r.Lost, " and ")), " ")
	}
	return ""
}
