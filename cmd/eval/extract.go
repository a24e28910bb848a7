package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/rules/dataformat"
)

// runExtract scores a batch that extracts JSON from rows, and one plain call a row with the same schema, against the folder's expected.jsonl.
func runExtract(folder string) error {
	dir := filepath.Join(*workDir, "extract")
	if _, err := os.Stat(dir); err != nil {
		if err := os.CopyFS(dir, os.DirFS(cmp.Or(folder, "examples/extract"))); err != nil {
			return err
		}
	}
	var job struct {
		Stages []struct {
			Task, Gather string
			Rows         string `toml:"for_each"`
		}
	}
	if _, err := toml.DecodeFile(filepath.Join(dir, "sluice.toml"), &job); err != nil {
		return err
	}
	stage := job.Stages[0]
	own, err := once(filepath.Join(dir, "sluice.json"), func() (run, error) { return runWorkflow(dir, "--set", "model.seed=1") })
	if err != nil {
		return err
	}
	schema, err := os.ReadFile(filepath.Join(dir, "schema.json"))
	rows, expected, gathered := readRows(dir, stage.Rows, &err), readRows(dir, "expected.jsonl", &err), readRows(dir, stage.Gather, &err)
	if err != nil {
		return err
	}
	var plain run
	var plainRight, ownRight, fields int
	for i, row := range rows {
		task, name := stage.Task, fmt.Sprint("plain/", i+1)
		for column, cell := range row.Cells {
			task = strings.ReplaceAll(task, "{item."+column+"}", cell)
		}
		call := plainCall{text: task + "\n\nReply with JSON that fits this schema:\n" + strings.Join(strings.Fields(string(schema)), " "), format: schema, window: 8192, tokens: 300, seed: 1, temperature: 0.3}
		r, err := once(filepath.Join(dir, name+".json"), func() (run, error) { return call.run(dir, name+".txt", "-e", "true") })
		reply, _ := os.ReadFile(filepath.Join(dir, name+".txt"))
		if err != nil {
			return err
		}
		plain.add(r)
		fields += len(expected[i].Cells)
		plainRight += countRight(fmt.Sprint("plain, row ", i+1), string(reply), expected[i])
		ownRight += countRight(fmt.Sprint("sluice, row ", i+1, ", ", gathered[i].Cells["verdict"]), gathered[i].Cells["result"], expected[i])
	}
	fmt.Println("| Method | Right fields | Calls | Seconds |\n|---|---|---|---|")
	fmt.Printf("| Plain call | %d of %d | %d | %.0f |\n", plainRight, fields, plain.Calls, plain.Seconds)
	fmt.Printf("| Sluice | %d of %d | %d | %.0f |\n", ownRight, fields, own.Calls, own.Seconds)
	return nil
}

// readRows keeps the first error.
func readRows(dir, name string, first *error) []dataformat.Row {
	data, err := os.ReadFile(filepath.Join(dir, name))
	table, mistake := dataformat.ReadTable(dataformat.RowFormat(name), string(data))
	if mistake != nil {
		err = fmt.Errorf("%s: %s", name, mistake.Message)
	}
	*first = cmp.Or(*first, err)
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
