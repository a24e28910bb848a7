package facts

import (
	"cmp"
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

// rows returns a piece for each row of a CSV or TSV text. Its text has no column names, since a file need have no header.
func (b *builder) rows(name string) (pieces []Piece) {
	sheet := dataformat.ReadSheet(dataformat.RowFormat(name), b.src.text)
	for i, r := range sheet.Records {
		kind := TableRow
		if i == sheet.Header {
			kind = TableHeader
		}
		span := b.src.span(cmp.Or(strings.Join(r.Cells, "; "), b.src.text[r.Start:r.End]), r.Start, r.End)
		pieces = append(pieces, Piece{Span: span, Kind: kind, Start: r.Start, End: r.End, Block: r.Start, Item: -1})
	}
	return pieces
}
