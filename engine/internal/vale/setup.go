package vale

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/ini.v1"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/rules"
)

// A Setup is a .vale.ini, as packs whose rules have its files, levels and vocabularies.
type Setup struct {
	Styles []*Style
	// Notes say what of the file itself was not carried over.
	Notes []string

	top *ini.Section
	// sections has the sections that are named by a glob, in order. formats maps an extension to the one that it is read as.
	sections []*ini.Section
	formats  map[string]string
	// folders are where styles are looked for.
	folders            []string
	accepted, rejected []string
	tree               *rules.Tree
}

// ImportSetup reads a .vale.ini, and the styles and vocabularies that it names.
func ImportSetup(file string) (*Setup, error) {
	text, err := config.ReadText(file)
	if err != nil {
		return nil, err
	}
	parsed, err := ini.LoadSources(ini.LoadOptions{SpaceBeforeInlineComment: true}, []byte(text))
	if err != nil {
		return nil, err
	}
	s := &Setup{top: parsed.Section(ini.DefaultSection), formats: parsed.Section("formats").KeysHash()}
	s.tree = rules.NewTree(os.DirFS(filepath.Dir(file)), rules.Links{})
	s.sections = slices.DeleteFunc(parsed.Sections(), func(section *ini.Section) bool {
		return slices.Contains([]string{ini.DefaultSection, "formats", "asciidoctor"}, section.Name())
	})
	for _, folder := range slices.Concat([]string{s.top.Key("StylesPath").MustString("styles")}, listOf(s.top, "Packages")) {
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(filepath.Dir(file), folder)
		}
		s.folders = append(s.folders, folder, filepath.Join(folder, "styles"))
	}
	if err := s.readVocabularies(); err != nil {
		return nil, err
	}
	for _, name := range s.styleNames() {
		style, err := s.style(name)
		if err != nil {
			return nil, fmt.Errorf("the style %s: %w", name, err)
		}
		var used []Rule
		for _, rule := range style.Rules {
			if s.setFiles(&rule); len(rule.Files) > 0 {
				s.setLevel(&rule)
				s.configure(&rule)
				used = append(used, rule)
			}
		}
		if style.Rules = used; used != nil {
			s.Styles = append(s.Styles, style)
		}
	}
	return s, nil
}

func listOf(section *ini.Section, key string) []string {
	if !section.HasKey(key) {
		return nil
	}
	return slices.DeleteFunc(section.Key(key).StringsWithShadows(","), func(element string) bool { return element == "" })
}

func (s *Setup) find(names ...string) string {
	for _, folder := range s.folders {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
				return filepath.Join(folder, name)
			}
		}
	}
	return ""
}

func (s *Setup) readVocabularies() error {
	for _, name := range listOf(s.top, "Vocab") {
		folder := s.find("config/vocabularies/"+name, "Vocab/"+name)
		if folder == "" {
			return fmt.Errorf("there is no vocabulary %s; correct Vocab or StylesPath, or run `vale sync` first", name)
		}
		for file, terms := range map[string]*[]string{"accept.txt": &s.accepted, "reject.txt": &s.rejected} {
			text, err := config.ReadText(filepath.Join(folder, file))
			if err != nil && !errors.Is(err, os.ErrNotExist) {
				return fmt.Errorf("%s: %w", filepath.Join(folder, file), err)
			}
			for line := range strings.Lines(text) {
				if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
					*terms = append(*terms, line)
				}
			}
		}
	}
	return nil
}

// styleNames lists the styles that a section is based on, or switches on a rule of. It notes each key that it cannot use.
func (s *Setup) styleNames() (names []string) {
	for _, section := range s.sections {
		names = append(names, listOf(section, "BasedOnStyles")...)
		for _, key := range section.Keys() {
			style, _, isRule := strings.Cut(key.Name(), ".")
			switch value := key.Value(); {
			case isRule && isOn(value):
				names = append(names, style)
			case isRule && !strings.EqualFold(value, "NO"):
				s.Notes = append(s.Notes, fmt.Sprintf("%s = %s is left out, since Vale takes it for NO; "+
					"it knows only YES, suggestion, warning and error", key.Name(), value))
			case !isRule && !slices.Contains([]string{"BasedOnStyles", "TokenIgnores", "BlockIgnores"}, key.Name()):
				s.Notes = append(s.Notes, fmt.Sprintf("the key %s of [%s] is left out", key.Name(), section.Name()))
			}
		}
	}
	for _, key := range s.top.KeyStrings() {
		if !slices.Contains([]string{"StylesPath", "Packages", "Vocab", "MinAlertLevel"}, key) {
			s.Notes = append(s.Notes, "the key "+key+" is left out")
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func isOn(value string) bool { return value == "YES" || severities[value] != "" }

func (s *Setup) style(name string) (*Style, error) {
	if name == "Vale" {
		return s.builtIn(), nil
	} else if folder := s.find(name); folder != "" {
		return Import(folder, s.accepted)
	}
	return nil, errors.New("it is not under StylesPath; correct that, or run `vale sync` first")
}

// builtIn returns the style that Vale itself has.
func (s *Setup) builtIn() *Style {
	spelling := Rule{File: "Spelling", Spec: rules.Spec{Name: "Spelling", Vale: "Vale.Spelling"}, Err: unknownKind("spelling")}
	style := &Style{Name: "Vale", Rules: []Rule{spelling}}
	add := func(name string, with conversion, d definition) {
		rule := Rule{File: name, Spec: rules.Spec{Name: name, Vale: "Vale." + name}}
		if d.Level = "error"; len(d.Tokens) > 0 {
			rule.Err = rule.convert(&d, with)
			style.Rules = append(style.Rules, rule)
		}
	}
	add("Repetition", repetition, definition{
		Message: "'%s' is repeated!", Tokens: texts{`[^\s.!?,]+`}, Alpha: true, Ignorecase: true, Exceptions: s.accepted,
	})
	add("Avoid", existence, definition{Message: "Avoid using '%s'.", Tokens: s.rejected})
	add("Terms", terms, definition{Tokens: s.accepted})
	return style
}

// terms holds each accepted term to the letter case in which the vocabulary has it.
// A term such as Go is also a word, so no replacement is safe.
func terms(r *Rule, d *definition, within string) error {
	var entries []string
	for _, term := range d.Tokens {
		isPlain := regexp.QuoteMeta(strings.ReplaceAll(term, ".", "")) == strings.ReplaceAll(term, ".", "")
		entries = append(entries, quote(term)+": "+choices([]string{term}, !isPlain))
	}
	d.Exceptions, d.Ignorecase = d.Tokens, true
	r.Expr = call("prefer", table(entries), within, append(d.matching(true), "exact: true", "unsafe: true"))
	r.Message = "Use '{expected}' instead of '{actual}'."
	return nil
}

// configure gives a rule the text that it ignores. A rule below MinAlertLevel is kept, and is off.
func (s *Setup) configure(r *Rule) {
	if styles := path.Clean(s.top.Key("StylesPath").String()); styles[0] != '.' && !path.IsAbs(styles) {
		r.Exclude = append(r.Exclude, styles)
	}
	for _, section := range s.sections {
		if r.Expr != "" && !strings.Contains(r.Expr, ", raw") { // Vale searches the raw text as it is.
			r.Ignore = slices.Concat(r.Ignore, listOf(section, "TokenIgnores"), listOf(section, "BlockIgnores"))
		}
	}
	if _, err := new(rules.Compiler).Compile(r.Spec); r.Err == nil && err != nil {
		r.Err = errors.Unwrap(err)
	}
	if r.Severity.IsBelow(severities[s.top.Key("MinAlertLevel").String()]) {
		r.Severity = rules.Off
	} else if found, _ := s.tree.Glob(r.Files...); found == nil && !strings.Contains(strings.Join(r.Files, " "), "md") {
		r.Severity = rules.Off
		r.Lost = append(r.Lost, "its level: it is off, since it would fail while no file matches "+strings.Join(r.Files, ", "))
	}
}
