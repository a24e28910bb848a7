package source

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium/responses"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

type char = responses.GetPageTextStructuredChar

// A line is a line of a PDF's page, which has no structure but where its characters stand. Lengths are in points, and
// go up the page.
type line struct {
	// cells are parted by wide gaps.
	cells []cell
	// size is the size of its smallest letter. top and bottom are the baselines of its first and last character.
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
	// narrowest is the least width of a column of text.
	narrowest = 15
)

// linesOf takes a page's characters in reading order, with the spaces and line ends that PDFium has found.
func linesOf(chars []*char) (lines []line) {
	const softHyphen = "\x02\u00ad\ufffe" // The line goes on after it, though lower down.
	isNewLine, space := true, ""
	var previous float64 // This is the size of the last character.
	for _, c := range chars {
		at := c.PointPosition
		switch {
		case strings.ContainsAny(c.Text, "\r\n"):
			isNewLine = true
			continue
		case isBlank(c):
			space = " "
			continue
		case strings.Contains(softHyphen, c.Text):
			continue
		}
		size := at.Top - at.Bottom
		if font := c.FontInformation; font != nil {
			size = max(font.RenderedSize, size*0.8)
		}
		if n := len(lines); isNewLine && n > 0 && size > previous { // PDFium ends a line after a raised character.
			gap := at.Left - lines[n-1].right()
			if isNewLine = gap < 0 || gap > size || math.Abs(at.Bottom-lines[n-1].top) > size/2; !isNewLine && gap > size/5 {
				space = " "
			}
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
		if unicode.IsLetter(wording.FirstRune(c.Text)) {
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

func (l line) left() float64 { return l.cells[0].left }

func (l line) right() float64 { return l.cells[len(l.cells)-1].right }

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
	numbered = wording.Pattern(`^(?:\d{1,3}[.)] |\d{1,2}\.\d{0,2} ?\p{Lu}\p{Ll}|第[一二三四五六七八九十]+[条章])`)
)

// layOut returns a page's headings, paragraphs, list items and tables.
func layOut(lines []line, body float64) (blocks []string) {
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		if rows, used := tableAt(lines[i:]); rows != nil {
			blocks, i = append(blocks, table(rows)), i+used-1
			continue
		}
		text, last := bullet().ReplaceAllString(strings.Join(l.texts(), " "), "- "), len(blocks)-1
		mayGoOn := i > 0 && !strings.HasPrefix(text, "- ") && !numbered().MatchString(text) && !strings.HasPrefix(blocks[last], "|")
		switch goesOn := mayGoOn && l.goesOnFrom(lines[i-1]); {
		case goesOn && (!lines[i-1].isFull(l) || facts.OpensWithLabel(text)):
			blocks[last] += "\n" + text
		case goesOn, mayGoOn && l.opensColumnAfter(lines[i-1]) && !wording.IsEnded(blocks[last]):
			blocks[last] = joinLines(blocks[last], text)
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

func (l line) hasSizeOf(other line) bool { return math.Abs(l.size-other.size) < l.size*(headingSize-1) }

func (l line) goesOnFrom(above line) bool {
	drop := above.bottom - l.top
	return drop > 0 && drop < paragraphGap*l.size && l.hasSizeOf(above)
}

// opensColumnAfter reports a line of the same size that stands above a full one before it, and to its right.
func (l line) opensColumnAfter(before line) bool {
	isFull := before.right()-before.left() > narrowest*l.size
	return isFull && l.top-before.bottom > l.size && l.left() > before.right() && l.hasSizeOf(before)
}

// isFull reports whether a line was wrapped onto the next, and not ended short as the lines of an address are.
func (l line) isFull(next line) bool {
	return l.right()-l.left() > narrowest*l.size && l.right() > next.right()-narrowest*l.size/2
}

// tableAt returns the rows of a table that starts at the first line, or nil, and how many lines they take. A page gives
// a row's cells from left to right, so a line that goes on in the same column or a later one belongs to the row in
// hand.
func tableAt(lines []line) (rows [][]string, used int) {
	header := lines[0]
	if text := strings.Join(header.texts(), " "); len(header.cells) < 2 || bullet().MatchString(text) || numbered().MatchString(text) {
		return nil, 0
	}
	rows = [][]string{header.texts()}
	whole, last, lowest := 1, len(header.cells), header.bottom
	for i, l := range lines[1:] {
		columns := l.under(header)
		if columns == nil {
			break
		}
		wraps := slices.Equal(columns, []int{last}) && l.goesOnFrom(lines[i])
		if goesOn := wraps || columns[0] > last && l.top > lowest-l.size/2; !goesOn {
			if whole < len(rows) {
				break
			}
			rows = append(rows, make([]string, len(header.cells)))
		}
		row := rows[len(rows)-1]
		for j, column := range columns {
			row[column] = joinLines(row[column], l.cells[j].text)
		}
		last, lowest = columns[len(columns)-1], min(lowest, l.bottom)
		if filled := slices.DeleteFunc(slices.Clone(row), func(text string) bool { return text == "" }); len(filled) > 1 {
			whole, used = len(rows), i+2
		}
	}
	if whole < 2 {
		return nil, 0
	}
	return rows[:whole], used
}

// under returns the column of a header that each of a line's cells stands in, or nil if one stands in none.
func (l line) under(header line) (columns []int) {
	for i, c := range l.cells {
		overlap := func(h cell) float64 { return min(h.right, c.right) - max(h.left, c.left) }
		best := slices.MaxFunc(header.cells, func(a, b cell) int { return cmp.Compare(overlap(a), overlap(b)) })
		column, isOther := slices.Index(header.cells, best), func(h cell) bool { return h != best && overlap(h) > 0 }
		if len(l.cells) == len(header.cells) {
			column = i
		} else if slices.Contains(columns, column) || slices.ContainsFunc(header.cells, isOther) {
			return nil
		}
		columns = append(columns, column)
	}
	return columns
}
