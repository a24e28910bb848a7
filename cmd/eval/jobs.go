package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/rules/facts"
)

// plainTemperature is that of the plain call, as a chat program might set it.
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
func runJobs(folder string) error {
	names, _ := filepath.Glob(filepath.Join(cmp.Or(folder, "cmd/eval/jobs"), "*", "expect.toml")) // The pattern is valid.
	if len(names) == 0 {
		return fmt.Errorf("%s has no folder with an expect.toml", folder)
	}
	fmt.Println("| Job | Seed | Method | Gate | Points | Calls | Seconds | Missed |\n|---|---|---|---|---|---|---|---|")
	for seed := 1; seed <= *seeds; seed++ {
		for _, name := range names {
			var expect expectations
			if _, err := toml.DecodeFile(name, &expect); err != nil {
				return err
			}
			for _, method := range []string{"plain", "sluice"} {
				if err := expect.measure(filepath.Dir(name), method, seed); err != nil {
					return err
				}
			}
		}
	}
	fmt.Printf("\nThe patterns cannot see a false statement or bad prose. Read the documents under %s.\n", filepath.Join(*workDir, "jobs"))
	return nil
}

func (e expectations) measure(job, method string, seed int) error {
	dir := filepath.Join(*workDir, "jobs", fmt.Sprint(filepath.Base(job), "-", method, "-", seed))
	result, err := once(dir+".json", func() (run, error) {
		if err := errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(job))); err != nil {
			return run{}, err
		} else if method == "plain" {
			return e.writePlainly(dir, seed)
		}
		return runWorkflow(dir, "--set", "model.seed="+strconv.Itoa(seed))
	})
	if err != nil {
		return err
	}
	text, _ := os.ReadFile(filepath.Join(dir, "out.md")) // A run that wrote nothing misses every fact.
	missed, points, err := e.score(string(text))
	fmt.Printf("| %s | %d | %s | %t | %d of %d | %d | %.0f | %s |\n",
		filepath.Base(job), seed, method, result.Passed, points-len(missed), points, result.Calls, result.Seconds, strings.ReplaceAll(strings.Join(missed, "; "), "|", `\|`))
	return err
}

// writePlainly sends the notes, the task and the rules in words, and holds the reply to the stage's gate.
func (e expectations) writePlainly(dir string, seed int) (run, error) {
	var config struct {
		Stages []struct {
			Task   string
			Checks []string
		}
	}
	_, configErr := toml.DecodeFile(filepath.Join(dir, "sluice.toml"), &config)
	notes, err := os.ReadFile(filepath.Join(dir, "notes.md"))
	err = cmp.Or(configErr, err)
	if err != nil || len(config.Stages) != 1 {
		return run{}, cmp.Or(err, fmt.Errorf("%s needs one stage", dir))
	}
	var checks []string
	for _, check := range config.Stages[0].Checks {
		checks = append(checks, "-e", check)
	}
	call := plainCall{text: fmt.Sprintf("%s\n\n%s %s", notes, config.Stages[0].Task, e.Rules), window: 8192, tokens: 2000, temperature: plainTemperature, seed: seed}
	return call.run(dir, "out.md", checks...)
}

// score returns the points that a document misses, and how many there are.
func (e expectations) score(text string) (missed []string, points int, err error) {
	test := func(label string, patterns []string, where string, wanted bool) {
		for _, pattern := range patterns {
			found, wrong := regexp.MatchString("(?i)"+pattern, where)
			points, err = points+1, errors.Join(err, wrong)
			if found != wanted {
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
	return missed, points, err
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
