package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

func codeOf(t *testing.T, page string) []api.CodeBlock {
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := facts.Parse(page, data, api.FactNames())
	if err != nil {
		t.Fatal(err)
	}
	return doc.CodeBlocks
}

// A reader is a folder in which the docs' commands are tried, with no Ollama.
type reader struct{ dir, cache string }

func newReader(t *testing.T, cache string) reader {
	r := reader{t.TempDir(), cache}
	for name, text := range map[string]string{
		"README.md": "# Tea\n\n## Usage\n\nBrew it.\n", "docs/guide.md": "# Guide\n", "a.md": "A.\n", "package.json": `{"version": "1"}`,
		"tea.md": "# Tea\n\nGreen tea 绿茶 is brewed [gently](#brewing).\n\n## Brew\n\nUse cooler water for it.\n",
	} {
		_ = os.MkdirAll(filepath.Join(r.dir, "docs"), 0o777)
		_ = os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o666)
	}
	return r
}

// goCache is the user's own, so that a tutorial's module does not compile the standard library again.
var goCache = sync.OnceValue(func() string {
	out, _ := exec.Command("go", "env", "GOCACHE").Output()
	return strings.TrimSpace(string(out))
})

func (r reader) run(t *testing.T, line string) (output string, code int) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "OLLAMA_HOST=127.0.0.1:1", "XDG_CONFIG_HOME="+r.cache, "XDG_CACHE_HOME="+r.cache, "GOCACHE="+goCache())
	out, err := cmd.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	}
	return string(out), code
}

var (
	// The Makefile's other test targets run these.
	runElsewhere = regexp.MustCompile(`^(?:make (?:install|dist|demo|test)\b|parallel sluice run|cd house$|go test$|PROBES=)`)
	// These would reach another machine, compile, or never end. Only their words are checked here, and transcripts run them.
	unrunnable = regexp.MustCompile(`^sluice mod (?:add|push|sync|build)|--watch|model\.host`)
	misuse     = regexp.MustCompile(`unknown (?:command|flag|shorthand|key|name)|invalid argument|arg\(s\)|no rule is named|at column \d+ of`)
	absentFile = regexp.MustCompile(`does not exist|there is no folder|is not pinned|there is no skill|no module is named`)
)

func TestTheDocsCommandsRunAndTheirRulesCompile(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	cache, tried := t.TempDir(), 0
	for _, page := range append(pages, "../../README.md") {
		for _, block := range codeOf(t, page) {
			r, where := newReader(t, cache), fmt.Sprint(page, ":", block.Line)
			switch block.Lang {
			case "console":
				if strings.Contains(page, "tutorial") || strings.Contains(block.Text, "sluice run") {
					continue // A tutorial has its own test, and no test can repeat a real model's words.
				}
				line, want, _ := strings.Cut(strings.TrimPrefix(block.Text, "$ "), "\n")
				if got, _ := r.run(t, line); strings.TrimSpace(got) != strings.TrimSpace(want) {
					t.Errorf("%s prints\n%s", where, got)
				}
			case "toml":
				_ = os.WriteFile(filepath.Join(r.dir, "sluice.toml"), []byte(block.Text), 0o666)
				if out, code := r.run(t, "sluice validate"); code != 0 && !absentFile.MatchString(out) {
					t.Errorf("%s: %s", where, out)
				}
			case "go":
				if example, _ := os.ReadFile("../../engine/project/example_test.go"); filepath.Base(page) == "README.md" && !strings.Contains(string(example), block.Text) {
					t.Errorf("%s is not the code of the Example test", where)
				}
			case "sh":
				tried += r.tryCommands(t, where, block.Text)
			}
		}
	}
	if tried < 30 {
		t.Errorf("only %d commands were found", tried)
	}
}

func (r reader) tryCommands(t *testing.T, where, script string) (tried int) {
	const project = "model.name = 'tiny'\nlimits.retries = 0\nrules.a = 'words > 0'\n[[stages]]\nname = 'draft'\nreferences = 'README.md'\nchecks = 'a'\n"
	if !strings.Contains(script, "sluice init") {
		_ = os.WriteFile(filepath.Join(r.dir, "sluice.toml"), []byte(project), 0o666)
	}
	for line := range strings.Lines(script) {
		line, comment, _ := strings.Cut(strings.TrimSpace(line), " # ")
		if !strings.HasPrefix(line, "sluice ") {
			if !strings.HasPrefix(script, "#!") && !runElsewhere.MatchString(line) && !strings.Contains(comment, "untested") {
				t.Errorf("%s: no test runs %q; add one, or mark it # untested", where, line)
			}
			continue
		}
		tried++
		if unrunnable.MatchString(line) {
			line += " --help"
		}
		if out, _ := r.run(t, line); misuse.MatchString(out) {
			t.Errorf("%s: %s: %s", where, line, out)
		}
	}
	return tried
}

// A tutorial is followed from an empty folder: its files are saved, and its commands must print what it shows.
func TestTheTutorialsPrintWhatTheyShow(t *testing.T) {
	steps := regexp.MustCompile("(?s)this as `([^`]+)`:\n\n```\\w+\n(.*?)```|```console\n(.*?)```")
	for _, name := range []string{"rule", "share"} {
		page, err := os.ReadFile("../../docs/tutorial-" + name + ".md")
		if err != nil || !steps.Match(page) {
			t.Fatal(name, "has no steps:", err)
		}
		r := reader{t.TempDir(), t.TempDir()}
		for _, step := range steps.FindAllStringSubmatch(string(page), -1) {
			if step[1] != "" {
				_ = os.WriteFile(filepath.Join(r.dir, step[1]), []byte(step[2]), 0o666)
			}
			for _, command := range strings.Split("\n"+step[3], "\n$ ")[1:] {
				line, want, _ := strings.Cut(command, "\n")
				if got, _ := r.run(t, line); strings.TrimSpace(got) != strings.TrimSpace(want) {
					t.Errorf("%s: %s prints\n%s", name, line, got)
				}
			}
		}
	}
}

func TestTheDocsLinksLeadSomewhere(t *testing.T) {
	if out, code := (reader{"../..", t.TempDir()}).run(t, "sluice check -e no-broken-links README.md docs"); code != 0 {
		t.Error(out)
	}
}

func TestEachRuleOfTheCookbookPassesAndFails(t *testing.T) {
	var examples map[string][2]string
	if _, err := toml.DecodeFile("testdata/cookbook.toml", &examples); err != nil {
		t.Fatal(err)
	}
	fill := func(text string) []string {
		return []string{regexp.MustCompile(`\{\d+\}`).ReplaceAllStringFunc(text, func(count string) string {
			n, _ := strconv.Atoi(strings.Trim(count, "{}"))
			return strings.Repeat("word ", n)
		})}
	}
	for _, block := range codeOf(t, "../../docs/cookbook.md") {
		var page struct{ Rules map[string]string }
		if _, err := toml.Decode(block.Text, &page); err != nil {
			t.Fatal(err)
		}
		for name, line := range page.Rules {
			rule, err := new(rules.Compiler).Compile(rules.Spec{Name: name, Expr: line, Examples: rules.Examples{Pass: fill(examples[name][0]), Fail: []rules.Failure{{Text: fill(examples[name][1])[0]}}}})
			if delete(examples, name); err != nil {
				t.Fatal(err)
			}
			trials, err := rule.Try(t.Context(), fstest.MapFS{}, rules.Links{})
			if err != nil || !trials[0].Held() || !trials[1].Held() {
				t.Errorf("%s: %v %+v", name, err, trials)
			}
		}
	}
	if len(examples) > 0 {
		t.Errorf("the cookbook lacks %v", examples)
	}
}
