package facts

import (
	"strings"

	"sluice.example/sluice/rules/api"
)

// speaker matches the label that opens a line of a transcript or a form.
var speaker = pattern(`^(?:\p{Han}{1,6}：|\p{Lu}\pL*(?: \pL+)?: )`)

// Passages cuts a source, which must have Unix line ends, into the least parts that can be cited or withheld alone.
// They are its [Pieces], read as rough notes. A line that opens with a label starts a new one, and so does each line of a file that is no prose, such as a log.
func Passages(name, text string) (passages []Piece, err error) {
	pieces, err := Pieces(name, text, true)
	isProse := IsProse(name)
	for _, p := range pieces {
		lines, from := strings.SplitAfter(text[p.Start:p.End], "\n"), 0
		for i := 1; i < len(lines) && p.Kind == Sentence; i++ {
			if isProse && !speaker().MatchString(lines[i]) {
				continue
			}
			head, source := p, strings.Join(lines[from:i], "")
			head.End, head.Text = p.Start+len(strings.TrimRight(source, " \n")), strings.Join(strings.Fields(source), " ")
			passages = append(passages, head)
			p.Span, p.Start, from = api.Span{Line: p.Line + i - from, Column: 1}, p.Start+len(source), i
		}
		if from > 0 {
			p.Text = strings.Join(strings.Fields(text[p.Start:p.End]), " ")
		}
		passages = append(passages, p)
	}
	return passages, err
}

// OpensWithLabel reports whether a line starts as one of a transcript or a form does.
func OpensWithLabel(line string) bool { return speaker().MatchString(line) }
