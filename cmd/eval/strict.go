package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// A strictJob states its rules in its task and in its checks. Never and Facts are patterns for what its document must not have, and must.
type strictJob struct {
	Task, Notes          string
	Checks, Never, Facts []string
}

// runStrict does each job of a file by blind tries and by Sluice, a seed at a time.
func runStrict(file string) error {
	var list struct{ Jobs []strictJob }
	if _, err := toml.DecodeFile(file, &list); err != nil {
		return err
	}
	fmt.Println("| Method | Met | Output tokens |\n|---|---|---|")
	for _, method := range []string{"blind", "sluice"} {
		met, tokens := 0, 0
		for seed := 1; seed <= *seeds; seed++ {
			for i, job := range list.Jobs {
				dir := filepath.Join(*workDir, strings.TrimSuffix(filepath.Base(file), ".toml"), fmt.Sprint(i+1, "-", method, "-", seed))
				result, err := once(dir+".json", func() (run, error) { return job.do(dir, method, seed) })
				if err != nil {
					return err
				}
				text, _ := os.ReadFile(filepath.Join(dir, "out.md")) // A run that wrote nothing has not passed.
				missed, _, err := expectations{Facts: job.Facts, Never: job.Never}.score(string(text))
				if err != nil {
					return err
				}
				if tokens += result.Output; result.Passed && missed == nil {
					met++
				}
			}
		}
		fmt.Printf("| %s | %d of %d | %d |\n", method, met, *seeds*len(list.Jobs), tokens)
	}
	return nil
}

func (j strictJob) do(dir, method string, seed int) (total run, err error) {
	stage := map[string]any{"name": "s", "task": j.Task, "outputs": []string{"out.md"}, "checks": j.Checks}
	if j.Notes != "" {
		stage["references"], err = []string{"notes.md"}, writeFile(filepath.Join(dir, "notes.md"), []byte(j.Notes))
	}
	if err == nil {
		config, _ := toml.Marshal(map[string]any{"stages": []any{stage}}) // The value is ours, so it can be encoded.
		err = writeFile(filepath.Join(dir, "sluice.toml"), config)
	}
	if err == nil && method == "sluice" {
		return runWorkflow(dir, "--set", "model.seed="+strconv.Itoa(seed))
	}
	var checks []string
	for _, check := range j.Checks {
		checks = append(checks, "-e", check)
	}
	for try := 0; try < tries && !total.Passed && err == nil; try++ {
		var r run
		call := plainCall{text: strings.TrimSpace(j.Notes + "\n\n" + j.Task), window: 8192, tokens: blindTokens, temperature: temperature, seed: 10*seed + try}
		r, err = call.run(dir, "out.md", checks...)
		total.add(r)
		total.Passed = r.Passed
	}
	return total, err
}
