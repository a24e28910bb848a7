package repair

import (
	"regexp"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A page is a version, with what the parser says of each part of it.
type page struct {
	*version
	doc *api.Document
	// isProse has a flag for each byte, and is nil unless the file is Markdown. Targets has the end of each link's target, by its start.
	isProse []bool
	targets map[int]int
}

// newPage reads a version. One that is past the parser's limits has no prose.
func (r *run) newPage(v *version) page {
	p := page{version: v, targets: map[int]int{}}
	var err error
	if r.Parse != nil {
		p.doc, err = r.Parse(v.text)
	} else {
		p.doc, err = facts.Parse(r.Path, []byte(v.text), PageFacts())
	}
	if err != nil {
		p.doc = new(api.Document)
	}
	if !facts.IsMarkdown(r.Path) {
		return p
	}
	p.isProse = make([]bool, len(v.text))
	for _, run := range p.doc.Prose {
		for at, end := p.cursor.Offset(run.Line, run.Column), p.cursor.Offset(run.End.Line, run.End.Column); at < end; at++ {
			p.isProse[at] = true
		}
	}
	for _, link := range p.doc.Links {
		if link.Target.Line > 0 {
			start := p.cursor.Offset(link.Target.Line, link.Target.Column)
			p.targets[start] = start + len(link.URL)
		}
	}
	return p
}

// PageFacts lists the facts that [Loop.Parse] must give.
func PageFacts() []string { return []string{"prose", "links", "images"} }

// target returns what a finding's replacement stands for: its Actual text, or with none its own range.
func (p page) target(f Finding) (span, bool) {
	start, actual := p.cursor.Offset(f.Target.Line, f.Target.Column), facts.UnixLines(f.Actual)
	if actual == "" {
		return span{start, max(start, p.cursor.Offset(f.EndLine, f.EndColumn))}, f.Target.Line > 0
	}
	return span{start, start + len(actual)}, f.Target.Line > 0 && strings.HasPrefix(p.text[start:], actual)
}

// isWholeLines reports whether a span is whole lines of prose. A rule that replaces those has taken their marks into account.
func (p page) isWholeLines(s span) bool {
	pieces := p.within(s)
	return len(pieces) > 0 && (s.start == 0 || p.text[s.start-1] == '\n') && (s.end == len(p.text) || p.text[s.end] == '\n') &&
		!slices.ContainsFunc(pieces, func(p facts.Piece) bool {
			return p.Kind == facts.Code || p.Kind == facts.Field || p.Kind == facts.Markup
		})
}

// mayEdit reports whether a span is a link's whole target or whole lines of prose, or is prose and no part of what may be a name.
func (p page) mayEdit(s span) bool {
	start, end := s.start, s.end
	if p.isProse == nil || p.targets[start] == end && end > start {
		return true
	}
	if start == end {
		return start > 0 && p.isProse[start-1] || start < len(p.text) && p.isProse[start]
	}
	for at := start; at < end; at++ {
		if !p.isProse[at] && !strings.ContainsRune(" \t\r\n", rune(p.text[at])) {
			return p.isWholeLines(s)
		}
	}
	return !p.isInName(start, end) && !p.isInBrackets(start, end) && !p.isInBackquotes(start)
}

// isInName reports whether Latin text is joined to a mark, as in owner/github, --config, .html or open(config). It may be a path, a flag or an identifier.
func (p page) isInName(start, end int) bool {
	const near = 3
	before, text, after := p.text[max(0, start-near):start], p.text[start:end], p.text[end:min(len(p.text), end+near)]
	isWord := func(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }
	isCompound := text == strings.ToLower(text) && (strings.HasSuffix(before, "-") || hyphenAfter.MatchString(after))
	return isWord(text[0]) && markBefore.MatchString(before) || isWord(text[len(text)-1]) && markAfter.MatchString(after) || isCompound && isWord(text[0])
}

var (
	markBefore  = regexp.MustCompile("(?:[/\\\\=$@#.?:`]|--|\\w\\()$")
	markAfter   = regexp.MustCompile("^(?:[/=$@#(`]|::|\\\\(?:[^\r\n]|$))")
	hyphenAfter = regexp.MustCompile(`^-\w`)
)

// isInBackquotes reports whether prose follows an open backquote on its line. Inside HTML that is no code here, but some generators read it as code.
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
	return open >= 0 && closing >= 0 && before[open] == '[' && after[closing] == ']' && p.isProse[end+closing] && !strings.HasPrefix(after[closing:], "]]")
}

// isBrokenLink reports whether a finding is about a link or an image that leads nowhere. A model could only guess at its target.
func (p page) isBrokenLink(f api.Finding) bool {
	return slices.ContainsFunc(p.doc.Links, func(l api.Link) bool { return l.Broken && l.Line == f.Line && l.URL == f.Actual }) ||
		slices.ContainsFunc(p.doc.Images, func(i api.Image) bool {
			return i.Broken && i.Line == f.Line && i.Column == f.Column && i.URL == f.Actual
		})
}
