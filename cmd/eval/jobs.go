package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"golang.org/x/sync/errgroup"

	"sluice.example/sluice/rules"
)

// A job is an example, its source, and how many stages it has.
type job struct {
	name, source string
	stages       int
}

var jobs = []job{{"calculator", "Calculator/README.md", 2}, {"release-notes", "changes.md", 1}, {"how-to", "notes.md", 1}}

const labelsFile = "cmd/eval/labels.toml"

// labels come from reading documents against their sources. No checker of Sluice's has a part in them.
type labels struct {
	Facts map[string]int // in each job's source
	Runs  map[string]struct {
		Digest         string // of the documents that were read
		False, Missing []string
	}
}

// A row sums up one job in one mode.
type row struct {
	run
	runs, passed, words, copied         int
	read, readWords, untrue, facts, got int
}

// runJobs goes a seed at a time, so that a stopped benchmark has some of every job.
func runJobs(names string) error {
	chosen := slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return names != "" && !strings.Contains(names, j.name) })
	var known labels
	if _, err := toml.DecodeFile(labelsFile, &known); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	rows := map[string]*row{}
	var mu sync.Mutex
	var workers errgroup.Group
	workers.SetLimit(*parallel)
	for seed := 1; seed <= *seeds; seed++ {
		for _, mode := range strings.Split(*modes, ",") {
			for _, j := range chosen {
				if seed > 1 && mode != "sections" {
					continue
				}
				workers.Go(func() error {
					dir := filepath.Join(*workDir, "jobs", j.name+"-"+mode+"-"+strconv.Itoa(seed))
					result, err := once(dir+".json", func() (run, error) { return j.run(dir, mode, seed) })
					if err != nil {
						return err
					}
					mu.Lock()
					defer mu.Unlock()
					rows[j.name+mode] = cmp.Or(rows[j.name+mode], &row{})
					return rows[j.name+mode].measure(j, dir, result, known)
				})
			}
		}
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	fmt.Println("| Job | Mode | Passed | Calls | Output tokens | Seconds | Words | Copied | Read | False statements | Facts present |\n|---|---|---|---|---|---|---|---|---|---|---|")
	for _, mode := range strings.Split(*modes, ",") {
		for _, j := range chosen {
			r := rows[j.name+mode]
			fmt.Printf("| %s | %s | %d of %d | %d | %d | %.0f | %d | %d%% | %d | %d in %d words | %d of %d |\n", j.name, mode, r.passed, r.runs,
				r.Calls/r.runs, r.Output/r.runs, r.Seconds/float64(r.runs), r.words/r.runs, 100*r.copied/max(r.words, 1), r.read, r.untrue, r.readWords, r.got, r.facts)
		}
	}
	fmt.Printf("\nCalls, tokens, seconds and words are means. To label a run, read it under %s and add it to %s.\n", filepath.Join(*workDir, "jobs"), labelsFile)
	return nil
}

func (r *row) measure(j job, dir string, result run, known labels) error {
	name := filepath.Base(dir)
	if r.add(result); result.Passed {
		r.passed++
	}
	source, err := os.ReadFile(filepath.Join(dir, j.source))
	outputs, _ := filepath.Glob(filepath.Join(dir, "output", "*.md")) // the pattern is valid
	var text []byte
	for _, output := range outputs {
		data, readErr := os.ReadFile(output)
		text, err = append(text, data...), errors.Join(err, readErr)
	}
	copied, words := countCopied(string(text), string(source))
	r.runs, r.words, r.copied = r.runs+1, r.words+words, r.copied+copied
	if label := known.Runs[name]; label.Digest != "" && strings.HasPrefix(rules.Digest(text), label.Digest) {
		r.read, r.readWords, r.untrue = r.read+1, r.readWords+words, r.untrue+len(label.False)
		r.facts, r.got = r.facts+known.Facts[j.name], r.got+known.Facts[j.name]-len(label.Missing)
		for _, quote := range label.False {
			if !strings.Contains(string(text), quote) {
				err = errors.Join(err, fmt.Errorf("%s: %s does not say %q", labelsFile, name, quote))
			}
		}
	}
	return err
}

func (j job) run(dir, mode string, seed int) (run, error) {
	if _, err := os.Stat(dir); err != nil {
		fresh := dir + ".new"
		err := errors.Join(os.RemoveAll(fresh), os.CopyFS(fresh, os.DirFS(filepath.Join("examples", j.name))),
			os.RemoveAll(filepath.Join(fresh, ".sluice")), os.RemoveAll(filepath.Join(fresh, "output")), os.Rename(fresh, dir))
		if err != nil {
			return run{}, err
		}
	}
	args := []string{"--set", "model.seed=" + strconv.Itoa(seed)}
	for i := range j.stages {
		args = append(args, "--set", fmt.Sprintf("stages.%d.mode=%s", i, mode))
	}
	return runWorkflow(dir, args...)
}

var (
	fenced = regexp.MustCompile("(?s)```.*?```")
	word   = regexp.MustCompile(`[\pL\pN]+(?:['’.,-][\pL\pN]+)*`)
)

// countCopied counts the words, outside code blocks, that lie in a run of eight which the source has too.
func countCopied(text, source string) (copied, words int) {
	const run = 8
	split := func(s string) []string {
		return word.FindAllString(strings.ToLower(fenced.ReplaceAllString(s, "")), -1)
	}
	own, theirs, counted := split(text), " "+strings.Join(split(source), " ")+" ", 0
	for i := 0; i+run <= len(own); i++ {
		if strings.Contains(theirs, " "+strings.Join(own[i:i+run], " ")+" ") {
			copied, counted = copied+i+run-max(i, counted), i+run
		}
	}
	return copied, len(own)
}
