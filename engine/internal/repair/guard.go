package repair

import (
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A page is a version together with its parse, which tells prose from markup.
type page struct {
	*version
	doc   *api.Document
	parse func(text string) (*api.Document, error)
	// isProse holds a flag for each byte. targets maps the start offset of each link's target to its end.
	isProse []bool
	targets map[int]int
}

// newPage parses a version. A version that is past the parser's limits is treated as containing no prose.
func (l *Loop) newPage(v *version) page {
	p := page{version: v, parse: l.Parse, isProse: make([]bool, len(v.text)), targets: map[int]int{}}
	if p.parse == nil {
		p.parse = func(text string) (*api.Document, error) { return facts.Parse(l.Path, []byte(text), facts.ShapeFacts()) }
	}
	var err error
	if p.doc, err = p.parse(v.text); err != nil {
		p.doc = new(api.Document)
	}
	for _, run := range p.doc.Prose {
		for at, end := p.cursor.Offset(run.Line, run.Column), p.cursor.Offset(run.End.Line, run.End.Column); at < end; at++ {
			p.isProse[at] = true
		}
	}
	p.setCodeApart()
	for _, link := range p.doc.Links {
		if link.Target.Line > 0 {
			start := p.cursor.Offset(link.Target.Line, link.Target.Column)
			p.targets[start] = start + len(link.URL)
		}
	}
	return p
}

// setCodeApart marks the content of a component such as <CodeBlock> as not prose.
// The parser reads it as Markdown, but a site shows it as code.
func (p page) setCodeApart() {
	done := 0
	for _, tag := range p.doc.HTML {
		start := p.cursor.Offset(tag.End.Line, tag.End.Column)
		if start >= done && codeComponent().MatchString(tag.Name) && !strings.HasSuffix(tag.Text, "/>") {
			inside, _, _ := strings.Cut(p.text[start:], "</"+tag.Name)
			done = start + len(inside)
			clear(p.isProse[start:done])
		}
	}
}

// These say why an edit is refused.
const (
	notProse      = "the text is code, an address, a name or markup"
	notProseFile  = "Sluice edits only Markdown and .txt files"
	notThere      = "the text to replace does not stand there"
	changesShape  = "it would change the page's structure"
	breaksLink    = "a link leads to this heading"
	bringsFinding = "it would bring another finding, or leave this one"
)

// isInProsePieces reports whether a span lies in sentences, headings and table rows alone.
func (p page) isInProsePieces(s span) bool {
	pieces := p.within(s)
	return len(pieces) > 0 && !slices.ContainsFunc(pieces, func(p facts.Piece) bool {
		return p.Kind == facts.Code || p.Kind == facts.Field || p.Kind == facts.Markup
	})
}

// admit returns the edit that puts a finding's replacement in place of its Actual text, or of its range if Actual is empty,
// and any reason why that may not be made. The edit is meant to change the page's shape if it replaces a link's whole target,
// or whole lines for a rule that read their markup.
func (p page) admit(f Finding) (e edit, refusal string) {
	start, actual := p.cursor.Offset(f.Target.Line, f.Target.Column), facts.UnixLines(f.Actual)
	end := start + len(actual)
	if actual == "" {
		end = max(start, p.cursor.Offset(f.EndLine, f.EndColumn))
	}
	e = edit{span: span{start, end}, text: *f.Replacement, targets: []Finding{f}}
	switch {
	case f.Target.Line <= 0 || !strings.HasPrefix(p.text[start:], actual):
		return e, notThere
	case !facts.IsProse(p.path):
		return e, notProseFile
	case start < end && (p.targets[start] == end || p.isWholeLines(e.span) && !f.InProse && p.isInProsePieces(e.span)):
		e.reshapes = true
	case start == end && (start > 0 && p.isProse[start-1] || start < len(p.text) && p.isProse[start]):
	case start < end && p.isAllProse(e.span):
		if p.mayBeIdentifier(e) || p.isInBrackets(start, end) || p.isInBackquotes(start) {
			return e, notProse
		}
	case !p.isLineMark(e.span):
		return e, notProse
	}
	return e, ""
}

func (p page) isWholeLines(s span) bool {
	return (s.start == 0 || p.text[s.start-1] == '\n') && (s.end == len(p.text) || p.text[s.end] == '\n')
}

func (p page) isAllProse(s span) bool {
	for at := s.start; at < s.end; at++ {
		if !p.isProse[at] && !strings.ContainsRune(" \t\n", rune(p.text[at])) {
			return false
		}
	}
	return true
}

// isLineMark reports whether a span opens a line of prose and contains no letter, as a list's bullet does.
func (p page) isLineMark(s span) bool {
	before := strings.TrimRight(p.text[:s.start], " \t>")
	rest, _, _ := strings.Cut(p.text[s.start:], "\n")
	return (before == "" || before[len(before)-1] == '\n') && !strings.ContainsFunc(p.source(s), unicode.IsLetter) &&
		p.isInProsePieces(span{s.start, s.start + len(rest)})
}

// mayBeIdentifier reports whether Latin text is joined to a mark, as in owner/github, --config, .html or open(config).
// It may be a path, a flag or an identifier.
func (p page) mayBeIdentifier(e edit) bool {
	const near = 3
	start, end := e.start, e.end
	before, text, after := p.text[max(0, start-near):start], p.text[start:end], p.text[end:min(len(p.text), end+near)]
	if strings.ReplaceAll(e.text, " ", "") == text { // A space beside a number such as 1.5 leaves it whole.
		before, after = decimalPoint().ReplaceAllString(before, ""), decimalPoint().ReplaceAllString(after, "")
	}
	isWord := func(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }
	isCompound := text == strings.ToLower(text) && (strings.HasSuffix(before, "-") || hyphenAfter().MatchString(after))
	if !facts.IsMarkdown(p.path) && isWord(text[0]) && address().MatchString(p.wordAround(start, end)) {
		// In Markdown, the parser has already excluded addresses from the prose.
		return true
	}
	return isWord(text[0]) && markBefore().MatchString(before) || isWord(text[len(text)-1]) && markAfter().MatchString(after) ||
		isCompound && isWord(text[0])
}

// wordAround widens a span to the spaces on each side.
func (p page) wordAround(start, end int) string {
	const longest = 400
	before, after := p.text[max(0, start-longest):start], p.text[end:min(len(p.text), end+longest)]+" "
	return before[strings.LastIndexAny(before, " \t\n")+1:] + p.text[start:end] + after[:strings.IndexAny(after, " \t\n")]
}

var (
	codeComponent = wording.Pattern(`^(?:[A-Z]\w*)?(?:Code|Highlight)|^Pre$`)
	address       = wording.Pattern(`\w[/@_=]\w|://`)
	markBefore    = wording.Pattern("(?:[/\\\\=$@#.?:`]|--|\\w\\()$")
	markAfter     = wording.Pattern("^(?:[/=$@#(`]|:[:a-z]|\\)=|\\.\\w|\\\\(?:[^\r\n]|$))")
	hyphenAfter   = wording.Pattern(`^-\w`)
	decimalPoint  = wording.Pattern(`\.?\d\.$|^\.\d`)
)

// isInBackquotes reports whether prose follows an open backquote on its line.
// Inside HTML, Sluice's parser does not read that as code, but some generators do.
func (p page) isInBackquotes(start int) (open bool) {
	const longestSpan = 200
	for at := start - 1; at >= max(0, start-longestSpan) && p.text[at] != '\n'; at-- {
		open = open != (p.text[at] == '`' && p.isProse[at])
	}
	return open
}

// isInBrackets reports whether prose lies between square brackets that make no link here. Another file may define it as a label.
func (p page) isInBrackets(start, end int) bool {
	const longestLabel = 80
	before, after := p.text[max(0, start-longestLabel):start], p.text[end:min(len(p.text), end+longestLabel)]
	open, closing := strings.LastIndexAny(before, "[]\n"), strings.IndexAny(after, "[]\n")
	return open >= 0 && closing >= 0 && before[open] == '[' && after[closing] == ']' &&
		p.isProse[end+closing] && !strings.HasPrefix(after[closing:], "]]")
}

// isBrokenLink reports whether a finding is about a link or an image that leads nowhere. A model could only guess at its target.
func (p page) isBrokenLink(f api.Finding) bool {
	return slices.ContainsFunc(p.doc.Links, func(l api.Link) bool { return l.Broken && l.Line == f.Line && l.URL == f.Actual }) ||
		slices.ContainsFunc(p.doc.Images, func(i api.Image) bool {
			return i.Broken && i.Line == f.Line && i.Column == f.Column && i.URL == f.Actual
		})
}
