// Package draft holds a document as sections, and plans the small jobs that
// write it: which source sentence goes where, and whether a reply may stay.
// It does no I/O, calls no model, and writes no prose.
package draft

import (
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/exprrule"
	"sluice.example/sluice/rules/facts"
)

// A Plan is what a document is made from.
type Plan struct {
	Task    string
	Outline workflow.Outline
	// Proposed says that the outline is the model's own, so a section with nothing to say is left out.
	Proposed bool
	Sources  []workflow.File
	Demands  exprrule.Demands
	// Loose lets the model retell a paragraph freely, and not a sentence closely.
	Loose bool
	// Models is how many there are to try, in turn.
	Models int
}

// A Draft is a document being written.
type Draft struct {
	Plan
	frontMatter string
	sections    []*section
	passages    []*passage // of the sources
	copyAim     float64
	// recasts and retries bound the calls for a sentence that is copied, and for a document with no sources that is short.
	recasts, retries int
	idle             int // recasts in a row that changed nothing
}

type section struct {
	workflow.Heading
	query    map[string]float64 // what it is about
	passages []*passage         // in order
	calls    int                // made without sources
	misses   int                // of those, in this attempt, that added nothing
}

// New plans a document.
func New(plan Plan) *Draft {
	d := &Draft{Plan: plan, frontMatter: plan.Outline.FrontMatter, copyAim: 0.48, recasts: firstRecasts}
	titles := ""
	for _, heading := range plan.Outline.Headings {
		s := &section{Heading: heading, query: map[string]float64{}}
		for term := range wording.Terms(heading.Guidance) {
			s.query[term] = 1
		}
		for term := range wording.Terms(heading.Title) {
			s.query[term] = headingWeight
		}
		d.sections, titles = append(d.sections, s), titles+" "+heading.Title
	}
	for _, source := range plan.Sources {
		// Words cannot be compared across languages.
		d.passages = append(d.passages, split(source, plan.Loose, mostlyUnspaced(titles+" "+plan.Task) != mostlyUnspaced(source.Text))...)
	}
	for i, p := range d.passages {
		p.order = i
	}
	if len(d.written()) > 0 {
		d.choose()
	}
	return d
}

func mostlyUnspaced(text string) bool {
	unspaced, all := 0, 0
	for _, word := range api.Words(text) {
		if all++; strings.ContainsFunc(word, api.Unspaced) {
			unspaced++
		}
	}
	return 3*unspaced > all
}

// written lists the sections that get text.
func (d *Draft) written() []*section {
	return slices.DeleteFunc(slices.Clone(d.sections), func(s *section) bool { return s.Bare })
}

// HasSections reports whether there is anywhere to write.
func (d *Draft) HasSections() bool { return len(d.written()) > 0 }

// A spot is where a block stands in [Draft.Markdown].
type spot struct {
	*block
	passage     *passage
	section     *section
	line, lines int
}

// layOut returns the document, and its blocks in order.
func (d *Draft) layOut() (markdown string, spots []spot) {
	var out strings.Builder
	line := 1
	write := func(gap, text string) int {
		if out.Len() == 0 {
			gap = ""
		}
		out.WriteString(gap + text)
		at := line + len(gap)
		line = at + strings.Count(text, "\n")
		return at
	}
	write("", d.frontMatter)
	for _, s := range d.sections {
		if d.Proposed && !s.Bare && s.words() == 0 {
			continue
		}
		write("\n\n", s.Markdown)
		inList := false
		for _, p := range s.passages {
			for _, b := range p.blocks {
				text, gap := b.markdown(), "\n\n"
				if text == "" {
					continue
				} else if inList && b.item {
					gap = "\n"
				}
				spots, inList = append(spots, spot{b, p, s, write(gap, text), 1 + strings.Count(text, "\n")}), b.item
			}
		}
	}
	return out.String() + "\n", spots
}

// Markdown lays the document out.
func (d *Draft) Markdown() string {
	markdown, _ := d.layOut()
	return markdown
}

// Words counts the document as the words fact does.
func (d *Draft) Words() int { return proseWords(d.Markdown()) }

func proseWords(markdown string) int {
	doc, err := facts.Parse("draft.md", []byte(markdown), []string{"words"})
	if err != nil {
		return 0
	}
	return doc.Words
}

func (s *section) text() string {
	var texts []string
	for _, p := range s.passages {
		for _, b := range p.blocks {
			texts = append(texts, b.markdown())
		}
	}
	return strings.Join(texts, "\n\n")
}

func (s *section) words() int { return proseWords("#\n\n" + s.text()) }

// pieces lists those of the document, in order.
func (d *Draft) pieces() (pieces []*piece) {
	for _, s := range d.sections {
		for _, p := range s.passages {
			for _, b := range p.blocks {
				pieces = append(pieces, b.pieces...)
			}
		}
	}
	return pieces
}
