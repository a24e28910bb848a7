package draft

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/exprrule"
	"sluice.example/sluice/rules/facts"
)

// A document is one version of the text, parsed. An edit returns new text, and changes nothing.
type document struct {
	text    string
	words   int
	chinese bool
	// pieces leaves out the headings and the front matter.
	pieces []piece
	blocks []*block
	// The first section is what comes before any heading.
	sections []*section
	// failures is nil until the rules have been tried on it.
	failures []rules.Result
}

// A piece is a sentence, a table's row or a code block, with its source.
type piece struct {
	facts.Piece
	raw   string
	block *block
}

// A block is a paragraph, a list item or the like, at text[start:end].
type block struct {
	facts.Block
	start, end int
	section    *section
	pieces     []piece
}

// A section is a heading and the blocks up to the next.
type section struct {
	title string
	// planned is the outline's heading, or nil for one that the outline lacks.
	planned *workflow.Heading
	// start is where its heading starts, and body where that ends.
	start, body int
	blocks      []*block
}

// parse reads text as Markdown. A text that is past the parser's limits has no pieces, and the gate says why.
func (w *Writer) parse(text string) *document {
	name := "draft.md"
	if facts.IsMarkdown(w.Path) {
		name = w.Path
	}
	d := &document{text: text, chinese: wording.IsChinese(text), sections: []*section{{}}}
	parsed, err := facts.Parse(w.Path, []byte(text), []string{"words"})
	if err != nil {
		return d
	}
	d.words = parsed.Words
	pieces, _ := facts.Pieces(name, text, false)
	blocks, _ := facts.Blocks(text)
	lineStart, line := 0, 1
	for _, source := range blocks {
		for ; line < source.Line; line++ {
			lineStart += strings.IndexByte(text[lineStart:], '\n') + 1
		}
		b := &block{Block: source, start: lineStart, end: lineStart + len(source.Source), section: d.sections[len(d.sections)-1]}
		for ; len(pieces) > 0 && pieces[0].Start < b.end; pieces = pieces[1:] {
			if p := pieces[0]; p.Start >= b.start && p.Text != "" {
				b.pieces = append(b.pieces, piece{p, text[p.Start:p.End], b})
			}
		}
		if source.Kind == facts.HeadingBlock {
			d.sections = append(d.sections, &section{title: b.shown(), start: b.start, body: b.end})
			continue
		}
		b.pieces = slices.DeleteFunc(b.pieces, func(p piece) bool { return p.Kind == facts.Heading })
		d.blocks, b.section.blocks, d.pieces = append(d.blocks, b), append(b.section.blocks, b), append(d.pieces, b.pieces...)
	}
	var found []string
	for _, s := range d.sections[1:] {
		found = append(found, s.title)
	}
	for i, at := range exprrule.MatchSections(titlesOf(w.Outline.Headings), found) {
		if at >= 0 {
			d.sections[1+at].planned = &w.Outline.Headings[i]
		}
	}
	return d
}

func titlesOf(headings []workflow.Heading) (titles []string) {
	for _, h := range headings {
		titles = append(titles, h.Title)
	}
	return titles
}

// shown is the block's text as a reader sees it.
func (b *block) shown() string {
	var texts []string
	for _, p := range b.pieces {
		texts = append(texts, p.Text)
	}
	return strings.Join(texts, " ")
}

func (s *section) pieces() (pieces []piece) {
	for _, b := range s.blocks {
		pieces = append(pieces, b.pieces...)
	}
	return pieces
}

// find returns the piece that has this source, wherever earlier edits have left it.
func (d *document) find(raw string) (piece, bool) {
	if i := slices.IndexFunc(d.pieces, func(p piece) bool { return p.raw == raw }); i >= 0 {
		return d.pieces[i], true
	}
	return piece{}, false
}

// titled returns the section of a title, or else the last.
func (d *document) titled(title string) *section {
	if i := slices.IndexFunc(d.sections, func(s *section) bool { return s.title == title }); i >= 0 {
		return d.sections[i]
	}
	return d.sections[len(d.sections)-1]
}

// paragraphs returns each block as a passage, to hold a source's against.
func (d *document) paragraphs() (passages []*claim.Passage) {
	for _, b := range d.blocks {
		passages = append(passages, claim.NewPassage(b.shown()))
	}
	return passages
}

func (d *document) replace(start, end int, with string) string {
	return d.text[:start] + with + d.text[end:]
}

// insert puts a block after an offset at which another ends. An item that follows an item joins its list.
func (d *document) insert(after int, source string) string {
	gap := "\n\n"
	isJoined := func(b *block) bool { return b.end == after && b.Kind == facts.ListItemBlock }
	if itemMarker().MatchString(source) && slices.ContainsFunc(d.blocks, isJoined) {
		gap = "\n"
	}
	if after == 0 {
		return source + "\n\n" + d.text
	}
	return d.replace(after, after, gap+source)
}

// removeLines takes out the lines that hold text[start:end], and leaves one blank line where there was any.
func (d *document) removeLines(start, end int) string {
	before, after := d.text[:strings.LastIndexByte(d.text[:start], '\n')+1], d.text[end:]
	_, after, _ = strings.Cut(after, "\n")
	if before == "" || strings.HasSuffix(before, "\n\n") {
		after = strings.TrimLeft(after, "\n")
	}
	if strings.TrimSpace(after) == "" {
		return strings.TrimRight(before, "\n") + "\n"
	}
	return before + after
}

// remove takes out a piece, with the question or lead-in that it alone answers. It renumbers the list that it leaves.
func (d *document) remove(p piece) string {
	at := slices.IndexFunc(d.pieces, func(other piece) bool { return other.Start == p.Start })
	first := p
	if at > 0 && d.isOnlyAnswer(at) {
		first = d.pieces[at-1]
		at--
	}
	next, hasNext := d.after(p)
	switch {
	case hasNext && next.Block == p.Block && first.Block == p.Block:
		return d.replace(first.Start, next.Start, "")
	case at > 0 && d.pieces[at-1].Block == first.Block:
		return d.replace(d.pieces[at-1].End, p.End, "")
	}
	renumbered := document{text: d.renumberAfter(first)}
	return renumbered.removeLines(first.Start, p.End)
}

func (d *document) after(p piece) (piece, bool) {
	if i := slices.IndexFunc(d.pieces, func(other piece) bool { return other.Start > p.Start }); i >= 0 {
		return d.pieces[i], true
	}
	return piece{}, false
}

// isOnlyAnswer reports whether the piece before this one would be left with nothing to ask about or lead in to.
func (d *document) isOnlyAnswer(at int) bool {
	before, p := d.pieces[at-1], d.pieces[at]
	next, hasNext := d.after(p)
	hasNext = hasNext && next.block.section == p.block.section
	switch {
	case before.block.section != p.block.section, hasNext && next.Block == p.Block:
		return false
	case claim.IsQuestion(before.Text):
		return !hasNext || next.Item < 0 || before.Item >= 0
	}
	return isLabel(before) && (!hasNext || p.Item < 0 || next.Item < 0)
}

// isLabel reports a lead-in, or a line in bold that stands for a heading.
func isLabel(p piece) bool {
	return claim.IsLeadIn(p.Text) && !claim.IsCourtesy(p.Text) || p.raw == "**"+p.Text+"**" && !claim.IsEnded(p.Text) && api.CountWords(p.Text) > 0
}

var (
	itemMarker = wording.Pattern(`^ {0,3}(?:[-*+]|(\d{1,9})[.)])[ \t]+`)
	digits     = wording.Pattern(`^\d+`)
)

func isNumbered(item string) bool {
	match := itemMarker().FindStringSubmatch(item)
	return match != nil && match[1] != ""
}

// renumberAfter returns the text with each later item of p's list numbered one less.
func (d *document) renumberAfter(p piece) string {
	if p.Item < 0 || !digits().MatchString(d.text[p.Item:]) {
		return d.text
	}
	indent := func(offset int) int { return offset - strings.LastIndexByte(d.text[:offset], '\n') }
	last, _ := strconv.Atoi(digits().FindString(d.text[p.Item:]))
	var out strings.Builder
	at := 0
	for _, later := range d.pieces {
		if later.Start <= p.Start || later.Start != later.Block || later.Item < 0 || indent(later.Item) != indent(p.Item) {
			continue
		}
		written := digits().FindString(d.text[later.Item:])
		if number, _ := strconv.Atoi(written); number != last+1 {
			break
		}
		fmt.Fprint(&out, d.text[at:later.Item], strconv.Itoa(last))
		at, last = later.Item+len(written), last+1
	}
	return out.String() + d.text[at:]
}

// nextMarker returns that of the item which follows one.
func nextMarker(item string) string {
	match := itemMarker().FindStringSubmatch(item)
	if match == nil {
		return ""
	}
	number, err := strconv.Atoi(match[1])
	if err != nil {
		return match[0]
	}
	return strings.Replace(match[0], match[1], strconv.Itoa(number+1), 1)
}
