package facts

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
)

var (
	// speaker matches the label that opens a line of a transcript or a form, with any time.
	speaker = pattern(`^(?:\[[\d:/ .,APM-]+\] ?)?(?:\p{Han}{1,6}(?: [\d:]+)?：|\p{Lu}\pL*(?: \pL+)?: )`)
	// unfinished matches the end of a line that the next must go on from.
	unfinished = pattern(`(?i)(?:[,，、:：(（]|\b(?:a|an|the|and|or|of|to|in|on|at|for|with|by|from|is|are|was|were|be|that))\s*$`)
)

// Passages cuts a source, which must have Unix line ends, into the least parts that can be cited or withheld alone.
// They are its [Pieces], read as rough notes. A new one starts at each line that was not merely wrapped, and at each line of a file that is no prose, such as a log.
func Passages(name, text string) (passages []Piece, err error) {
	pieces, err := Pieces(ReadAs(name), text, true)
	isProse := IsProse(ReadAs(name))
	for _, p := range pieces {
		lines, from, at := strings.SplitAfter(text[p.Start:p.End], "\n"), 0, p.Start
		for i := 1; i < len(lines) && p.Kind == Sentence; i++ {
			above := text[strings.LastIndexByte(text[:at], '\n')+1 : at+len(lines[i-1])]
			if at += len(lines[i-1]); isProse && isWrapped(above, lines[i]) {
				continue
			}
			head, source := p, text[p.Start:at]
			head.End, head.Text = p.Start+len(strings.TrimRight(source, " \n")), strings.Join(strings.Fields(source), " ")
			passages = append(passages, head)
			p.Span, p.Start, from = api.Span{Line: p.Line + i - from, Column: 1}, at, i
		}
		if from > 0 {
			p.Text = strings.Join(strings.Fields(text[p.Start:p.End]), " ")
		}
		passages = append(passages, p)
	}
	if IsConverted(name) {
		passages = withWhere(text, passages)
	}
	return passages, err
}

// OpensWithLabel reports whether a line starts as one of a transcript or a form does.
func OpensWithLabel(line string) bool { return speaker().MatchString(line) }

// isWrapped reports whether a line goes on from the one above it. It does not if it opens with a label, or if that one ends short of any usual margin.
func isWrapped(above, line string) bool {
	const narrowest, usual = 40, 60 // These count bytes, of which a Chinese character has three.
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(line, " \t>"))
	return !OpensWithLabel(line) && (len(above) > usual || len(above) > narrowest && unicode.IsLower(first) || unfinished().MatchString(above))
}
