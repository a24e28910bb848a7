package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// A strictJob states its rules both in its task and in its checks.
type strictJob struct {
	Task, Notes string
	Checks      []string
	expectations
}

// runStrict does each job of a file by blind tries and by Sluice, a seed at a time.
func runStrict(file string) {
	var list struct{ Jobs []strictJob }
	must(toml.DecodeFile(file, &list))
	fmt.Println("| Method | Met | Output tokens |\n|---|---|---|")
	for _, method := range []string{"blind", "sluice"} {
		met, tokens := 0, 0
		for seed := 1; seed <= *seeds; seed++ {
			for i, job := range list.Jobs {
				dir := filepath.Join(*workDir, strings.TrimSuffix(filepath.Base(file), ".toml"), fmt.Sprint(i+1, "-", method, "-", seed))
				result := must(once(dir+".json", func() (run, error) { return job.do(dir, method, seed) }))
				missed, _ := job.score(readOutput(dir, "out.md"))
				if tokens += result.Output; result.Passed && missed == nil {
					met++
				}
			}
		}
		fmt.Printf("| %s | %d of %d | %d |\n", method, met, *seeds*len(list.Jobs), tokens)
	}
}

func (j strictJob) do(dir, method string, seed int) (total run, err error) {
	stage := map[string]any{"name": "s", "task": j.Task, "outputs": []string{"out.md"}, "checks": j.Checks}
	if j.Notes != "" {
		stage["references"] = []string{"notes.md"}
		writeFile(filepath.Join(dir, "notes.md"), j.Notes)
	}
	writeFile(filepath.Join(dir, "sluice.toml"), must(toml.Marshal(map[string]any{"stages": []any{stage}})))
	if method == "sluice" {
		return runWorkflow(dir, "--set", "model.seed="+strconv.Itoa(seed))
	}
	call := plainCall{text: strings.TrimSpace(j.Notes + "\n\n" + j.Task), window: 8192, tokens: blindTokens, temperature: temperature}
	for call.seed = 10 * seed; total.Calls < tries && !total.Passed; call.seed++ {
		total.add(must(call.run(dir, "out.md", j.Checks...)))
	}
	return total, nil
}
