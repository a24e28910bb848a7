package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/guests/sdk"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/figure"
)

// sources index what a document may rest on. Each lookup returns a place, such as "notes.md:12", or "".
type sources struct {
	figures map[string][]sourcedFigure // Figures has, for each value, one entry for each way in which it is written.
	names   map[string]spot
	wording func() []phrasing
	// written has the first few figures of each unit, as they stand.
	written map[string][]string
}

type spot struct {
	path   string
	page   *page
	offset int
}

func (s spot) String() string {
	if s.page == nil {
		return ""
	}
	line, _ := slices.BinarySearch(s.page.starts, s.offset+1)
	return fmt.Sprintf("%s:%d", s.path, line)
}

type sourcedFigure struct {
	figure.Figure
	spot
}

// A phrasing is a text's words alone, each between spaces.
type phrasing struct {
	spot
	words   string
	offsets []int // Offsets has that of each word in the text.
}

func phrasingOf(text string) (w phrasing) {
	var words strings.Builder
	for at, word := range api.Words(lower(text)) {
		words.WriteString(" " + strings.ReplaceAll(word, "’", "'"))
		w.offsets = append(w.offsets, at)
	}
	w.words = words.String() + " "
	return w
}

func indexSources(docs []*sdk.Document) *sources {
	s := &sources{figures: map[string][]sourcedFigure{}, names: map[string]spot{}, written: map[string][]string{}}
	pages := make([]*page, len(docs))
	for i, doc := range docs {
		pages[i] = newPage(doc.Raw)
		s.add(doc.Path, pages[i])
	}
	s.wording = sync.OnceValue(func() (all []phrasing) {
		for i, doc := range docs {
			// A link's target breaks a sentence in the source, and code breaks it in the prose.
			for _, text := range []string{pages[i].prose(doc.Prose), pages[i].raw} {
				w := phrasingOf(text)
				w.spot = spot{path: doc.Path, page: pages[i]}
				all = append(all, w)
			}
		}
		return all
	})
	return s
}

func (s *sources) add(path string, p *page) {
	const months, mostWritten = "january february march april may june july august september october november december", 5
	note := func(f figure.Figure, offset int) bool {
		f.Start, f.End = 0, 0
		isNew := !slices.ContainsFunc(s.figures[f.Value], func(other sourcedFigure) bool { return other.Figure == f })
		if isNew {
			s.figures[f.Value] = append(s.figures[f.Value], sourcedFigure{f, spot{path, p, offset}})
		}
		return isNew
	}
	for f := range figure.All(p.raw) {
		text := strings.Join(strings.Fields(p.raw[f.Start:f.End]), " ")
		if note(f, f.Start) && len(s.written[f.Unit]) < mostWritten && !slices.Contains(s.written[f.Unit], text) {
			s.written[f.Unit] = append(s.written[f.Unit], text)
		}
	}
	for at, name := range names(p.raw) {
		if _, known := s.names[name]; known {
			continue
		}
		s.names[name] = spot{path, p, at}
		if i := strings.Index(" "+months+" ", " "+lower(name)+" "); i >= 0 && name != lower(name) { // March is the 3 of 2026-03-01
			for f := range figure.All(fmt.Sprint(1+strings.Count(months[:i], " "), " ", name)) {
				note(f, at)
			}
		}
	}
}

func (s *sources) figure(f figure.Figure) string {
	for _, found := range s.figures[f.Value] {
		if found.Supports(f) {
			return found.String()
		}
	}
	return ""
}

func (s *sources) name(name string) string { return s.names[name].String() }

// quotation ignores case and punctuation. An ellipsis, or code, may leave words out.
func (s *sources) quotation(text string) string {
	pieces := strings.FieldsFunc(strings.ReplaceAll(text, "...", "…"), func(r rune) bool { return r == '…' || r == hidden })
	for _, w := range s.wording() {
		first, rest := -1, w.words
		for _, piece := range pieces {
			words := phrasingOf(piece).words
			n := strings.Index(rest, words)
			if n < 0 {
				first = -1
				break
			}
			if first < 0 && words != " " {
				first = len(w.words) - len(rest) + n
			}
			rest = rest[n+len(words)-1:]
		}
		if first >= 0 {
			w.offset = w.offsets[strings.Count(w.words[:first], " ")]
			return w.String()
		}
	}
	return ""
}
