package facts

import (
	"encoding/csv"
	"strings"

	"sluice.example/sluice/rules/dataformat"
)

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
	if !dataformat.IsSeparated(name) {
		return ""
	}
	table, _ := dataformat.ReadTable(dataformat.RowFormat(name), header) // It has the separator even with a mistake.
	names, cells := Cells(header, table.Separator), Cells(row, table.Separator)
	if len(names) != len(cells) {
		return ""
	}
	for i, cell := range cells {
		cells[i] = names[i] + ": " + cell
	}
	return strings.Join(cells, "; ")
}
