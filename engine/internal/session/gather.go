package session

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/facts"
)

// flagged is the verdict of an item that passed its gate but contains sentences for a person to check.
const flagged = "flagged"

// An entry is an item's line in a gathered file.
type entry struct {
	Item     string   `json:"item"`
	Verdict  string   `json:"verdict"`
	Problems []string `json:"problems"`
	Input    any      `json:"input,omitempty"`
	// Result is the item's output as JSON, which is a string for prose. It is nil if the item has no up-to-date output.
	Result json.RawMessage `json:"result"`

	row *workflow.Row
}

// gather writes the results of a batch's items into one file, in their order.
func (s *Stage) gather() error {
	var entries []entry
	for _, item := range s.Items {
		entries = append(entries, s.entryOf(item))
	}
	var out bytes.Buffer
	if dataformat.RowFormat(s.Gather) == "csv" {
		writeCSV(&out, entries)
	} else {
		for _, e := range entries {
			fmt.Fprintln(&out, prompt.JSON(e))
		}
	}
	name, err := s.job.Workspace.Resolve(s.Gather)
	if err != nil || s.tree().FileDigest(name) == rules.Digest(out.Bytes()) {
		return err
	}
	return s.journal.WriteFile(s.Name, "", name, out.Bytes())
}

func (s *Stage) entryOf(item workflow.Item) entry {
	stage, tree := s.Batch.Stage(item), s.gateTree()
	record, standing := s.state.Stage(stage.Name), s.standing(stage, tree)
	status := standing.Status
	e := entry{Item: item.Value, Verdict: string(status), Problems: []string{}, row: item.Row}
	if item.Row != nil {
		e.Input = item.Row.Value
	}
	if standing.Reason != "" {
		e.Problems = append(e.Problems, standing.Reason)
	}
	if stage.Fault != nil || record.End == nil || status == journal.Stale {
		return e
	} else if status != journal.Passed { // A failure may belong to an earlier row of this name.
		if brief, _ := s.readBrief(stage); s.briefChange(stage, brief, tree) != "" {
			return e
		}
	}
	for _, r := range record.End.Gate.Results {
		for _, f := range r.Findings {
			e.Problems = append(e.Problems, f.Message)
		}
	}
	for _, doubt := range record.End.Review.Accepting(record.Accepted).Doubts() {
		if e.Problems = append(e.Problems, doubt.Text+": "+doubt.Reason); status == journal.Passed {
			e.Verdict = flagged
		}
	}
	if len(stage.Outputs) == 0 || stage.HasWriter() && !slices.Contains(record.Wrote, stage.Outputs[0]) {
		return e
	} else if text, err := workflow.ReadText(tree, stage.Outputs[0]); err == nil {
		e.Result = resultOf(stage.Outputs[0], text)
	}
	return e
}

func resultOf(name, text string) json.RawMessage {
	var value any = strings.TrimSpace(text)
	if facts.Format(name) == "json" && json.Valid([]byte(text)) {
		value = json.RawMessage(text)
	}
	return json.RawMessage(prompt.JSON(value))
}

// writeCSV writes the input's columns, a column for each key of the results, and then the verdict and the problems.
// It keeps the separator of a CSV input.
func writeCSV(out *bytes.Buffer, entries []entry) {
	inputs, separator := []string{"item"}, ','
	if row := entries[0].row; row != nil {
		inputs, separator = row.Columns, cmp.Or(row.Separator, separator)
	}
	var lines strings.Builder
	for _, e := range entries {
		result := cmp.Or(string(e.Result), "{}")
		if result[0] != '{' {
			result = `{"result":` + result + "}"
		}
		lines.WriteString(result + "\n")
	}
	results, _ := dataformat.ReadTable("jsonl", lines.String()) // Each line is JSON.
	header := slices.Clone(inputs)
	for _, name := range slices.Concat(results.Columns, []string{"verdict", "problems"}) {
		for slices.Contains(header, name) {
			name += "_"
		}
		header = append(header, name)
	}
	records := [][]string{header}
	for i, e := range entries {
		record := []string{e.Item}
		if e.row != nil {
			record = cellsOf(e.row.Cells, inputs)
		}
		if i < len(results.Rows) {
			record = append(record, cellsOf(results.Rows[i].Cells, results.Columns)...)
		}
		records = append(records, append(record, e.Verdict, strings.Join(e.Problems, "\n")))
	}
	makeInert(records, separator)
	var text bytes.Buffer
	writer := csv.NewWriter(&text)
	writer.Comma = separator
	_ = writer.WriteAll(records) // A buffer cannot fail.
	if bytes.ContainsFunc(text.Bytes(), func(r rune) bool { return r > unicode.MaxASCII }) {
		out.WriteString(facts.ByteOrderMark) // Excel needs it to read UTF-8.
	}
	out.Write(text.Bytes())
}

func cellsOf(cells map[string]string, columns []string) (record []string) {
	for _, column := range columns {
		record = append(record, cells[column])
	}
	return record
}

// makeInert puts an apostrophe before what a spreadsheet would run as a formula: at the start of a cell, or after a
// character that some programs take for the separator. A number stays as it is.
func makeInert(records [][]string, separator rune) {
	others, decimal := ";", "."
	if separator != ',' {
		others, decimal = ";,", ","
	}
	formula := regexp.MustCompile(`^(\s*[=+\-@＝＋－＠])|([` + others + `])([=+@]|-[^\s\d])`)
	for _, record := range records {
		for i, cell := range record {
			_, err := strconv.ParseFloat(strings.Replace(cell, decimal, ".", 1), 64)
			for err != nil && formula.MatchString(record[i]) { // One match may hide the next, as in ;-;=1.
				record[i] = formula.ReplaceAllString(record[i], "${2}'${1}${3}")
			}
		}
	}
}
