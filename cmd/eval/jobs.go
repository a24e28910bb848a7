package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/rules/facts"
)

// plainTemperature is what a chat program might set.
const plainTemperature = 0.5

// expectations are a job's expect.toml. Each pattern is a point, and is matched in any case.
type expectations struct {
	// Rules is the gate in words, for the plain call.
	Rules              string
	Facts, Form, Never []string
	// Under has the patterns that must stand under each heading.
	Under map[string][]string
}

// runJobs writes each job in a folder by one plain call and by Sluice, a seed at a time, and scores both.
func runJobs(folder string) {
	names := must(filepath.Glob(filepath.Join(cmp.Or(folder, "cmd/eval/jobs"), "*", "expect.toml")))
	if len(names) == 0 {
		log.Fatalf("%s has no folder with an expect.toml", folder)
	}
	fmt.Println("| Job | Seed | Method | Gate | Points | Calls | Seconds | Missed |\n|---|---|---|---|---|---|---|---|")
	for seed := 1; seed <= *seeds; seed++ {
		for _, name := range names {
			var expect expectations
			must(toml.DecodeFile(name, &expect))
			expect.measure(filepath.Dir(name), "plain", seed)
			expect.measure(filepath.Dir(name), "sluice", seed)
		}
	}
	fmt.Printf("\nThe patterns cannot see a false statement or bad prose. Read the documents under %s.\n", filepath.Join(*workDir, "jobs"))
}

// measure does a job one way, and prints its row. The plain call gets the notes, the task and the rules in words.
func (e expectations) measure(job, method string, seed int) {
	dir := filepath.Join(*workDir, "jobs", fmt.Sprint(filepath.Base(job), "-", method, "-", seed))
	result := must(once(dir+".json", func() (run, error) {
		check(errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(job))))
		if method == "sluice" {
			return runWorkflow(dir, "--set", "model.seed="+strconv.Itoa(seed))
		}
		stage := readStage[struct {
			Task   string
			Checks []string
		}](dir)
		text := fmt.Sprintf("%s\n\n%s %s", must(os.ReadFile(filepath.Join(dir, "notes.md"))), stage.Task, e.Rules)
		return plainCall{text: text, window: 8192, tokens: 2000, temperature: plainTemperature, seed: seed}.run(dir, "out.md", stage.Checks...)
	}))
	missed, points := e.score(readOutput(dir, "out.md"))
	fmt.Printf("| %s | %d | %s | %t | %d of %d | %d | %.0f | %s |\n", filepath.Base(job), seed, method, result.Passed,
		points-len(missed), points, result.Calls, result.Seconds, strings.ReplaceAll(strings.Join(missed, "; "), "|", `\|`))
}

// score returns the points that a document misses, and how many there are.
func (e expectations) score(text string) (missed []string, points int) {
	test := func(label string, patterns []string, where string, wanted bool) {
		for _, pattern := range patterns {
			if points++; must(regexp.MatchString("(?i)"+pattern, where)) != wanted {
				missed = append(missed, label+" "+pattern)
			}
		}
	}
	test("lacks", slices.Concat(e.Facts, e.Form), text, true)
	test("has", e.Never, text, false)
	bodies := e.sections(text)
	for title, patterns := range e.Under {
		test(title+" lacks", patterns, bodies[title], true)
	}
	slices.Sort(missed)
	return missed, points
}

// sections returns the text under each expected heading. A line in bold counts as one, since a plain call often writes them so.
func (e expectations) sections(text string) map[string]string {
	bodies, current := map[string]string{}, ""
	for line := range strings.Lines(facts.UnixLines(text)) {
		bare := strings.TrimRight(line, ": \n")
		isTitle := strings.HasPrefix(line, "#") || strings.HasPrefix(bare, "**") && strings.HasSuffix(bare, "**") && !strings.Contains(bare, "?")
		for title := range e.Under {
			if isTitle && strings.Contains(strings.ToLower(line), strings.ToLower(title)) {
				current, line = title, ""
			}
		}
		bodies[current] += line
	}
	return bodies
}
