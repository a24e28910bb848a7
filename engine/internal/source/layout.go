package source

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/responses"

	"sluice.example/sluice/rules/wording"
)

// A line is one of a PDF's page, which has no structure but where its characters stand. Lengths are in points, and go up the page.
type line struct {
	// cells are parted by wide gaps.
	cells []cell
	// size is that of its smallest letter, and top and bottom are those of its first and last character.
	size, top, bottom float64
}

type cell struct {
	text        string
	left, right float64
}

// These are in heights of a letter.
const (
	cellGap      = 1.0
	paragraphGap = 1.7
	headingSize  = 1.12
)

// linesOf takes a page's characters in reading order, with the spaces and line ends that PDFium has found.
func linesOf(chars []*responses.GetPageTextStructuredChar) (lines []line) {
	const softHyphen = "\x02\u00ad\ufffe" // The line goes on after it, though lower down.
	isNewLine, space := true, ""
	var previous float64 // This is the size of the last character.
	for _, c := range chars {
		at := c.PointPosition
		switch {
		case strings.ContainsAny(c.Text, "\r\n"):
			isNewLine = true
			continue
		case strings.TrimSpace(c.Text) == "":
			space = " "
			continue
		case strings.Contains(softHyphen, c.Text):
			continue
		}
		size := at.Top - at.Bottom
		if font := c.FontInformation; font != nil {
			size = max(font.RenderedSize, size*0.8)
		}
		if isNewLine {
			lines = append(lines, line{size: size, top: at.Bottom})
		}
		l := &lines[len(lines)-1]
		if n := len(l.cells); n == 0 || at.Left-l.cells[n-1].right > cellGap*size && space != "" {
			l.cells, space = append(l.cells, cell{left: at.Left}), ""
		}
		last, text := &l.cells[len(l.cells)-1], c.Text
		if last.text != "" && space == "" && size < 0.8*previous && at.Bottom > l.bottom+0.2*previous {
			text = raised(text)
		}
		previous = size
		last.text, last.right, l.bottom, isNewLine, space = last.text+space+text, max(last.right, at.Right), at.Bottom, false, ""
		if first, _ := utf8.DecodeRuneInString(c.Text); unicode.IsLetter(first) {
			l.size = min(l.size, size)
		}
	}
	return lines
}

func (l line) texts() (texts []string) {
	for _, c := range l.cells {
		texts = append(texts, c.text)
	}
	return texts
}

// bodySize returns the size that most of the text has.
func bodySize(pages [][]line) float64 {
	counts := map[float64]int{0: 0}
	for _, l := range slices.Concat(pages...) {
		counts[math.Round(l.size*2)/2] += len(strings.Join(l.texts(), ""))
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b float64) int { return cmp.Compare(counts[a], counts[b]) })
}

var (
	bullet   = wording.Pattern(`^(?:[•◦▪■●○‣\x{f0a7}\x{f0b7}] ?|[-–*] )`)
	numbered = wording.Pattern(`^\d{1,3}[.)] `)
)

// layOut returns a page's headings, paragraphs, list items and tables.
func layOut(lines []line, body float64) (blocks []string) {
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		if rows := tableAt(lines[i:]); rows != nil {
			blocks, i = append(blocks, table(rows)), i+len(rows)-1
			continue
		}
		text := bullet().ReplaceAllString(strings.Join(l.texts(), " "), "- ")
		switch isItem := strings.HasPrefix(text, "- ") || numbered().MatchString(text); {
		case i > 0 && !isItem && l.goesOnFrom(lines[i-1]) && !strings.HasPrefix(blocks[len(blocks)-1], "|"):
			if last := &blocks[len(blocks)-1]; lines[i-1].isFull(l) {
				*last = joinLines(*last, text)
			} else {
				*last += "\n" + text
			}
		case l.size > body*headingSize*headingSize*headingSize:
			blocks = append(blocks, "# "+text)
		case l.size > body*headingSize:
			blocks = append(blocks, "## "+text)
		default:
			blocks = append(blocks, strings.Replace(text, "-  ", "- ", 1))
		}
	}
	return blocks
}

func (l line) goesOnFrom(above line) bool {
	drop := above.bottom - l.top
	return drop > 0 && drop < paragraphGap*l.size && math.Abs(l.size-above.size) < l.size*(headingSize-1)
}

// isFull reports whether a line was wrapped onto the next, and not ended short as one of an address is.
func (l line) isFull(next line) bool {
	const narrowest = 15 // This is in heights of a letter.
	right := l.cells[len(l.cells)-1].right
	return right-l.cells[0].left > narrowest*l.size && right > next.cells[len(next.cells)-1].right-narrowest*l.size/2
}

// tableAt returns the rows of a table that starts at the first line, or nil. Each cell of a row stands under one of the header's.
func tableAt(lines []line) [][]string {
	header := lines[0]
	if text := strings.Join(header.texts(), " "); len(header.cells) < 2 || bullet().MatchString(text) || numbered().MatchString(text) {
		return nil
	}
	rows := [][]string{header.texts()}
	for _, l := range lines[1:] {
		row, ok := l.under(header)
		if !ok {
			break
		}
		rows = append(rows, row)
	}
	if len(rows) < 2 {
		return nil
	}
	return rows
}

// under returns a line's cells by the columns of a header, with none for a column that it leaves empty.
func (l line) under(header line) (row []string, ok bool) {
	if len(l.cells) == len(header.cells) || len(l.cells) < 2 {
		return l.texts(), len(l.cells) > 1
	}
	row = make([]string, len(header.cells))
	for _, c := range l.cells {
		column := slices.IndexFunc(header.cells, func(h cell) bool { return h.left < c.right && c.left < h.right })
		if column < 0 || row[column] != "" {
			return nil, false
		}
		row[column] = c.text
	}
	return row, true
}
