package draft

import (
	"strings"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// longestPassage is in words. A longer block is cut between lines or sentences.
const longestPassage = 150

// A passage is a paragraph, list item or table of a source, with any code that follows it.
type passage struct {
	path    string
	under   []api.Heading // the headings above it, outermost first
	text    string
	words   int
	terms   map[string]bool
	order   int
	opening bool // it comes before the source's first subheading

	home    *section // the section that it belongs to
	score   float64  // how well it fits there
	offered int      // how many calls have been given it
}

// topic is the heading that a passage stands under.
func (p *passage) topic() string {
	if len(p.under) == 0 {
		return ""
	}
	return p.under[len(p.under)-1].Text
}

func split(source workflow.File) []*passage {
	blocks, headings := blocksOf(source)
	var passages []*passage
	var under []api.Heading
	opening, leadsOn := true, false
	for _, block := range blocks {
		if h, ok := headings[block.Line]; ok && block.Kind == facts.HeadingBlock {
			for len(under) > 0 && under[len(under)-1].Level >= h.Level {
				under = under[:len(under)-1]
			}
			opening, leadsOn = opening && h.Level == 1 && len(passages) == 0, false
			under = append(under[:len(under):len(under)], h)
			continue
		}
		if block.Kind == facts.BreakBlock || strings.HasPrefix(block.Source, "<!--") && strings.HasSuffix(block.Source, "-->") {
			continue
		}
		for _, text := range cut(block) {
			last := len(passages) - 1
			if leadsOn && passages[last].words < longestPassage && (block.Kind == facts.CodeBlock || endsInColon(passages[last].text)) {
				passages[last].text += "\n\n" + text
			} else {
				passages, last = append(passages, &passage{path: source.Path, under: under, text: text, opening: opening}), last+1
			}
			passages[last].words, leadsOn = api.CountWords(passages[last].text), true
		}
	}
	for _, p := range passages {
		p.terms = wording.Terms(p.text)
	}
	return passages
}

func endsInColon(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// blocksOf reads what is not Markdown as paragraphs between blank lines.
func blocksOf(source workflow.File) (blocks []facts.Block, headings map[int]api.Heading) {
	if facts.IsMarkdown(source.Path) {
		doc, parseErr := facts.Parse(source.Path, []byte(source.Text), nil)
		if blocks, err := facts.Blocks(source.Text); err == nil && parseErr == nil {
			headings = map[int]api.Heading{}
			for _, h := range doc.Headings {
				headings[h.Line] = h
			}
			return blocks, headings
		}
	}
	for text := range strings.SplitSeq(source.Text, "\n\n") {
		if text = strings.Trim(text, "\n"); strings.TrimSpace(text) != "" {
			blocks = append(blocks, facts.Block{Source: text})
		}
	}
	return blocks, nil
}

// cut divides a long block. Each piece of a table keeps its header, and each piece of code its fences.
func cut(block facts.Block) (pieces []string) {
	text, before, after := block.Source, "", ""
	if api.CountWords(text) <= longestPassage {
		return []string{text}
	}
	switch lines := strings.SplitAfter(text, "\n"); {
	case block.Kind == facts.TableBlock && len(lines) > 2:
		before = lines[0] + lines[1]
	case block.Kind == facts.CodeBlock && len(lines) > 2 && text[0] != ' ':
		before, after = lines[0], "\n"+lines[len(lines)-1]
	}
	text = text[len(before) : len(text)-len(after)]
	for text != "" {
		end := pieceEnd(text, before == "")
		pieces, text = append(pieces, before+strings.TrimRight(text[:end], " \n")+after), strings.TrimLeft(text[end:], "\n")
	}
	return pieces
}

// pieceEnd is the last boundary within longestPassage words.
func pieceEnd(text string, prose bool) int {
	count := 0
	for at := range api.Words(text) {
		if count++; count <= longestPassage {
			continue
		}
		boundaries := []string{"\n"}
		if prose {
			boundaries = []string{"。", ".\n", ". ", "\n"}
		}
		for _, boundary := range boundaries {
			if end := strings.LastIndex(text[:at], boundary); end > at/4 {
				return end + len(boundary)
			}
		}
		return at
	}
	return len(text)
}
