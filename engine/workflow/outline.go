package workflow

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/exprrule"
	"sluice.example/sluice/rules/facts"
)

// An Outline is the headings of a stage's template, then any further titles in its gate's has_sections.
type Outline struct {
	// Templates are the files that the stage's template stands for, with their variables replaced.
	Templates []File
	// FrontMatter is the template's, which the output starts with.
	FrontMatter string
	Headings    []Heading
}

// A Heading is one part of an outline.
type Heading struct {
	Title string
	Level int
	// Markdown is the heading as the output has it.
	Markdown string
	// Guidance is the template's text under the heading, less its links to Sources.
	Guidance string
	Sources  []Source
	// Bare marks a heading that only groups those below it, and gets no text.
	Bare bool
}

// A Source is a file, or the section of one, that a template links to.
type Source struct {
	Path, Anchor string
	// From and Line are where the link is.
	From string
	Line int
}

// ReadOutline reads a stage's template, if it has one.
func ReadOutline(tree *rules.Tree, s *Stage, vars Vars) (Outline, error) {
	var o Outline
	if s.Template != "" {
		names, err := tree.Glob(s.Template)
		if err == nil && len(names) == 0 {
			err = fmt.Errorf("template %s does not exist; put it back and run again", s.Template)
		}
		if err != nil {
			return o, err
		}
		for _, name := range names {
			file, err := vars.Read(tree, name)
			if err != nil {
				return o, fmt.Errorf("template %w", err)
			}
			if o.Templates = append(o.Templates, file); len(s.Outputs) == 1 && facts.IsMarkdown(s.Outputs[0]) {
				if err := o.parse(file); err != nil {
					return o, fmt.Errorf("template %s: %w", name, err)
				}
			}
		}
	}
	o.addTitles(s.Demands.Sections)
	for i := range o.Headings {
		h := &o.Headings[i]
		h.Bare = i+1 < len(o.Headings) && o.Headings[i+1].Level > h.Level && h.Guidance == "" && len(h.Sources) == 0
	}
	return o, nil
}

func (o *Outline) parse(file File) error {
	doc, err := facts.Parse("template.md", []byte(file.Text), []string{"links"})
	if err != nil {
		return err
	}
	lines := strings.Split(file.Text, "\n")
	if o.FrontMatter == "" {
		o.FrontMatter, _ = facts.CutFrontMatter(file.Text)
	}
	for i, h := range doc.Headings {
		start, end := h.Line, len(lines)
		if i+1 < len(doc.Headings) {
			end = max(start, doc.Headings[i+1].Line-1)
		}
		heading := Heading{Title: h.Text, Level: h.Level, Markdown: strings.TrimSpace(lines[h.Line-1])}
		if !strings.HasPrefix(heading.Markdown, "#") { // underlined
			heading.Markdown, start = strings.Repeat("#", h.Level)+" "+h.Text, min(start+1, end)
		}
		heading.Guidance = guidance(strings.Join(lines[start:end], "\n"))
		for _, link := range doc.Links {
			if source, ok := sourceOf(file.Path, link); ok && h.Line <= link.Line && link.Line <= end {
				heading.Sources = append(heading.Sources, source)
			}
		}
		o.Headings = append(o.Headings, heading)
	}
	return nil
}

func sourceOf(template string, link api.Link) (Source, bool) {
	address, err := url.Parse(link.URL)
	if link.External || err != nil || address.Path == "" {
		return Source{}, false
	}
	name := path.Join(path.Dir(template), address.Path)
	if path.IsAbs(address.Path) {
		name = path.Clean(address.Path[1:])
	}
	return Source{Path: name, Anchor: address.Fragment, From: template, Line: link.Line}, true
}

var (
	inlineLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)`) })
	// A line of nothing but links, perhaps after a label such as "Sources:".
	sourceLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:[\pL ]{1,12}[:：])?(?:[-*\t ,，、.。;]|and\b|和)*\[[^\]]*\]\([^)]*\)(?:[\t ,，、.。;]|and\b|和|\[[^\]]*\]\([^)]*\))*$`)
	})
)

// guidance keeps what a writer should read. A small model would copy a link.
func guidance(text string) string {
	text = inlineLink().ReplaceAllString(sourceLine().ReplaceAllString(text, ""), "$1")
	return strings.TrimSpace(strings.NewReplacer("<!--", "", "-->", "").Replace(text))
}

// With returns the outline with further sections.
func (o Outline) With(titles []string) Outline {
	o.addTitles(titles)
	return o
}

// addTitles appends the titles that no heading stands for, as siblings of the template's sections.
func (o *Outline) addTitles(titles []string) {
	level, have := 2, make([]string, len(o.Headings))
	for i, h := range o.Headings {
		have[i] = h.Title
		if i == 0 && h.Level > 1 || i > 0 && h.Level < level {
			level = h.Level
		}
	}
	for t, h := range exprrule.MatchSections(titles, have) {
		if h < 0 {
			o.Headings = append(o.Headings, Heading{Title: titles[t], Level: level, Markdown: strings.Repeat("#", level) + " " + titles[t]})
		}
	}
}
