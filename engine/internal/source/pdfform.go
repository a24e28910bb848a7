package source

import (
	"math"
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
)

// withFields adds what a form's fields show to a page's printed characters. Each value comes after its label.
func withFields(instance pdfium.Pdfium, page requests.Page, printed []*char) ([]*char, error) {
	if _, err := instance.FPDFPage_Flatten(&requests.FPDFPage_Flatten{Page: page}); err != nil { // The values become the page's text.
		return nil, err
	}
	all, err := uprightChars(instance, page)
	if err != nil || len(printed) == 0 {
		return all, err
	}
	after := map[int][]*char{}
	for _, value := range valuesIn(all, printed) {
		label, isBeside := labelOf(value[0].PointPosition, printed)
		gap := &char{Text: "\n"}
		if isBeside {
			gap.Text = " "
		}
		after[label] = append(append(after[label], gap), value...)
	}
	var merged []*char
	for i, c := range printed {
		merged = append(append(merged, c), after[i]...)
	}
	return merged, nil
}

func isBlank(c *char) bool { return strings.TrimSpace(c.Text) == "" }

// valuesIn returns the characters that were not printed, in runs that end at a line's end or a wide gap.
func valuesIn(all, printed []*char) (values [][]*char) {
	isPrinted := map[responses.CharPosition]bool{}
	for _, c := range printed {
		isPrinted[c.PointPosition] = true
	}
	var last responses.CharPosition
	var spaces []*char
	for _, c := range all {
		at := c.PointPosition
		switch height := max(at.Top-at.Bottom, last.Top-last.Bottom); {
		case isBlank(c):
			spaces = append(spaces, c)
			continue
		case isPrinted[at]:
		case values == nil || math.Abs(at.Left-last.Right) > 2*height || math.Abs(at.Bottom-last.Bottom) > height:
			values, last = append(values, []*char{c}), at
		default:
			values[len(values)-1], last = slices.Concat(values[len(values)-1], spaces, []*char{c}), at
		}
		spaces = nil
	}
	return values
}

// labelOf returns the index of the nearest printed character to the left of a value and on its line. With none there, it
// returns the end of the nearest line above.
func labelOf(value responses.CharPosition, printed []*char) (label int, isBeside bool) {
	least := math.Inf(1)
	for i, c := range printed {
		at := c.PointPosition
		beside := at.Right <= value.Left && at.Bottom < value.Top && at.Top > value.Bottom
		if isBlank(c) || !beside && (isBeside || at.Bottom < value.Top) {
			continue
		}
		if distance := math.Hypot(value.Left-at.Right, value.Top-at.Bottom); distance < least || beside && !isBeside {
			label, least, isBeside = i, distance, beside
		}
	}
	for !isBeside && label+1 < len(printed) && !strings.ContainsAny(printed[label+1].Text, "\r\n") {
		label++
	}
	return label, isBeside
}
