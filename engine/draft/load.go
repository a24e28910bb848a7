package draft

import (
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/exprrule"
	"sluice.example/sluice/rules/facts"
)

// Load takes over an existing document, so that only the sections at fault are
// written again. Text and headings that the outline lacks stay where they are.
// It returns a function that turns a line of that document into one of [Draft.Markdown].
func (d *Draft) Load(text string) (moved func(line int) int) {
	doc, parseErr := facts.Parse("draft.md", []byte(text), nil)
	blocks, err := facts.Blocks(text)
	if err != nil || parseErr != nil {
		return func(int) int { return 1 }
	}
	var wanted, found []string
	for _, s := range d.sections {
		wanted = append(wanted, s.Title)
	}
	for _, h := range doc.Headings {
		found = append(found, h.Text)
	}
	opens := map[int]*section{}
	for i, at := range exprrule.MatchSections(wanted, found) {
		if at >= 0 {
			opens[doc.Headings[at].Line] = d.sections[i]
		}
	}
	d.frontMatter, _ = facts.CutFrontMatter(text)
	var current *section
	for _, block := range blocks {
		switch {
		case opens[block.Line] != nil:
			current = opens[block.Line]
			current.Markdown = block.Source
		case current == nil:
			d.frontMatter = strings.TrimSpace(d.frontMatter + "\n\n" + block.Source)
		default:
			current.blocks = append(current.blocks, block)
		}
	}
	for _, s := range d.sections {
		if s.words = proseWords(s.blocks); s.words > 0 {
			s.calls = 2 // whoever wrote it, it is no stray first reply
			for _, p := range s.notes {
				p.offered++
			}
		}
	}
	return func(line int) int {
		for start := line; start > 0 && line > 1; start-- {
			if s := opens[start]; s != nil {
				return d.lineOf(s) + 1
			}
		}
		return 1
	}
}

// Spread puts a remark on the whole document to each section that it names, or to all if it names none.
func (d *Draft) Spread(f api.Finding) (findings []api.Finding) {
	sections := slices.DeleteFunc(d.written(), func(s *section) bool { return !strings.Contains(strings.ToLower(f.Message), strings.ToLower(s.Title)) })
	if len(sections) == 0 {
		sections = d.written()
	}
	for _, s := range sections {
		f.Line = d.lineOf(s) + 1
		findings = append(findings, f)
	}
	return findings
}
