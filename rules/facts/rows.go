package facts

import (
	"encoding/csv"
	"path"
	"strings"
)

// Separator returns the character between the cells of a CSV or TSV file, and 0 for any other file.
func Separator(name string) rune {
	return map[string]rune{".csv": ',', ".tsv": '\t'}[strings.ToLower(path.Ext(name))]
}

// Cells returns the cells of one row, or none if it cannot be read.
func Cells(row string, separator rune) []string {
	reader := csv.NewReader(strings.NewReader(row))
	reader.Comma, reader.LazyQuotes = separator, true
	cells, _ := reader.Read()
	return cells
}

// RowText returns a row of a CSV or TSV file as a [TableRow] has it. It returns "" for any other file, and for a row
// that does not fit its header.
func RowText(name, header, row string) string {
	names, cells := Cells(header, Separator(name)), Cells(row, Separator(name))
	if len(names) != len(cells) {
		return ""
	}
	for i, cell := range cells {
		cells[i] = names[i] + ": " + cell
	}
	return strings.Join(cells, "; ")
}
