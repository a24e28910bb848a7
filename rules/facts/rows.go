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

// A Header is the first row of a CSV or TSV file. The zero Header fits no row.
type Header struct {
	names     []string
	separator rune
}

// ReadHeader returns the header that a row makes, or the zero Header if the file is of another format.
func ReadHeader(name, row string) Header {
	if !dataformat.IsSeparated(name) {
		return Header{}
	}
	table, _ := dataformat.ReadTable(dataformat.RowFormat(name), row) // It has the separator even with a mistake.
	return Header{Cells(row, table.Separator), table.Separator}
}

// RowText returns a row as a [TableRow] has it, or "" if it does not fit the header.
func (h Header) RowText(row string) string {
	cells := Cells(row, h.separator)
	if len(h.names) != len(cells) {
		return ""
	}
	for i, cell := range cells {
		cells[i] = h.names[i] + ": " + cell
	}
	return strings.Join(cells, "; ")
}
