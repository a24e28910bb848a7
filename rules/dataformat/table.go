package dataformat

import (
	"encoding/json"
	"path"
	"strings"

	"sluice.example/sluice/rules/wording"
)

// RowFormat returns "csv", "tsv" or "jsonl" for a file of rows, going by its extension, and "" for any other.
func RowFormat(name string) string {
	switch extension := strings.ToLower(path.Ext(name)); extension {
	case ".csv", ".tsv", ".jsonl":
		return extension[1:]
	}
	return ""
}

// IsSeparated reports whether a file is CSV or TSV, going by its extension.
func IsSeparated(name string) bool { return RowFormat(name) == "csv" || RowFormat(name) == "tsv" }

// A Table is the rows of a file, less its header and its empty rows.
type Table struct {
	Columns []string
	Rows    []Row
	// Separator parts the cells of a CSV or TSV file. It is set even with a mistake.
	Separator rune
}

// A Row is a record of a [Table].
type Row struct {
	// Offset is where it starts, in bytes.
	Offset int
	// Cells has the text of each column, as it was written. Value is the row as data.
	Cells map[string]string
	Value any
}

// Values returns the rows as data.
func (t Table) Values() []any {
	values := make([]any, len(t.Rows))
	for i, row := range t.Rows {
		values[i] = row.Value
	}
	return values
}

// ReadTable reads a text of a [RowFormat], which must have Unix line ends.
func ReadTable(format, text string) (Table, *Mistake) {
	if format == "jsonl" {
		return readJSONLines(text)
	}
	return readSeparated(format, text)
}

// readJSONLines gives a line that is no object the one column "value".
func readJSONLines(text string) (table Table, _ *Mistake) {
	known := map[string]bool{}
	for at := 0; at < len(text); at = wording.LineEnd(text, at) {
		line := text[at:wording.LineEnd(text, at)]
		if strings.TrimSpace(line) == "" {
			continue
		}
		value, mistake := Parse("json", line)
		if mistake != nil {
			return Table{}, &Mistake{at + mistake.Offset, mistake.Message, "Write one whole JSON value on each line"}
		}
		row, root := Row{Offset: at, Cells: map[string]string{}, Value: value}, locateJSON(line)
		fields := root.Children
		if _, isObject := value.(map[string]any); !isObject {
			root.Key, fields = "value", []*Place{root}
		}
		for _, field := range fields {
			if !known[field.Key] {
				table.Columns, known[field.Key] = append(table.Columns, field.Key), true
			}
			row.Cells[field.Key] = CellOf(line[field.From:field.To])
		}
		table.Rows = append(table.Rows, row)
	}
	return table, nil
}

// CellOf returns a JSON value as a cell shows it: a string without its quotes, null as nothing, and any other as it is.
func CellOf(source string) (cell string) {
	if json.Unmarshal([]byte(source), &cell) != nil {
		return source
	}
	return cell
}
