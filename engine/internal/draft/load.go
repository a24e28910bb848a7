package draft

import (
	"strings"

	"sluice.example/sluice/rules/exprrule"
	"sluice.example/sluice/rules/facts"
)

// Load takes over an existing document, so that only the paragraphs at fault are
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
	opens, own := map[int]*section{}, map[*section][]facts.Block{}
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
			own[current] = append(own[current], block)
		}
	}
	d.adopt(own)
	_, spots := d.layOut()
	return func(line int) int {
		for _, s := range spots {
			if s.passage.path == "" && s.from <= line && line < s.from+s.lines {
				return s.line + line - s.from
			}
		}
		return 1
	}
}

// adopt puts written sections in place of planned ones. What they tell is not told again, and the rest only to grow.
func (d *Draft) adopt(own map[*section][]facts.Block) {
	for _, p := range d.passages {
		if p.home == nil || len(own[p.home]) > 0 {
			p.settle(nil)
		}
	}
	for _, s := range d.sections {
		for _, b := range own[s] {
			if p, _ := d.sourceOf(b.Source); p != nil {
				p.settle(nil)
				p.asked = -1
			}
		}
		if len(own[s]) > 0 {
			ownPassage(own[s], loaded).settle(s)
		}
	}
}
