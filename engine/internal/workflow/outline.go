package workflow

import (
	"fmt"
	"math"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// An Outline is the headings of a stage's template, then any further titles in its gate's has_sections.
type Outline struct {
	// Templates are the files that the stage's template matches, with their variables replaced.
	Templates []File
	// FrontMatter is the template's front matter, which the output starts with.
	FrontMatter string
	Headings    []Heading
}

// A Heading is one part of an outline.
type Heading struct {
	Title string
	Level int
	// Markdown is the heading's line in the output.
	Markdown string
	// Guidance is the template's text under the heading, without its links to Sources.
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
func ReadOutline(tree *rules.Tree, s *Stage) (Outline, error) {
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
			file, err := s.Vars.Read(tree, name, ReadText)
			if err != nil {
				return o, fmt.Errorf("template %w", err)
			}
			o.Templates = append(o.Templates, file)
			if len(s.Outputs) == 1 && facts.IsMarkdown(s.Outputs[0]) {
				if err := o.parse(file); err != nil {
					return o, fmt.Errorf("template %s: %w", name, err)
				}
			}
		}
	}
	o = o.With(s.Demands.Sections)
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
	pieces, err := facts.Pieces("template.md", file.Text, false)
	if err != nil {
		return err
	}
	if o.FrontMatter == "" {
		o.FrontMatter, _ = facts.CutFrontMatter(file.Text)
	}
	extents := map[int]facts.Piece{}
	for _, piece := range pieces {
		if piece.Kind == facts.Heading {
			extents[piece.Line] = piece
		}
	}
	cursor, links := facts.NewCursor(file.Text), doc.Links
	for i, h := range doc.Headings {
		start, end := cursor.Offset(h.Line, 1), len(file.Text)
		body := max(extents[h.Line].End, cursor.Offset(h.Line, math.MaxInt))
		if i+1 < len(doc.Headings) {
			end = max(body, cursor.Offset(doc.Headings[i+1].Line, 1))
		}
		heading := Heading{Title: h.Text, Level: h.Level, Markdown: strings.TrimSpace(file.Text[start:body])}
		if !strings.HasPrefix(heading.Markdown, "#") { // The heading is underlined.
			heading.Markdown = strings.Repeat("#", h.Level) + " " + h.Text
		}
		var text strings.Builder
		for ; len(links) > 0 && cursor.Offset(links[0].Line, links[0].Column) < end; links = links[1:] {
			link := links[0]
			if source, ok := sourceOf(file.Path, link); ok && link.Line >= h.Line {
				heading.Sources = append(heading.Sources, source)
			}
			if at := cursor.Offset(link.Line, link.Column); at >= body && file.Text[at] == '[' {
				text.WriteString(file.Text[body:at] + linkStart + link.Text + linkEnd)
				body = min(cursor.Offset(link.End.Line, link.End.Column), end)
			}
		}
		heading.Guidance = guidance(text.String() + file.Text[body:end])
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

// These marks stand around the text of each link in the guidance, in place of its markup.
const linkStart, linkEnd = "\x02", "\x03"

// sourceLine matches a line of nothing but links, perhaps after a label such as "Sources:".
var sourceLine = sync.OnceValue(func() *regexp.Regexp {
	const link = linkStart + `[^` + linkEnd + `]*` + linkEnd
	return regexp.MustCompile(`(?m)^(?:[\pL ]{1,12}[:：])?(?:[-*\t ,，、.。;]|and\b|和)*` + link + `(?:[\t ,，、.。;]|and\b|和|` + link + `)*$`)
})

// guidance returns the template text that the model is shown. Links are removed, since a small model would copy them.
func guidance(text string) string {
	unmark := strings.NewReplacer(linkStart, "", linkEnd, "", "<!--", "", "-->", "")
	return strings.TrimSpace(unmark.Replace(sourceLine().ReplaceAllString(text, "")))
}

// With returns the outline with the titles that match no heading, as siblings of the template's sections.
func (o Outline) With(titles []string) Outline {
	level, have := 2, make([]string, len(o.Headings))
	for i, h := range o.Headings {
		have[i] = h.Title
		if i == 0 && h.Level > 1 || i > 0 && h.Level < level {
			level = h.Level
		}
	}
	for t, h := range rules.MatchSections(titles, have) {
		if h < 0 {
			o.Headings = append(o.Headings, Heading{Title: titles[t], Level: level, Markdown: strings.Repeat("#", level) + " " + titles[t]})
		}
	}
	return o
}

// HeadingsOf returns the text and level of some headings.
func HeadingsOf(headings []Heading) []api.Heading {
	plain := make([]api.Heading, len(headings))
	for i, h := range headings {
		plain[i] = api.Heading{Text: h.Title, Level: h.Level}
	}
	return plain
}
