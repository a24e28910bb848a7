package session

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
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
func (s *Stage) gather(items []workflow.Item) error {
	entries := make([]entry, len(items))
	for i, item := range items {
		entries[i] = s.scope.entryOf(s.Batch, item)
	}
	var out bytes.Buffer
	if dataformat.RowFormat(s.Gather) == "csv" {
		writeCSV(&out, entries)
	} else {
		for _, e := range entries {
			out.Write(append(jsonLine(e), '\n'))
		}
	}
	name, err := s.scope.Workspace.Resolve(s.Gather)
	if err != nil || s.scope.tree().FileDigest(name) == rules.Digest(out.Bytes()) {
		return err
	}
	return s.scope.journal.WriteFile(s.Name, "", name, out.Bytes())
}

func (v view) entryOf(batch *workflow.Batch, item workflow.Item) entry {
	e := entry{Item: item.Value, Verdict: string(journal.Incomplete), Problems: []string{}, row: item.Row}
	if item.Row != nil {
		e.Input = item.Row.Value
	}
	stage, err := batch.Stage(item)
	if err != nil {
		e.Problems = append(e.Problems, err.Error())
		return e
	}
	tree, record := v.gateTree(), v.state.Stage(stage.Name)
	standing := v.standing(stage, tree)
	status, reason := standing.Status, standing.Reason
	if e.Verdict = string(status); reason != "" {
		e.Problems = append(e.Problems, reason)
	}
	if record.End == nil || status == journal.Stale {
		return e
	} else if status != journal.Passed { // A failure may belong to an earlier row of this name.
		if brief, _ := v.readBrief(stage); v.briefChange(stage, brief, tree) != "" {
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
	if facts.Format(name) == "json" && json.Valid([]byte(text)) {
		return jsonLine(json.RawMessage(text))
	}
	return jsonLine(strings.TrimSpace(text))
}

// jsonLine encodes a value on one line. The value must have come from JSON or TOML, so that encoding cannot fail.
func jsonLine(value any) json.RawMessage {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(line.Bytes())
}

// writeCSV writes the input's columns, a column for each key of the results, and then the verdict and the problems.
func writeCSV(out *bytes.Buffer, entries []entry) {
	inputs := []string{"item"}
	if entries[0].row != nil {
		inputs = entries[0].row.Columns
	}
	var lines bytes.Buffer
	for _, e := range entries {
		if !bytes.HasPrefix(e.Result, []byte("{")) && e.Result != nil {
			e.Result = fmt.Appendf(nil, `{"result":%s}`, e.Result)
		} else if e.Result == nil {
			e.Result = []byte("{}")
		}
		lines.Write(append(slices.Clip(e.Result), '\n'))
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
	for _, record := range records {
		for i, cell := range record {
			record[i] = inertCell(cell)
		}
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(records) // A buffer cannot fail.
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

// formula matches the start of a spreadsheet formula: at the start of a cell, or after a semicolon, which some programs
// treat as a separator.
var formula = wording.Pattern(`^(\s*[=+\-@＝＋－＠])|(;)([=+@]|-[^\s\d])`)

// inertCell puts an apostrophe before what a spreadsheet would run. A number stays as it is.
func inertCell(cell string) string {
	if _, err := strconv.ParseFloat(cell, 64); err == nil {
		return cell
	}
	return formula().ReplaceAllString(cell, "${2}'${1}${3}")
}
