package textrule

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/internal/prose"
)

// A Page is a document being searched. It is not safe for concurrent use.
type Page struct {
	doc  *api.Document
	text *prose.Text
	// The cursor counts in the text's source, and raw in the document's, which may have other line ends.
	cursor, raw *facts.Cursor
}

// NewPage returns the page of a document that has its prose.
func NewPage(doc *api.Document) (*Page, error) {
	text, ok := doc.Searchable.(*prose.Text)
	if !ok {
		return nil, errors.New(`the document was not read with the fact "prose"`)
	}
	return &Page{doc: doc, text: text}, nil
}

type normalizedKey struct{}

// normalized returns the page as a reader sees it, or nil if it stands so already.
func (p *Page) normalized() *Page {
	if text, _ := p.text.Memo(normalizedKey{}, func() any { return p.text.Normalized() }).(*prose.Text); text != nil {
		return &Page{doc: p.doc, text: text, cursor: p.cursor}
	}
	return nil
}

func (p *Page) places() *facts.Cursor {
	if p.cursor == nil {
		p.cursor = facts.NewCursor(p.text.Source())
	}
	return p.cursor
}

// An area is the ranges of a text that are to be searched.
type area struct {
	*prose.Text
	ranges []prose.Range
	// isProse is false for code and source, which are searched as they are written.
	isProse bool
}

// areas returns what a scope stands for: the parts of the prose, and a text of all that is no prose. A nil scope is all the prose.
func (p *Page) areas(scope any) ([]area, error) {
	if scope == nil {
		return []area{{p.text, p.text.Blocks(), true}}, nil
	}
	s := &scoper{Page: p}
	if err := s.add(scope); err != nil {
		return nil, err
	}
	areas := []area{{p.text, s.ranges, true}}
	if s.verbatim != nil {
		text := s.verbatim.Text()
		areas = append(areas, area{text, text.Blocks(), false})
	}
	return areas, nil
}

// A scoper gathers the text of the elements that a search is narrowed to.
type scoper struct {
	*Page
	ranges   []prose.Range
	verbatim *prose.Builder
}

func (s *scoper) add(element any) error {
	switch e := element.(type) {
	case nil:
	case api.Heading:
		s.addLines(e.Line, e.Line)
	case *api.Section:
		if e != nil {
			return s.add(*e)
		}
	case api.Section:
		s.addLines(e.Line+1, e.EndLine)
	case api.Task:
		s.addLines(e.Line, e.Line)
	case api.Table:
		s.addLines(e.Line, e.Line+1+len(e.Rows))
	case api.Cell:
		s.addProse(e.Line, e.Column, e.End)
	case api.Emphasis:
		s.addProse(e.Line, e.Column, e.End)
	case api.Link:
		s.addLink(e)
	case api.Image:
		s.addVerbatim(e.Alt, e.Line, e.Column)
	case api.Tag:
		s.addVerbatim(e.Text, e.Line, e.Column)
	case api.CodeBlock:
		if e.Fenced {
			e.Line++
		}
		s.addVerbatim(e.Text, e.Line, 1)
	case api.Span:
		if e.Verbatim {
			s.addVerbatim(e.Text, e.Line, e.Column)
		} else {
			s.addProse(e.Line, e.Column, e.End)
		}
	case string:
		s.addVerbatim(facts.UnixLines(e), 1, 1)
	case int, float64, bool:
		s.addVerbatim(fmt.Sprint(e), 1, 1)
	default:
		list := reflect.ValueOf(element)
		if list.Kind() != reflect.Slice {
			return errors.New("it can search only text, or facts that have text, such as headings")
		}
		for i := range list.Len() {
			if err := s.add(list.Index(i).Interface()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scoper) addLines(first, last int) {
	source := prose.Range{Start: s.places().Offset(first, 1), End: s.places().Offset(last, math.MaxInt)}
	s.ranges = slices.AppendSeq(s.ranges, s.text.Within(source, true))
}

func (s *scoper) addProse(line, column int, end api.Position) {
	source := prose.Range{Start: s.places().Offset(line, column), End: s.places().Offset(end.Line, end.Column)}
	s.ranges = slices.AppendSeq(s.ranges, s.text.Within(source, false))
}

// addLink adds a link's text. If that is its own label or address, it is no prose, and is searched as it is written.
func (s *scoper) addLink(link api.Link) {
	before := len(s.ranges)
	s.addProse(link.Line, link.Column, link.End)
	if added := s.ranges[before:]; len(added) == 0 || s.text.String()[added[0].Start:added[0].End] == prose.Mask {
		s.ranges = s.ranges[:before]
		s.addVerbatim(link.Text, link.Line, link.Column)
	}
}

// addVerbatim adds a text as a block of its own, and looks for each of its lines in the source from a place on.
func (s *scoper) addVerbatim(text string, line, column int) {
	const near = 4096 // The limit keeps the cost linear.
	if s.verbatim == nil {
		s.verbatim = prose.NewBuilder(s.text.Source())
	}
	source, at := s.text.Source(), s.places().Offset(line, column)
	for line := range strings.Lines(text) {
		if n := strings.Index(source[at:min(len(source), at+len(line)+near)], line); n >= 0 {
			s.verbatim.Add(line, at+n, at+n+len(line))
			at += n + len(line)
		} else {
			s.verbatim.Add(line, at, at)
		}
	}
	s.verbatim.EndBlock()
}

// A Match is a piece of text that a pattern has matched.
type Match struct {
	Text   string `expr:"text"`
	Line   int    `expr:"line"`
	Column int    `expr:"column"`
}

// finding places a range of a text. Plain says that the source has nothing else there, so that a replacement can stand for it.
func (p *Page) finding(text *prose.Text, r prose.Range) (f api.Finding, plain bool) {
	source, plain := text.Locate(r)
	f.Actual = text.Quote(r)
	f.Line, f.Column = p.places().Position(source.Start)
	f.EndLine, f.EndColumn = p.places().Position(source.End)
	f.Subject = Match{f.Actual, f.Line, f.Column}
	return f, plain && source.Start < source.End
}

// Matches returns the text and range of each match of a plain regular expression in the prose.
func (p *Page) Matches(re *regexp.Regexp) (matches []api.Finding) {
	for _, block := range p.text.Blocks() {
		for _, at := range re.FindAllStringIndex(p.text.String()[block.Start:block.End], -1) {
			match, _ := p.finding(p.text, prose.Range{Start: block.Start + at[0], End: block.Start + at[1]})
			matches = append(matches, match)
		}
	}
	return matches
}

// replace gives a finding its replacement. Its Actual becomes the exact source, with any line break or escape.
func (p *Page) replace(f *api.Finding, replacement string) {
	if p.raw == nil {
		p.raw = facts.NewCursor(p.doc.Raw)
	}
	f.Actual, f.Replacement = p.doc.Raw[p.raw.Offset(f.Line, f.Column):p.raw.Offset(f.EndLine, f.EndColumn)], &replacement
}
