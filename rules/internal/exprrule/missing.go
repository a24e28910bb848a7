package exprrule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// MissingSections returns a finding for each wanted heading that a document lacks, as has_sections judges.
// Only the text and level of a wanted heading are read. A level of 0 stands for the level of the other sections.
func MissingSections(doc *api.Document, wanted []api.Heading) (findings []api.Finding) {
	found := MatchSections(textsOf(wanted), textsOf(doc.Headings))
	if !slices.Contains(found, -1) {
		return nil
	}
	level := 2
	if i := slices.IndexFunc(found, func(h int) bool { return h >= 0 }); i >= 0 {
		level = doc.Headings[found[i]].Level
	}
	labels := labelsIn(doc)
	for t, h := range found {
		if h >= 0 {
			continue
		}
		marks := strings.Repeat("#", cmp.Or(wanted[t].Level, level))
		f, part := missingSection(doc, wanted[t].Text), api.Finding{Wanted: marks + " " + wanted[t].Text}
		if i := slices.IndexFunc(labels, func(l label) bool { return l.names(wanted[t].Text) }); i >= 0 {
			part = labels[i].asHeading(marks)
			labels = slices.Delete(labels, i, i+1)
		} else if next := slices.IndexFunc(found[t:], func(h int) bool { return h >= 0 }); next >= 0 {
			part.Line, part.Column, part.Where = doc.Headings[found[t+next]].Line, 1, api.Before
		}
		f.Parts = []api.Finding{part}
		findings = append(findings, f)
	}
	return findings
}

func textsOf(headings []api.Heading) []string {
	texts := make([]string, len(headings))
	for i, h := range headings {
		texts[i] = h.Text
	}
	return texts
}

func missingSection(doc *api.Document, title string) api.Finding {
	const mostShown = 12
	headings := textsOf(doc.Headings)
	f := api.Finding{
		Message: fmt.Sprintf("section %s is missing; there are no headings", quote(title)),
		Actual:  "no headings", Expected: title, Suggestion: fmt.Sprintf("Add the heading %q, with text under it", "## "+title),
	}
	if len(headings) > 0 {
		f.Actual = strings.Join(headings[:min(len(headings), mostShown)], ", ")
		if len(headings) > mostShown {
			f.Actual += fmt.Sprintf(" and %d more", len(headings)-mostShown)
		}
		f.Message = fmt.Sprintf("section %s is missing; the headings are: %s", quote(title), f.Actual)
	}
	return f
}

// A label is a line that opens a block as a heading would, in bold or as plain text.
type label struct {
	line   int
	source string
	// The title has no marks, and rest is any text that follows it on its line.
	title, rest string
	bold        bool
}

var boldLabel = wording.Pattern(`^(?:\d+\. +)?\*\*([^*]+?)(?:[:：]?\*\*[:：]?\s*$|(?:[:：]\*\*|\*\*[:：])\s*(.+))`)

func labelsIn(doc *api.Document) (labels []label) {
	if doc.Format != "markdown" && doc.Format != "mdx" {
		return nil
	}
	blocks, _ := facts.Blocks(doc.Raw) // The document has been parsed once, so it is within the limits.
	for _, block := range blocks {
		line, _, _ := strings.Cut(block.Source, "\n")
		title, isParagraph := strings.TrimRight(line, ":： "), block.Kind == facts.ParagraphBlock
		if m := boldLabel().FindStringSubmatch(line); m != nil && (isParagraph || m[2] == "") {
			labels = append(labels, label{block.Line, line, m[1], m[2], true})
		} else if isParagraph && title == strings.TrimRight(title, ".,!?。，！？") {
			labels = append(labels, label{line: block.Line, source: line, title: title})
		}
	}
	return labels
}

// names reports whether the label stands for a title. Only a line that is all in bold, and is no sentence, may say more
// than the title.
func (l label) names(title string) bool {
	own, wanted := titleKey(l.title), titleKey(title)
	return own == wanted || l.bold && l.rest == "" && l.title == strings.TrimRight(l.title, ".,?。，？") && strings.Contains(own, wanted)
}

func (l label) asHeading(marks string) api.Finding {
	heading := marks + " " + strings.TrimSpace(l.title)
	if l.rest != "" {
		heading += "\n\n" + l.rest
	}
	return api.Finding{Line: l.line, Column: 1, Actual: l.source, Replacement: &heading}
}
