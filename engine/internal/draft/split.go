package draft

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

const (
	// In words: what one call is given, what is tied into a passage, and what is a label and no sentence.
	longestPiece, longestPassage, longestLabel = 120, 250, 3
)

var (
	itemMarker  = pattern(`^ {0,3}(?:[-*+]|\d{1,9}[.)])(?: {1,4}|\t)(?:\[[ xX]\] )?`)
	quoteMarker = pattern(`(?m)^ {0,3}> ?`)
	// decoration is what a paragraph does not say: comments, images, link definitions, and tags in a block of HTML.
	decoration = pattern(`(?s)<!--.*?-->|\[?!\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))?|(?m:^\[[^\]]+\]: [^\n]*$)`)
	tag        = pattern(`</?[a-zA-Z][^<>]*>`)
	// A relative link would break in another folder.
	localLink = pattern(`\[([^\]]+)\](?:\([^):]*\)|\[[^\]]*\])`)
	followsOn = pattern(`^(?:(?:It|This|That|These|Those|They|Then|Otherwise|However)\b|它|这|然后|否则)`)
	ordinal   = pattern(`(?i)^[*_]*(?:the )?(?:step (\d+)|(first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)\b|第([一二三四五六七八九])步|(last step|lastly|finally|final step|最后))`)
)

// A splitter cuts one source into passages.
type splitter struct {
	manner   manner
	path     string
	passages []*passage
	under    []api.Heading
	opening  bool
	tied     bool // the next block may join the last passage
}

func split(source workflow.File, loose, foreign bool) []*passage {
	s := &splitter{path: source.Path, opening: true}
	isProse := facts.IsMarkdown(source.Path) || slices.Contains([]string{"", ".txt", ".text", ".rst", ".adoc", ".org"}, strings.ToLower(path.Ext(source.Path)))
	if foreign {
		s.manner = translated
	} else if loose || !isProse {
		s.manner = loosely
	}
	doc, parseErr := facts.Parse("source.md", []byte(source.Text), nil)
	if blocks, err := facts.Blocks(source.Text); isProse && err == nil && parseErr == nil {
		s.readProse(blocks, doc.Headings)
	} else {
		s.readLines(source.Text)
	}
	s.gatherSteps()
	for _, p := range s.passages {
		p.terms = wording.Terms(p.text)
	}
	return s.passages
}

// readLines takes code or data a few lines at a time.
func (s *splitter) readLines(text string) {
	lines := strings.Split(text, "\n")
	for from := 0; from < len(lines); {
		to, words := from, 0
		for ; to < len(lines) && words < longestPiece && (words < longestPiece/3 || strings.TrimSpace(lines[to]) != ""); to++ {
			words += api.CountWords(lines[to])
		}
		for _, part := range cut(strings.Join(lines[from:to], "\n")) {
			s.start(&block{pieces: []*piece{{manner: s.manner, source: part}}, from: from + 1, to: to})
		}
		from = to
	}
}

// cut divides a text that is too long for one call, between words.
func cut(text string) (parts []string) {
	count, start := 0, 0
	for at := range api.Words(text) {
		if count++; count%(2*longestPiece) == 0 {
			parts, start = append(parts, strings.TrimSpace(text[start:at])), at
		}
	}
	if count > 0 {
		parts = append(parts, strings.TrimSpace(text[start:]))
	}
	return parts
}

func (s *splitter) start(blocks ...*block) {
	p := &passage{path: s.path, under: s.under, opening: s.opening}
	p.add(blocks...)
	s.passages, s.tied = append(s.passages, p), true
}

func (s *splitter) readProse(blocks []facts.Block, headings []api.Heading) {
	for i, b := range blocks {
		if at, found := slices.BinarySearchFunc(headings, b.Line, func(h api.Heading, line int) int { return h.Line - line }); found && b.Kind == facts.HeadingBlock {
			h := headings[at]
			for len(s.under) > 0 && s.under[len(s.under)-1].Level >= h.Level {
				s.under = s.under[:len(s.under)-1]
			}
			s.under, s.tied = append(slices.Clip(s.under), h), false
			s.opening = s.opening && h.Level == 1 && len(s.passages) == 0
		} else if lines := strings.Split(b.Source, "\n"); b.Kind == facts.ParagraphBlock && isLineList(lines) {
			for n, line := range lines {
				s.start(s.blocksOf(facts.Block{Kind: facts.ListItemBlock, Line: b.Line + n, Source: "- " + strings.TrimSpace(line)}, 0)...)
			}
		} else if own := s.blocksOf(b, 0); len(own) > 0 && s.tied && s.joins(blocks, i) {
			s.passages[len(s.passages)-1].add(own...)
		} else if len(own) > 0 {
			s.start(own...)
		}
	}
}

// isLineList tells notes that stand one to a line from a paragraph that is wrapped.
func isLineList(lines []string) bool {
	ended := 0
	for _, line := range lines {
		if isEnded(line) {
			ended++
		}
	}
	return len(lines) >= 3 && (ended == 0 || ended == len(lines) && len(lines) > 5)
}

func isEnded(text string) bool {
	text = strings.TrimRight(text, " \"”’)）*_")
	return strings.TrimRight(text, ".!?:。！？：") != text
}

func endsInColon(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// joins reports whether a block needs the one before it.
func (s *splitter) joins(blocks []facts.Block, i int) bool {
	const shortList = 8
	last, b := s.passages[len(s.passages)-1], blocks[i]
	isNumbered := func(b facts.Block) bool {
		return b.Kind == facts.ListItemBlock && !strings.ContainsAny(strings.TrimSpace(b.Source)[:1], "-*+")
	}
	switch {
	case b.Kind == facts.CodeBlock:
		return true
	case last.words > longestPassage:
		return false
	case b.Kind != facts.ListItemBlock:
		return endsInColon(last.text) || followsOn().MatchString(b.Source)
	}
	from, to := i, i
	for from > 0 && blocks[from-1].Kind == facts.ListItemBlock && i-from <= shortList {
		from--
	}
	for to < len(blocks) && blocks[to].Kind == facts.ListItemBlock && to-i <= shortList {
		to++
	}
	led := from > 0 && endsInColon(blocks[from-1].Source)
	return isNumbered(b) && (isNumbered(blocks[i-1]) || led) || led && (to-from <= shortList || i == from)
}

func (s *splitter) blocksOf(b facts.Block, depth int) []*block {
	const deepest = 6
	whole := &block{from: b.Line, to: b.Line + strings.Count(b.Source, "\n")}
	marker := itemMarker().FindString(b.Source)
	switch {
	case b.Kind == facts.CodeBlock, b.Kind == facts.TableBlock, strings.HasPrefix(b.Source, "$$") && !swallowsWhatFollows(b):
		whole.carried = b.Source
		return []*block{whole}
	case b.Kind == facts.BreakBlock, b.Kind == facts.UnclosedBlock, b.Kind == facts.HeadingBlock:
		return nil
	case b.Kind == facts.ListItemBlock && marker != "" && depth < deepest:
		indent := strings.Repeat(" ", len(strings.Split(marker, "[")[0]))
		inner := s.nested(strings.ReplaceAll(b.Source[len(marker):], "\n"+indent, "\n"), b.Line, indent, depth)
		if len(inner) > 0 {
			inner[0].marker, inner[0].item = strings.TrimLeft(marker, " ")+inner[0].marker[len(indent):], true
		}
		return inner
	case strings.HasPrefix(b.Source, ">") && depth < deepest:
		return s.nested(quoteMarker().ReplaceAllString(b.Source, ""), b.Line, "> ", depth)
	case b.Kind == facts.OtherBlock:
		b.Source = tag().ReplaceAllString(decoration().ReplaceAllString(b.Source, ""), "")
	}
	parts := strings.Split(b.Source, "`")
	for i := 0; i < len(parts); i += 2 { // the odd ones are code
		parts[i] = decoration().ReplaceAllString(parts[i], "")
	}
	if whole.pieces = s.piecesOf(unwrap(withoutLocalLinks(strings.Join(parts, "`")))); whole.pieces == nil {
		return nil
	}
	return []*block{whole}
}

func withoutLocalLinks(text string) string {
	for _, at := range slices.Backward(localLink().FindAllStringSubmatchIndex(text, -1)) {
		if strings.Count(text[:at[0]], "`")%2 == 0 {
			text = text[:at[0]] + text[at[2]:at[3]] + text[at[1]:]
		}
	}
	return text
}

// unwrap joins lines, with no space between Chinese ones.
func unwrap(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && out.Len() > 0 && (line[0] < 0x80 || out.String()[out.Len()-1] < 0x80) {
			out.WriteByte(' ')
		}
		out.WriteString(line)
	}
	return out.String()
}

func (s *splitter) nested(text string, line int, indent string, depth int) (blocks []*block) {
	inner, _ := facts.Blocks("\n" + text) // it parsed as part of the whole
	for _, b := range inner {
		b.Line += line - 2
		for _, own := range s.blocksOf(b, depth+1) {
			own.marker, own.indent = indent+own.marker, indent+own.indent
			blocks = append(blocks, own)
		}
	}
	return blocks
}

// piecesOf gives a close retelling a sentence at a time. A question goes with its answer, and a label as it stands.
func (s *splitter) piecesOf(text string) (pieces []*piece) {
	for _, sentence := range wording.Sentences(text) {
		if len(pieces) > 0 {
			last := pieces[len(pieces)-1]
			words := api.CountWords(last.source)
			if s.manner != closely && words < longestPiece || words <= longestLabel || strings.HasSuffix(last.source, "?") && words < longestPiece {
				last.source += " " + sentence
				continue
			}
		}
		for _, part := range cut(sentence) {
			pieces = append(pieces, &piece{manner: s.manner, source: part})
		}
	}
	for _, p := range pieces {
		if s.manner != translated && proseWords(p.source) <= longestLabel && !swallowsWhatFollows(facts.Block{Source: p.source}) {
			p.text = p.source
		}
	}
	return pieces
}

func stepOf(p *passage) int {
	match := ordinal().FindStringSubmatch(p.text)
	switch {
	case match == nil:
		return 0
	case match[4] != "":
		return 1000
	case match[3] != "":
		return 1 + strings.Index("一二三四五六七八九", match[3])/len("一")
	}
	number, _ := strconv.Atoi(match[1])
	return cmp.Or(number, 1+slices.Index(strings.Fields("first second third fourth fifth sixth seventh eighth ninth"), strings.ToLower(match[2])))
}

// gatherSteps makes one passage, in order, of notes that count themselves from the first with no gap.
func (s *splitter) gatherSteps() {
	steps := slices.DeleteFunc(slices.Clone(s.passages), func(p *passage) bool { return stepOf(p) == 0 })
	slices.SortStableFunc(steps, func(a, b *passage) int { return stepOf(a) - stepOf(b) })
	for i, p := range steps {
		if stepOf(p) != i+1 && (stepOf(p) != 1000 || i != len(steps)-1) || p.topic() != steps[0].topic() {
			return
		}
	}
	if len(steps) > 1 {
		for _, p := range steps[1:] {
			steps[0].add(p.blocks...)
		}
		s.passages = slices.DeleteFunc(s.passages, func(p *passage) bool { return slices.Contains(steps[1:], p) })
	}
}
