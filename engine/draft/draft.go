// Package draft holds a document as sections, and plans the small jobs that
// write it: which section, from which source passages, at what length.
// It does no I/O, calls no model, and writes no prose.
package draft

import (
	"slices"
	"sort"
	"strings"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/exprrule"
	"sluice.example/sluice/rules/facts"
)

const (
	// mostNoteWords keeps a call's facts few: a small model garbles many.
	mostNoteWords = 450
	mostAsked     = 400
	defaultAsked  = 150
)

// A Draft is a document being written.
type Draft struct {
	frontMatter string
	sections    []*section
	passages    []*passage
	demands     exprrule.Demands
	noteWords   int
}

type section struct {
	workflow.Heading
	query  map[string]float64 // what it is about
	notes  []*passage         // what it is written from
	budget int                // words
	blocks []facts.Block
	words  int
	calls  int
}

// New plans a document. Room is how many words of notes fit in one call.
func New(outline workflow.Outline, sources []workflow.File, demands exprrule.Demands, room int) *Draft {
	d := &Draft{frontMatter: outline.FrontMatter, demands: demands, noteWords: min(mostNoteWords, room)}
	for _, heading := range outline.Headings {
		s := &section{Heading: heading, query: map[string]float64{}}
		for term := range wording.Terms(heading.Guidance) {
			s.query[term] = 1
		}
		for term := range wording.Terms(heading.Title) {
			s.query[term] = headingWeight
		}
		d.sections = append(d.sections, s)
	}
	for _, source := range sources {
		d.passages = append(d.passages, split(source)...)
	}
	for i, p := range d.passages {
		p.order = i
	}
	if len(d.written()) > 0 {
		d.assign()
		d.budget()
	}
	return d
}

// written lists the sections that get text.
func (d *Draft) written() (sections []*section) {
	for _, s := range d.sections {
		if !s.Bare {
			sections = append(sections, s)
		}
	}
	return sections
}

// target aims a quarter over the minimum, since small models fall short.
func (d *Draft) target() int {
	least, most := d.demands.MinWords, d.demands.MaxWords
	target := max(least+least/4, defaultAsked*len(d.written())/2)
	if least == 0 {
		target = defaultAsked * len(d.written())
	}
	if most > 0 {
		target = min(target, (least+most)/2+(most-least)/5)
	}
	return target
}

// budget shares the words out, half evenly and half by how much there is to say.
func (d *Draft) budget() {
	sections, notes := d.written(), 0
	for _, s := range sections {
		notes += wordsOf(s.notes)
	}
	total := max(d.target()-d.Words(), len(sections))
	for _, s := range sections {
		if s.budget = total / len(sections); notes > 0 {
			s.budget = max(1, (s.budget+total*wordsOf(s.notes)/notes)/2)
		}
	}
}

// Words counts the document as the words fact does.
func (d *Draft) Words() (words int) {
	for _, s := range d.sections {
		words += api.CountWords(s.Title) + s.words
	}
	return words
}

// Markdown lays the document out.
func (d *Draft) Markdown() string {
	var parts []string
	if d.frontMatter != "" {
		parts = append(parts, d.frontMatter)
	}
	for _, s := range d.sections {
		parts = append(parts, s.markdown())
	}
	return strings.Join(parts, "\n\n") + "\n"
}

func (s *section) markdown() string {
	return strings.TrimSpace(s.Markdown + "\n\n" + join(s.blocks))
}

func join(blocks []facts.Block) string {
	var out strings.Builder
	for i, block := range blocks {
		if i > 0 && block.Kind == facts.ListItemBlock && blocks[i-1].Kind == facts.ListItemBlock {
			out.WriteString("\n")
		} else if i > 0 {
			out.WriteString("\n\n")
		}
		out.WriteString(block.Source)
	}
	return out.String()
}

func proseWords(blocks []facts.Block) int {
	doc, err := facts.Parse("section.md", []byte("#\n\n"+join(blocks)), []string{"words"})
	if err != nil {
		return 0
	}
	return doc.Words
}

// lineOf returns the line of [Draft.Markdown] on which a section's heading stands.
func (d *Draft) lineOf(wanted *section) int {
	line := 1
	if d.frontMatter != "" {
		line += strings.Count(d.frontMatter, "\n") + 2
	}
	for _, s := range d.sections[:slices.Index(d.sections, wanted)] {
		line += strings.Count(s.markdown(), "\n") + 2
	}
	return line
}

// sectionAt returns the section that holds a line, or nil. Line 1 stands for the whole document.
func (d *Draft) sectionAt(line int) *section {
	next := sort.Search(len(d.sections), func(i int) bool { return d.lineOf(d.sections[i]) > line })
	if next == 0 || line == 1 || d.sections[next-1].Bare {
		return nil
	}
	return d.sections[next-1]
}
