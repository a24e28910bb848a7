package ask

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/agent"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// longestUnit is in bytes. A longer sentence or line is read in pieces.
const longestUnit = 900

// A unit is a sentence, or a line that is no part of one: a heading, a table's row, code or front matter.
type unit struct {
	api.Span
	path string
	// isCode is set inside a code block, and for imports and tags; isLabel for headings and front matter.
	isCode, isLabel bool
}

// unitsOf covers every word of a document, in order.
func unitsOf(doc *api.Document) (units []unit) {
	inSentence, inCode, rows := sentenceLines(doc), map[int]bool{}, map[int]string{}
	for _, block := range doc.CodeBlocks {
		for i := range strings.Count(block.Text, "\n") + 2 {
			inCode[block.Line+i] = true
		}
	}
	for _, table := range doc.Tables {
		inCode[table.Line] = true // each row repeats its header
		for i, row := range table.Rows {
			cells := make([]string, min(len(row), len(table.Header)))
			for c := range cells {
				cells[c] = table.Header[c] + ": " + row[c]
			}
			rows[table.Line+2+i] = strings.Join(cells, "; ")
		}
	}
	add := func(span api.Span, isCode, isLabel bool) {
		for text := strings.TrimSpace(span.Text); api.CountWords(text) > 0; text = strings.TrimSpace(text[len(span.Text):]) {
			if span.Text = text; len(text) > longestUnit {
				span.Text = strings.ToValidUTF8(text[:longestUnit], "")
			}
			units = append(units, unit{span, doc.Path, isCode, isLabel})
		}
	}
	for _, sentence := range doc.Sentences {
		add(sentence, false, false)
	}
	front, _ := facts.CutFrontMatter(facts.UnixLines(doc.Raw))
	for _, line := range doc.Lines {
		if line.Text = cmp.Or(rows[line.Line], line.Text); !inSentence[line.Line] {
			isScript := doc.Format == "mdx" && (strings.HasPrefix(line.Text, "import ") || strings.HasPrefix(line.Text, "export "))
			isTag := strings.Count(line.Text, "<") == 1 && strings.HasPrefix(strings.TrimSpace(line.Text), "<") && strings.HasSuffix(line.Text, ">")
			add(line, inCode[line.Line] || isScript || isTag, strings.HasPrefix(line.Text, "#") || line.Line <= strings.Count(front, "\n"))
		}
	}
	slices.SortStableFunc(units, func(a, b unit) int { return a.Line - b.Line })
	return units
}

// sentenceLines finds the lines of paragraphs: those with prose, from a paragraph's start to the next line without.
func sentenceLines(doc *api.Document) map[int]bool {
	prose, lines := map[int]bool{}, map[int]bool{}
	for _, span := range slices.Concat(doc.Prose, doc.CodeSpans) {
		prose[span.Line] = true
	}
	for _, heading := range doc.Headings {
		delete(prose, heading.Line)
	}
	for _, table := range doc.Tables {
		delete(prose, table.Line)
	}
	for _, paragraph := range doc.Paragraphs {
		for line := paragraph.Line; line == paragraph.Line || prose[line]; line++ {
			lines[line] = true
		}
	}
	return lines
}

// find returns the unit that holds a quotation, whatever its spacing, case and punctuation.
func find(units []unit, quotation string) (unit, bool) {
	bare := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsNumber(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, text)
	}
	sought := bare(quotation)
	for _, matches := range []func(string) bool{func(s string) bool { return s == sought }, func(s string) bool { return strings.Contains(s, sought) }} {
		if i := slices.IndexFunc(units, func(u unit) bool { return matches(bare(u.Text)) }); i >= 0 && sought != "" {
			return units[i], true
		}
	}
	return unit{}, false
}

func sameScript(a, b string) bool {
	return strings.ContainsFunc(a, api.Unspaced) == strings.ContainsFunc(b, api.Unspaced)
}

func textsOf(units []unit) (texts []string) {
	for _, u := range units {
		if text := agent.Inert(u.Text); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

func (u unit) place() string { return fmt.Sprintf("%s:%d", u.path, u.Line) }

func (u unit) finding(kind, message string) api.Finding {
	return api.Finding{Path: u.path, Line: u.Line, Column: u.Column, Kind: kind, Message: message, Actual: u.Text}
}

// sources finds the passages of the context that bear on a text.
type sources struct {
	units  []unit
	byTerm map[string][]int
}

func newSources(docs []*api.Document) *sources {
	s := &sources{byTerm: map[string][]int{}}
	for _, doc := range docs {
		s.units = append(s.units, unitsOf(doc)...)
	}
	for i, u := range s.units {
		for term := range wording.Terms(u.Text) {
			s.byTerm[term] = append(s.byTerm[term], i)
		}
	}
	return s
}

// nearest returns at most so many passages, the best first. Rare words count for most.
func (s *sources) nearest(text string, most int) (units []unit) {
	scores := map[int]float64{}
	for _, term := range slices.Sorted(maps.Keys(wording.Terms(text))) { // in order, so that the sum is the same each run
		for _, i := range s.byTerm[term] {
			scores[i] += math.Log(1 + float64(len(s.units))/float64(len(s.byTerm[term])))
		}
	}
	best := slices.SortedFunc(maps.Keys(scores), func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	for _, i := range best[:min(len(best), most)] {
		units = append(units, s.units[i])
	}
	if len(s.units) > 0 && len(s.units) <= 10*most && !sameScript(text, s.units[len(s.units)/2].Text) { // two languages share no words
		return s.units
	}
	return units
}

func sourcesBlock(units []unit) string {
	if len(units) == 0 {
		return ""
	}
	return "<sources>\n" + strings.Join(textsOf(units), "\n") + "\n</sources>\n\n"
}
