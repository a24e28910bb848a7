package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"sluice.example/sluice/rules/dataformat"
)

// runExtract scores a batch that extracts JSON from rows against the folder's expected.jsonl, and likewise one plain
// call a row with the same schema.
func runExtract(folder string) {
	dir := filepath.Join(*workDir, "extract")
	if _, err := os.Stat(dir); err != nil {
		check(os.CopyFS(dir, os.DirFS(cmp.Or(folder, "examples/extract"))))
	}
	stage := readStage[struct {
		Task, Gather string
		Rows         string `toml:"for_each"`
	}](dir)
	schema := must(os.ReadFile(filepath.Join(dir, "schema.json")))
	own := must(once(filepath.Join(dir, "sluice.json"), func() (run, error) { return runWorkflow(dir, "--set", "model.seed=1") }))
	expected, gathered := readRows(dir, "expected.jsonl"), readRows(dir, stage.Gather)
	var plain run
	var plainRight, ownRight, fields int
	for i, row := range readRows(dir, stage.Rows) {
		task, name := stage.Task, fmt.Sprint("plain/", i+1)
		for column, cell := range row.Cells {
			task = strings.ReplaceAll(task, "{item."+column+"}", cell)
		}
		task += "\n\nReply with JSON that fits this schema:\n" + strings.Join(strings.Fields(string(schema)), " ")
		call := plainCall{text: task, format: schema, window: 8192, tokens: 300, seed: 1, temperature: 0.3}
		plain.add(must(once(filepath.Join(dir, name+".json"), func() (run, error) { return call.run(dir, name+".txt", "true") })))
		fields += len(expected[i].Cells)
		plainRight += countRight(fmt.Sprint("plain, row ", i+1), readOutput(dir, name+".txt"), expected[i])
		ownRight += countRight(fmt.Sprint("sluice, row ", i+1, ", ", gathered[i].Cells["verdict"]), gathered[i].Cells["result"], expected[i])
	}
	fmt.Println("| Method | Right fields | Calls | Seconds |\n|---|---|---|---|")
	fmt.Printf("| Plain call | %d of %d | %d | %.0f |\n", plainRight, fields, plain.Calls, plain.Seconds)
	fmt.Printf("| Sluice | %d of %d | %d | %.0f |\n", ownRight, fields, own.Calls, own.Seconds)
}

// readRows reads a file of CSV or JSON Lines.
func readRows(dir, name string) []dataformat.Row {
	table, mistake := dataformat.ReadTable(dataformat.RowFormat(name), string(must(os.ReadFile(filepath.Join(dir, name)))))
	if mistake != nil {
		log.Fatalf("%s: %s", name, mistake.Message)
	}
	return table.Rows
}

// countRight counts the fields that are as expected, in any letter case, and prints the others.
func countRight(label, reply string, expected dataformat.Row) (right int) {
	value, _ := dataformat.Parse("json", reply) // A reply that is no JSON has no fields.
	got, _ := value.(map[string]any)
	want, _ := expected.Value.(map[string]any)
	for key := range want {
		if field, ok := got[key]; ok && strings.EqualFold(fmt.Sprint(field), fmt.Sprint(want[key])) {
			right++
		} else {
			fmt.Printf("%s: %s is %v, and should be %v\n", label, key, field, want[key])
		}
	}
	return right
}
