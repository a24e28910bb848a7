// Command eval measures Sluice on a real model. Each result is saved as it
// comes, so a run that was stopped goes on where it was. `make eval` runs it.
//
//	eval jobs [FLAGS] [FOLDER]  writing jobs: one plain call, and Sluice
//	eval strict [FLAGS] FILE    tasks with house rules or a secret: blind tries, and Sluice
//	eval claims [FLAGS] FILE    the claim checker against labelled claims
//	eval ifeval [FLAGS] FILE    IFEval's prompts: one try, blind tries, and Sluice
//	eval rules FILE             IFEval's constraints as one-line rules
//	eval extract [FLAGS]        fields from the rows of examples/extract: one plain call a row, and Sluice
//	eval fix [FLAGS] FOLDER     faults planted in a copy of a folder, and `sluice fix`
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

var (
	program  = flag.String("sluice", "bin/sluice", "the binary to measure")
	model    = flag.String("model", cmp.Or(os.Getenv("MODEL"), "granite3.3:2b"), "the Ollama model")
	workDir  = flag.String("work", ".cache/eval", "where runs and their results are kept")
	seeds    = flag.Int("seeds", 2, "jobs, strict: how many seeds")
	first    = flag.Int("first", 0, "ifeval: how many prompts to pass over")
	parallel = flag.Int("parallel", 1, "ifeval: how many runs to make at once; match OLLAMA_NUM_PARALLEL")
	prompts  = flag.Int("prompts", 40, "ifeval: how many prompts to use")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("eval: ")
	commands := map[string]func(string){
		"jobs": runJobs, "strict": runStrict, "claims": runClaims, "fix": runFix,
		"extract": runExtract, "ifeval": runIFEval, "rules": printRules,
	}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		log.Fatal("name one of: jobs | strict FILE | claims FILE | ifeval FILE | rules FILE | fix FOLDER | extract")
	}
	check(flag.CommandLine.Parse(os.Args[2:]))
	commands[os.Args[1]](flag.Arg(0))
}

// check ends the program on an error. Each result is saved as it comes, so nothing is lost.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// A run is what one way of doing one job came to.
type run struct {
	Passed  bool    `json:"passed"`
	Calls   int     `json:"calls"`
	Prompt  int     `json:"prompt_tokens"`
	Output  int     `json:"output_tokens"`
	Seconds float64 `json:"seconds"`
}

// add adds the cost of a further try, and takes its result.
func (r *run) add(try run) {
	*r = run{try.Passed, r.Calls + try.Calls, r.Prompt + try.Prompt, r.Output + try.Output, r.Seconds + try.Seconds}
}

// once returns the result that a file holds, or computes and saves it.
func once[T any](file string, compute func() (T, error)) (result T, err error) {
	if data, err := os.ReadFile(file); err == nil {
		return result, json.Unmarshal(data, &result)
	}
	began := time.Now()
	if result, err = compute(); err == nil {
		data := must(json.Marshal(result))
		fmt.Fprintf(os.Stderr, "%s (%.0fs): %.200s\n", file, time.Since(began).Seconds(), data)
		writeFile(file, data)
	}
	return result, err
}

func writeFile[T string | []byte](name string, data T) {
	check(os.MkdirAll(filepath.Dir(name), 0o777))
	check(os.WriteFile(name, []byte(data), 0o666))
}

// readOutput returns "" for a document that a run did not write.
func readOutput(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return string(text)
}

// readLines decodes a file of one JSON value a line.
func readLines[T any](file string) (all []T) {
	for in := json.NewDecoder(bytes.NewReader(must(os.ReadFile(file)))); in.More(); {
		var value T
		if err := in.Decode(&value); err != nil {
			log.Fatalf("%s:%d: %v", file, len(all)+1, err)
		}
		all = append(all, value)
	}
	return all
}

// sluice runs a command in a folder, and decodes its JSON. An exit code above 1 is an error.
func sluice(dir string, into any, args ...string) error {
	var out, progress bytes.Buffer
	cmd := exec.Command(*program, append([]string{"-C", dir, "--format", "json", "--set", "model.name=" + *model}, args...)...)
	cmd.Stdout, cmd.Stderr = &out, &progress
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 {
		return fmt.Errorf("%s: %w\n%s", dir, err, progress.Bytes()[max(0, progress.Len()-600):])
	}
	return json.Unmarshal(out.Bytes(), into)
}

// runWorkflow counts all that the journal holds, so a run that was resumed costs what it would have whole.
func runWorkflow(dir string, args ...string) (run, error) {
	var report struct {
		Outcome string
		Usage   struct {
			Calls   int     `json:"model_calls"`
			Prompt  int     `json:"prompt_tokens"`
			Output  int     `json:"output_tokens"`
			Seconds float64 `json:"model_seconds"`
		}
	}
	err := sluice(dir, &report, append([]string{"run"}, args...)...)
	if err == nil {
		err = sluice(dir, &report, append([]string{"status"}, args...)...)
	}
	u := report.Usage
	return run{report.Outcome == "finished", u.Calls, u.Prompt, u.Output, u.Seconds}, err
}
