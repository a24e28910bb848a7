package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/facts"
)

const (
	// fieldPrefix starts the name of a variable for a row's field, as in {item.name}.
	fieldPrefix = "item."
	// anyColumn stands for every column of rows that cannot be read yet.
	anyColumn = "*"
)

// A Row is one record of a CSV, TSV or JSON Lines file.
type Row struct {
	// Source is its name as a reference, such as orders.csv#3.
	Source  string
	Columns []string
	Cells   map[string]string
	// Value is the row as data.
	Value any
	// Separator parts the cells of a row of a CSV file. It is 0 for any other.
	Separator rune
}

// text returns the cells of some columns, each after its column's name. It leaves out empty ones.
func (r *Row) text(columns []string) string {
	var lines []string
	for _, column := range columns {
		if cell := r.Cells[column]; cell != "" {
			lines = append(lines, column+": "+cell)
		}
	}
	return strings.Join(lines, "\n")
}

func (i Items) areRows() bool {
	return dataformat.RowFormat(i.Glob) != "" && !strings.Contains(i.Glob, "*")
}

func (v Vars) lookUp(name string) (value string, ok bool) {
	if value, ok = v[name]; !ok && strings.HasPrefix(name, fieldPrefix) {
		value, ok = v[fieldPrefix+anyColumn]
	}
	return value, ok
}

// columns lists the columns of the row among the variables, if there is one.
func (v Vars) columns() (columns []string) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if column, ok := strings.CutPrefix(name, fieldPrefix); ok {
			columns = append(columns, column)
		}
	}
	return columns
}

// forPaths returns variables in which no text of a row can lead to another folder, or be read as a glob.
func (v Vars) forPaths() Vars {
	columns := v.columns()
	if columns == nil {
		return v
	}
	vars := maps.Clone(v)
	vars["ITEM"] = fileName(v["ITEM"])
	for _, column := range columns {
		vars[fieldPrefix+column] = fileName(v[fieldPrefix+column])
	}
	return vars
}

// fileName makes a text safe as part of a file's name, on any system.
func fileName(text string) string {
	const longest = 50 // This counts characters, each of which may take three bytes.
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || strings.ContainsRune(`/\:*?"<>|[]{}#`, r) {
			return '_'
		}
		return r
	}, fmt.Sprintf("%.*s", longest, text))
	return cmp.Or(strings.Trim(text, ". "), "_")
}

// readRows returns an item for each row. A file with no rows is an error.
func (b *Batch) readRows(tree *rules.Tree) (items []Item, _ error) {
	name := cleanPath(b.items.Glob)
	text, err := ReadText(tree, name)
	if err != nil {
		return nil, fmt.Errorf("for_each: %w", err)
	}
	lineOf := func(offset int) int { return 1 + strings.Count(text[:offset], "\n") }
	table, mistake := dataformat.ReadTable(dataformat.RowFormat(name), text)
	if mistake != nil {
		return nil, fmt.Errorf("%s:%d: %s. %s", name, lineOf(mistake.Offset), mistake.Message, mistake.Suggestion)
	} else if len(table.Rows) == 0 {
		return nil, fmt.Errorf("for_each has no items: %s has no rows, or only a header; add some", name)
	}
	if dataformat.RowFormat(name) != "csv" {
		table.Separator = 0
	}
	id, offsets := slices.IndexFunc(table.Columns, func(column string) bool { return strings.EqualFold(column, "id") }), map[string]int{}
	for i, row := range table.Rows {
		item := Item{Value: strconv.Itoa(i + 1)}
		if id >= 0 {
			item.Value = cmp.Or(row.Cells[table.Columns[id]], item.Value)
		}
		item.Name = fileName(item.Value)
		if earlier, taken := offsets[item.Name]; taken {
			return nil, fmt.Errorf("%s:%d: this row is called %s, as the row on line %d is; "+
				"give each row an id of its own, or rename that column", name, lineOf(row.Offset), item.Name, lineOf(earlier))
		}
		offsets[item.Name], item.Row = row.Offset, &Row{
			Source: name + "#" + item.Name, Columns: table.Columns, Cells: row.Cells, Value: row.Value, Separator: table.Separator,
		}
		items = append(items, item)
	}
	return items, nil
}

// Row returns the text of a row whose stage has been planned, by its name as a reference.
func (p *Plan) Row(name string) ([]byte, bool) {
	text, ok := p.rows.Load(name)
	data, _ := text.([]byte)
	return data, ok
}

// giveRow adds a row to its stage's references, so that the output is compared with it, unless the row only supplies the references' paths.
// If the task quotes some fields, the reference contains only those, and withheld text is removed from the task.
func (b *Batch) giveRow(s *Stage, item Item) error {
	row, task := *item.Row, strings.Join(b.spec.Task, "\n")
	name, columns, isNamed := row.Source, row.Columns, slices.Contains(b.spec.References, "{ITEM}")
	isQuoted := strings.Contains(task, "{ITEM}") || strings.Contains(task, "{"+fieldPrefix)
	if isQuoted && !isNamed && !strings.Contains(task, "{ITEM}") {
		columns = slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
			return !strings.Contains(task, "{"+fieldPrefix+column+"}")
		})
		name += " (" + fileName(strings.Join(columns, ", ")) + ")"
	}
	b.planner.plan.rows.Store(name, []byte(row.text(columns)+"\n"))
	switch {
	case isNamed:
	case isQuoted:
		s.References, s.QuotedRow = append(s.References, name), name
	case !slices.ContainsFunc(b.spec.References, usesItem) && (s.Task != "" || len(s.Outputs) == 0):
		s.References = append(s.References, name)
	}
	if !isQuoted || len(s.Withhold) == 0 {
		return nil
	}
	row.Cells, item.Row = maps.Clone(row.Cells), &row
	for column, cell := range row.Cells {
		row.Cells[column] = withoutMatches(column, cell, s.Withhold)
	}
	e := expander{vars: b.planner.plan.Vars.with(item)}
	s.Task = taskText(e.list(s.Key.With("task"), b.spec.Task))
	return e.err
}

// withoutMatches removes from a cell each sentence that a pattern matches. It returns "" if a pattern matches the column's name.
func withoutMatches(column, cell string, patterns Patterns) string {
	matches := func(text string) bool { return patterns.Match(text) != nil }
	if matches(column) {
		return ""
	}
	passages, _ := facts.Passages(".txt", cell) // A cell is within the parser's limits.
	for _, p := range slices.Backward(passages) {
		if matches(column+": "+p.Text) || matches(p.Text) {
			cell = cell[:p.Start] + cell[p.End:]
		}
	}
	return strings.TrimSpace(cell)
}
