// Package vale turns the styles and settings of the Vale linter into packs.
package vale

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/rules"
)

// A Style is a folder of Vale's rules, converted to Sluice's.
type Style struct {
	Name  string
	Rules []Rule
}

// A Rule is one file of a style.
type Rule struct {
	rules.Spec
	File string
	// Err says why it could not be carried over. Lost lists what was left out of a rule that was.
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
	Vocab                               *bool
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
		if element = resolved(element); element.Kind != yaml.ScalarNode {
			return fmt.Errorf("line %d: the list holds more than text", element.Line)
		} else if element.Value != "" {
			*t = append(*t, element.Value)
		}
	}
	return nil
}

func resolved(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// Import reads each .yml or .yaml file of a style's folder, beside which lie the styles that it extends.
// Its rules leave alone the accepted terms. A rule that cannot be carried over is no error: it has its Err.
func Import(dir string, accepted []string) (*Style, error) {
	style := &Style{Name: filepath.Base(dir)}
	err := fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		extension := path.Ext(file)
		switch {
		case err != nil:
			return errors.New("it cannot be read as a folder; name .vale.ini, or a style's own folder, such as styles/Google")
		case file != "." && strings.ContainsAny(entry.Name()[:1], "._") && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir(), entry.Name()[0] == '.', !strings.EqualFold(extension, ".yml") && !strings.EqualFold(extension, ".yaml"):
			return nil
		}
		rule := Rule{File: file, Spec: rules.Spec{Name: strings.ReplaceAll(strings.TrimSuffix(file, extension), "/", ".")}}
		rule.Vale = style.Name + "." + rule.Name
		node, err := readRule(filepath.Dir(dir), filepath.Join(style.Name, file), 0)
		if rule.Err = err; err == nil {
			rule.Err = rule.read(node, accepted)
		}
		if slices.ContainsFunc(style.Rules, func(other Rule) bool { return other.Name == rule.Name }) {
			rule.Err = errors.New("another file has its name")
		}
		style.Rules = append(style.Rules, rule)
		return nil
	})
	if err == nil && style.Rules == nil {
		err = errors.New("it has no .yml file; name .vale.ini, or a style's own folder, such as styles/Google")
	}
	return style, err
}

// readRule returns a rule's keys, merged over the keys of any rule that it extends.
// A key such as tokens+ adds to a list, and tokens- takes from it.
func readRule(styles, file string, depth int) (map[string]*yaml.Node, error) {
	const deepest = 10
	var root yaml.Node
	text, err := config.ReadText(filepath.Join(styles, file))
	if err = cmp.Or(err, yaml.Unmarshal([]byte(text), &root)); err != nil {
		return nil, err
	}
	own := map[string]*yaml.Node{}
	for _, mapping := range root.Content {
		for i := 1; i < len(mapping.Content) && mapping.Kind == yaml.MappingNode; i += 2 {
			own[mapping.Content[i-1].Value] = resolved(mapping.Content[i])
		}
	}
	parent := cmp.Or(own["extends"], new(yaml.Node)).Value
	if !strings.Contains(parent, ".") || depth > deepest {
		return own, nil
	}
	keys, err := readRule(styles, strings.ReplaceAll(parent, ".", "/")+".yml", depth+1)
	if err != nil {
		return nil, fmt.Errorf("it extends %s: %w", parent, err)
	}
	delete(own, "extends")
	for _, key := range slices.Sorted(maps.Keys(own)) {
		name := strings.TrimRight(key, "+-")
		switch inherited, value := keys[name], own[key]; {
		case strings.HasSuffix(key, "-") && inherited != nil:
			width := 1
			if inherited.Kind == yaml.MappingNode {
				width = 2
			}
			var kept []*yaml.Node
			for entry := range slices.Chunk(inherited.Content, width) {
				if !slices.ContainsFunc(value.Content, func(gone *yaml.Node) bool { return gone.Value == entry[0].Value }) {
					kept = append(kept, entry...)
				}
			}
			inherited.Content = kept
		case strings.HasSuffix(key, "+") && inherited != nil:
			inherited.Content = append(inherited.Content, value.Content...)
		case !strings.HasSuffix(key, "-"):
			keys[name] = value
		}
	}
	return keys, nil
}

func (r *Rule) read(keys map[string]*yaml.Node, accepted []string) error {
	kind := cmp.Or(keys["extends"], new(yaml.Node)).Value
	convert, known := conversions[kind]
	if !known {
		return unknownKind(kind)
	}
	var d definition
	all := yaml.Node{Kind: yaml.MappingNode}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		all.Content = append(all.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, keys[key])
	}
	if err := all.Decode(&d); err != nil {
		return err
	} else if d.Vocab == nil || *d.Vocab {
		d.Exceptions = append(d.Exceptions, accepted...)
	}
	return r.convert(&d, convert)
}

func (r *Rule) convert(d *definition, with conversion) error {
	within, err := scopeOf(d.Scope)
	if err == nil {
		err = with(r, d, within)
	}
	if err != nil {
		return err
	}
	r.describe(d)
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

var severities = map[string]rules.Severity{"suggestion": rules.Info, "warning": rules.Warning, "error": rules.Error}

// describe carries over the keys that every kind of rule has.
func (r *Rule) describe(d *definition) {
	r.Severity = cmp.Or(severities[d.Level], rules.Warning)
	if strings.HasPrefix(d.Link, "http") {
		r.URL = strings.TrimSpace(d.Link)
	} else if d.Link != "" {
		r.Lost = append(r.Lost, "its link, which is no web address")
	}
	r.Description = strings.Join(strings.Fields(strings.NewReplacer("%s", "…", "%%", "%").Replace(d.Description)), " ")
	for _, key := range slices.Sorted(maps.Keys(d.Other)) {
		if key != "capitalize" && key != "name" { // A capital is always kept.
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
