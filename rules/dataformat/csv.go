package dataformat

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"sluice.example/sluice/rules/wording"
)

const mostCells = 5_000_000

// A Record is a row of a CSV or TSV file, which lies between two byte offsets. Its line end is no part of it.
type Record struct {
	Start, End int
	Cells      []string
}

// A Sheet is a CSV or TSV text as rows, with no cell trimmed and no mistake refused.
type Sheet struct {
	// Records ends, after a cell that is not closed, with one that covers the rest of the text and has no cells.
	Records []Record
	// Header is the index of the record that names the columns. Those above it are titles.
	Header    int
	Separator rune
}

// ReadSheet reads a text of "csv" or "tsv", which must have Unix line ends, where [ReadTable] might refuse it.
// It takes the separator that gives the most rows of one width.
func ReadSheet(format, text string) (best Sheet) {
	separators, from := separatorsOf(format, text)
	var most []int
	for _, separator := range separators {
		records, unread := readRecords(text, from, separator, true)
		width, rows := usualWidth(records)
		if unread != nil {
			records = append(records, Record{Start: unread.Offset, End: len(strings.TrimRight(text, "\n"))})
		}
		if fit := []int{rows, width}; slices.Compare(fit, most) > 0 {
			best, most = Sheet{records, headerOf(records, width), separator}, fit
		}
	}
	return best
}

// usualWidth returns the commonest number of cells other than one, and how many records have it.
func usualWidth(records []Record) (width, rows int) {
	counts := map[int]int{}
	for _, r := range records {
		if n := len(r.Cells); n > 1 {
			if counts[n]++; counts[n] > rows {
				width, rows = n, counts[n]
			}
		}
	}
	return width, rows
}

// headerOf passes over each row that has one value, or that is narrow and has fewer values than the next.
func headerOf(records []Record, width int) int {
	for i, r := range records {
		values := filled(r.Cells)
		if values > 1 && (len(r.Cells) >= width || i+1 == len(records) || values >= filled(records[i+1].Cells)) {
			return i
		}
	}
	return 0
}

// separatorsOf returns the separators that a text may have, and the offset of its first row.
func separatorsOf(format, text string) (separators string, from int) {
	if first := text[:wording.LineEnd(text, 0)]; strings.HasPrefix(first, "sep=") && len(first) == len("sep=;\n") {
		return first[len("sep="):len("sep=;")], len(first)
	} else if format == "tsv" {
		return "\t", 0
	}
	return ",;\t", 0
}

// readSeparated takes the separator that gives the widest header, since a spreadsheet chooses one by its language.
func readSeparated(format, text string) (best Table, mistake *Mistake) {
	separators, from := separatorsOf(format, text)
	for i, separator := range separators {
		records, unread := readRecords(text, from, separator, false)
		table, misfit := tableOf(withoutTitles(trimmed(records)), separator)
		if i == 0 || len(table.Columns) > max(len(best.Columns), 1) {
			best, mistake = table, cmp.Or(misfit, unread)
		}
	}
	if mistake != nil {
		return Table{Separator: best.Separator}, mistake
	}
	return best, nil
}

// readRecords returns the records before any mistake. It lets a quotation mark stand inside a cell that does not open with one.
func readRecords(text string, from int, separator rune, isLenient bool) (records []Record, _ *Mistake) {
	reader := csv.NewReader(strings.NewReader(text[from:]))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, isLenient
	for {
		offset := len(text) - len(strings.TrimLeft(text[from+int(reader.InputOffset()):], "\n"))
		cells, err := reader.Read()
		end := len(strings.TrimRight(text[:from+int(reader.InputOffset())], "\n"))
		// The lenient reader lets a cell that is not closed run on over the rows below it.
		runsOn := func(cell string) bool {
			return strings.Contains(cell, "\n") && !strings.Contains(text[offset:end], `"`+strings.ReplaceAll(cell, `"`, `""`)+`"`)
		}
		switch {
		case errors.Is(err, io.EOF):
			return records, nil
		case errors.Is(err, csv.ErrBareQuote):
			return readRecords(text, from, separator, true)
		case err != nil, isLenient && slices.ContainsFunc(cells, runsOn):
			return records, &Mistake{offset, "a quoted cell of this row is not closed", `Close it, and write each " inside it as ""`}
		}
		records = append(records, Record{offset, end, cells})
	}
}

// trimmed takes the spaces from around each cell, and leaves out the rows that then have no text.
func trimmed(records []Record) []Record {
	for _, r := range records {
		for i, cell := range r.Cells {
			r.Cells[i] = strings.TrimSpace(cell)
		}
	}
	return slices.DeleteFunc(records, func(r Record) bool { return filled(r.Cells) == 0 })
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// withoutTitles leaves out the rows of one cell that stand above a header. A spreadsheet pads such a row to the table's width.
func withoutTitles(records []Record) []Record {
	header := slices.IndexFunc(records, func(r Record) bool { return filled(r.Cells) > 1 })
	for i, r := range records[:max(header, 0)] {
		first := slices.IndexFunc(records[header].Cells, func(cell string) bool { return cell != "" })
		if len(r.Cells) == 1 || filled(r.Cells[:min(first+1, len(r.Cells))]) == 0 {
			return records[i:]
		}
	}
	return records[max(header, 0):]
}

// tableOf returns the columns even with a mistake. A first column with no name, as programs write an index, is called "index".
func tableOf(records []Record, separator rune) (table Table, _ *Mistake) {
	const headerAdvice = "Name it in the header; or put a cell that holds the separator in double quotes; or delete any lines above the header"
	table.Separator = separator
	if len(records) == 0 {
		return table, nil
	}
	header, known := records[0], map[string]bool{}
	if header.Cells[0] == "" && slices.ContainsFunc(records, func(r Record) bool { return r.Cells[0] != "" }) {
		header.Cells[0] = "index"
	}
	table.Columns = slices.DeleteFunc(slices.Clone(header.Cells), func(name string) bool { return name == "" })
	for _, name := range table.Columns {
		if known[name] {
			return table, &Mistake{header.Start, fmt.Sprintf("two columns are named %.60q", name), "Rename one"}
		}
		known[name] = true
	}
	if len(records)*len(table.Columns) > mostCells {
		return table, &Mistake{0, "there are more cells than the limit of 5,000,000", "Split the file"}
	}
	for _, r := range records[1:] {
		row := Row{Offset: r.Start, Cells: make(map[string]string, len(table.Columns))}
		for i, cell := range r.Cells {
			if i < len(header.Cells) && header.Cells[i] != "" {
				row.Cells[header.Cells[i]] = cell
			} else if cell != "" {
				return table, &Mistake{r.Start, fmt.Sprintf("column %d of this row has a value, and no name in the header", i+1), headerAdvice}
			}
		}
		table.Rows = append(table.Rows, row)
	}
	table.typeCells()
	return table, nil
}

var (
	// commaGrouped and pointGrouped match a number whose thousands are marked.
	commaGrouped = wording.Pattern(`^-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$`)
	pointGrouped = wording.Pattern(`^-?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$`)
	decimalComma = wording.Pattern(`^-?[\d.]+,\d+$`)
	// number matches neither a code such as 007, nor more digits than a number keeps.
	number = wording.Pattern(`^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$`)
)

// hasDecimalCommas reports whether any cell is a number such as 1,5.
func (t Table) hasDecimalCommas() bool {
	for _, row := range t.Rows {
		for _, cell := range row.Cells {
			if decimalComma().MatchString(cell) {
				return true
			}
		}
	}
	return false
}

// typeCells gives each row its value. A column whose every cell is a number or empty has numbers and nil, and any other has text.
func (t Table) typeCells() {
	pointsGroup := t.Separator == ';' && t.hasDecimalCommas()
	decimal := func(cell string) string {
		switch {
		case pointGrouped().MatchString(cell) && (pointsGroup || strings.Contains(cell, ",")):
			return strings.NewReplacer(".", "", ",", ".").Replace(cell)
		case commaGrouped().MatchString(cell) && (t.Separator != ';' || strings.Contains(cell, ".")):
			return strings.ReplaceAll(cell, ",", "")
		case t.Separator == ';':
			return strings.Replace(cell, ",", ".", 1)
		}
		return cell
	}
	for i := range t.Rows {
		t.Rows[i].Value = make(map[string]any, len(t.Columns))
	}
	for _, name := range t.Columns {
		isFilled := func(row Row) bool { return row.Cells[name] != "" }
		isText := func(row Row) bool { return isFilled(row) && !number().MatchString(decimal(row.Cells[name])) }
		isNumeric := slices.ContainsFunc(t.Rows, isFilled) && !slices.ContainsFunc(t.Rows, isText)
		for _, row := range t.Rows {
			var value any
			if !isNumeric {
				value = row.Cells[name]
			} else if isFilled(row) {
				value = plainScalar(json.Number(decimal(row.Cells[name])))
			}
			row.Value.(map[string]any)[name] = value
		}
	}
}
