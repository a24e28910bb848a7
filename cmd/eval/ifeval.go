package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/BurntSushi/toml"
	"golang.org/x/sync/errgroup"
)

// Every arm has the same window, temperature and number of tries.
const (
	tries       = 4
	window      = 1280
	temperature = 0.7
	blindTokens = 1024
)

// runIFEval takes the file's prompts in order, less those with a constraint that one line cannot check.
func runIFEval(file string) {
	all := slices.DeleteFunc(readLines[prompt](file), func(p prompt) bool { return configOf(p) == nil })
	all = all[min(*first, len(all)):min(*first+*prompts, len(all))]
	results := make([][3]run, len(all))
	var workers errgroup.Group // A prompt that fails does not stop the others.
	workers.SetLimit(*parallel)
	for i, p := range all {
		workers.Go(func() (err error) {
			results[i], err = compare(p)
			return err
		})
	}
	check(workers.Wait())
	fmt.Println("| Method | Prompts met | Calls | Output tokens |\n|---|---|---|---|")
	for i, name := range []string{"One try", "Up to four tries, with no feedback", "Sluice, four attempts"} {
		total, passed := run{}, 0
		for _, runs := range results {
			if total.add(runs[i]); runs[i].Passed {
				passed++
			}
		}
		fmt.Printf("| %s | %d of %d | %d | %d |\n", name, passed, len(all), total.Calls, total.Output)
	}
}

// configOf returns nil if a constraint needs more than one line.
func configOf(p prompt) []byte {
	rules, names := map[string]rule{}, []string{}
	for i, r := range p.rules() {
		if r.Expr == "" {
			return nil
		}
		name := "rule-" + strconv.Itoa(i+1)
		rules[name], names = r, append(names, name)
	}
	return must(toml.Marshal(map[string]any{
		"model":  map[string]any{"context": window, "temperature": temperature, "seed": 1},
		"rules":  rules,
		"stages": []map[string]any{{"name": "reply", "task": p.Text, "outputs": []string{"reply.md"}, "attempts": tries, "checks": names}},
	}))
}

// compare returns one try, blind tries, and Sluice.
func compare(p prompt) (runs [3]run, err error) {
	dir := filepath.Join(*workDir, "ifeval", strconv.Itoa(p.Key))
	writeFile(filepath.Join(dir, "sluice.toml"), configOf(p))
	for try := 1; try <= tries && !runs[1].Passed; try++ {
		name := "blind-" + strconv.Itoa(try)
		call := plainCall{text: p.Text, window: window, tokens: blindTokens, temperature: temperature, seed: try}
		r, err := once(filepath.Join(dir, name+".json"), func() (run, error) { return call.run(dir, name+".md") })
		if err != nil {
			return runs, err
		} else if try == 1 {
			runs[0] = r
		}
		runs[1].add(r)
	}
	runs[2], err = once(filepath.Join(dir, "sluice.json"), func() (run, error) { return runWorkflow(dir) })
	return runs, err
}
