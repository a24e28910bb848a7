package facts

import (
	"fmt"
	"strings"
	"unicode"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

var (
	// speaker matches the label that opens a line of a transcript or a form, with any time.
	speaker = wording.Pattern(`^(?:\[[\d:/ .,APM-]+\] ?)?(?:\p{Han}{1,6}(?: [\d:]+)?：|\p{Lu}\pL*(?: \pL+)?: )`)
	// unfinished matches the end of a line that the next must go on from.
	unfinished = wording.Pattern(`(?i)(?:[,，、:：(（]|\b(?:a|an|the|and|or|of|to|in|on|at|for|with|by|from|is|are|was|were|be|that))\s*$`)
)

// Passages cuts a source, which must have Unix line ends, into the smallest parts that can be cited or withheld alone.
// They are its [Pieces], read as rough notes. A new one starts at each line that was not merely wrapped, and at each
// line of a file that is no prose, such as a log.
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

// OpensWithLabel reports whether a line starts with a speaker's name or a form's label.
func OpensWithLabel(line string) bool { return speaker().MatchString(line) }

// isWrapped reports whether a line continues the one above it. It does not if it opens with a label, or if the line
// above ends short of any usual margin.
func isWrapped(above, line string) bool {
	const narrowest, usual = 40, 60 // These count bytes, of which a Chinese character has three.
	first := wording.FirstRune(strings.TrimLeft(line, " \t>"))
	isFull := len(above) > usual || len(above) > narrowest && unicode.IsLower(first)
	return !OpensWithLabel(line) && (isFull || unfinished().MatchString(above))
}

// Landmark returns the line that says, in a converted source, where the text after it comes from.
// That is a word in lower case and a number or time, as in "page 3" or "at 0:01:08".
func Landmark(word, number string) string { return "<!-- " + word + " " + number + " -->" }

var landmark = wording.Pattern(`(?m)^<!-- ([a-z]+ [\d:]+) -->$\n*`)

// WithoutLandmarks returns a source's text as a model is given it.
func WithoutLandmarks(name, text string) string {
	if !IsConverted(name) {
		return text
	}
	return landmark().ReplaceAllString(text, "")
}

// withWhere takes the landmarks out of a converted source's passages, and gives each passage its landmark, or else its heading.
func withWhere(text string, passages []Piece) (placed []Piece) {
	where, hasLandmarks := "", false
	for _, p := range passages {
		if match := landmark().FindStringSubmatch(text[p.Start:p.End]); match != nil && p.Kind == Markup {
			where, hasLandmarks = match[1], true
			continue
		} else if p.Kind == Heading && !hasLandmarks {
			where = fmt.Sprintf("under “%.60s”", p.Text)
		}
		p.Where = where
		placed = append(placed, p)
	}
	return placed
}

// Place says where a person can find some lines of a source, as in notes.md:3-5, or report.pdf, page 2. The argument
// where is the Where of their [Piece].
func Place(name string, from, to int, where string) string {
	switch {
	case where != "":
		return name + ", " + where
	case ReadAs(name) != name:
		return name
	case to > from:
		return fmt.Sprintf("%s:%d-%d", name, from, to)
	}
	return fmt.Sprint(name, ":", from)
}
