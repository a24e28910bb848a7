package withhold

import (
	"cmp"
	"strings"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/facts"
)

// A noter is told of each text that a pattern withholds, and of where it stands.
type noter func(pattern *workflow.Pattern, at facts.Piece, text string)

// withoutColumns empties each column whose name a pattern matches, in a file of rows or in a page's tables. Lines stay where they were.
func (w *Filter) withoutColumns(name, text string, passages []facts.Piece, note noter) string {
	var out strings.Builder
	var columns []*workflow.Pattern
	done := 0
	take := func(row facts.Piece, cells []string, separator rune) {
		if row.Kind == facts.TableHeader {
			columns = w.columnsOf(cells)
		}
		if columns == nil {
			return
		}
		if cells == nil { // Its columns cannot be told apart, so all of it goes.
			note(cmp.Or(columns...), row, text[row.Start:row.End])
		}
		kept := withoutCells(cells, columns, separator, func(pattern *workflow.Pattern, cell string) { note(pattern, row, cell) })
		out.WriteString(text[done:row.Start] + padded(kept, text[row.Start:row.End]))
		done = row.End
	}
	if dataformat.IsSeparated(name) {
		sheet, cursor := dataformat.ReadSheet(dataformat.RowFormat(name), text), facts.NewCursor(text)
		for i, record := range sheet.Records {
			row := facts.Piece{Kind: facts.TableRow, Start: record.Start, End: record.End}
			row.Line, _ = cursor.Position(row.Start)
			// A row above the header may itself name a column, unless it is a title that a spreadsheet has padded.
			mayName := i < sheet.Header && (len(record.Cells) == 1 || record.Cells[0] == "")
			if columns == nil && (i == sheet.Header || mayName) {
				row.Kind = facts.TableHeader
			}
			take(row, record.Cells, sheet.Separator)
		}
	}
	for _, p := range passages {
		if p.Kind == facts.TableHeader || p.Kind == facts.TableRow {
			take(p, facts.Cells(text[p.Start:p.End], '|'), '|')
		}
	}
	return out.String() + text[done:]
}

// columnsOf returns the pattern that matches each cell of a header, or nil if no cell matches.
func (w *Filter) columnsOf(header []string) (columns []*workflow.Pattern) {
	for i, cell := range header {
		if pattern := w.Patterns.Match(cell); pattern != nil {
			if columns == nil {
				columns = make([]*workflow.Pattern, len(header))
			}
			columns[i] = pattern
		}
	}
	return columns
}

// withoutCells returns a row with the cells of the matched columns emptied. In a row that is wider than its header, a
// secret may have spilt over, so every later cell goes too.
func withoutCells(cells []string, columns []*workflow.Pattern, separator rune, removed func(*workflow.Pattern, string)) string {
	var pattern *workflow.Pattern
	for i, cell := range cells {
		if i < len(columns) && (pattern == nil || len(cells) <= len(columns)) {
			pattern = columns[i]
		}
		if pattern != nil {
			removed(pattern, strings.TrimSpace(cell))
			cells[i] = ""
		} else if strings.ContainsAny(cell, string(separator)+"\n") {
			cells[i] = `"` + cell + `"`
		}
	}
	return strings.Join(cells, string(separator))
}

// padded returns what is kept of a text, with as many line ends as the text had.
func padded(kept, text string) string {
	return kept + strings.Repeat("\n", max(0, strings.Count(text, "\n")-strings.Count(kept, "\n")))
}
