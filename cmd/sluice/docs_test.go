package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// A docBlock is a fenced block of a page.
type docBlock struct {
	where, lang, text string
	// file is the name under which the page says to save the block, if it does.
	file string
}

var (
	fencedBlock = regexp.MustCompile("(?ms)(?:this as `([^`]+)`:\n\n)?^```(\\w*)\n(.*?)^```$")
	statedExit  = regexp.MustCompile(`\bexits (\d+)$`)
	// The Makefile's other test targets run these commands.
	runElsewhere = regexp.MustCompile(`^(?:make (?:install|dist|demo|test)\b|parallel sluice run|PROBES=)`)
)

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func blocksOf(t *testing.T, page string) (blocks []docBlock) {
	text := readFile(t, page)
	for _, at := range fencedBlock.FindAllStringSubmatchIndex(text, -1) {
		block := docBlock{
			where: fmt.Sprint(filepath.Base(page), ":", 1+strings.Count(text[:at[4]], "\n")),
			lang:  text[at[4]:at[5]],
			text:  text[at[6]:at[7]],
		}
		if at[2] >= 0 {
			block.file = text[at[2]:at[3]]
		}
		blocks = append(blocks, block)
	}
	if fences := strings.Count(text, "```"); fences != 2*len(blocks) {
		t.Fatalf("%s has %d fences, and only %d blocks were read", page, fences, len(blocks))
	}
	return blocks
}

// Each page is followed from top to bottom. A tutorial starts in an empty folder, and any other page in a sample project.
//
// A block after "this as `NAME`:" is saved. Any other block of TOML must be a valid configuration.
// Each command must exit with 0, or with N if its comment ends in "exits N", and is left out if its comment says "untested".
// In a console block it must also print what the page shows.
func TestTheDocsCanBeFollowed(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("no pages were found:", err)
	}
	env, sample := readerEnv(t), sampleProject(t)
	newReader(t, env).command("compiling std once for all pages", "sluice mod inspect std")
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			r := newReader(t, env)
			if !strings.HasPrefix(filepath.Base(page), "tutorial") {
				r.copyIn(sample)
			}
			for _, block := range blocksOf(t, page) {
				r.follow(block)
			}
		})
	}
}

func (r reader) follow(block docBlock) {
	switch {
	case block.file != "":
		r.save(block.file, block.text)
	case block.lang == "toml":
		r.save("shown.toml", block.text)
		r.command(block.where, "sluice validate --allow-commands shown.toml")
	case block.lang == "sh":
		for line := range strings.Lines(block.text) {
			r.command(block.where, strings.TrimSpace(line))
		}
	case block.lang == "console" && !strings.HasPrefix(block.text, "$ sluice run"): // No test can repeat a real model's words.
		for _, exchange := range strings.Split("\n"+block.text, "\n$ ")[1:] {
			line, want, _ := strings.Cut(exchange, "\n")
			if got := r.command(block.where, line); strings.TrimSpace(got) != strings.TrimSpace(want) {
				r.t.Errorf("%s: %s prints\n%s", block.where, line, got)
			}
		}
	case block.lang == "go":
		if !strings.Contains(readFile(r.t, "../../engine/project/example_test.go"), block.text) {
			r.t.Errorf("%s is not the code of engine/project's example", block.where)
		}
	}
}

// command runs one line of a page, checks its exit code, and returns what it printed.
func (r reader) command(where, line string) string {
	line, comment, _ := strings.Cut(line, " # ")
	if strings.Contains(comment, "untested") || runElsewhere.MatchString(line) {
		return ""
	}
	if strings.HasPrefix(line, "make ") || strings.HasPrefix(line, "go ") {
		r.t.Fatalf("%s: no test runs %q; add one, or mark it # untested", where, line)
	}
	want := 0
	if match := statedExit.FindStringSubmatch(comment); match != nil {
		want, _ = strconv.Atoi(match[1])
	}
	output, code := r.run(line)
	if code != want {
		r.t.Fatalf("%s: %s exits with %d, want %d:\n%s", where, line, code, want, output)
	}
	return output
}

func TestTheDocsLinksLeadSomewhere(t *testing.T) {
	r := reader{t: t, dir: "../..", env: os.Environ()}
	if output, code := r.run("sluice check --no-cache -e no-broken-links README.md CHANGELOG.md docs"); code != 0 {
		t.Error(output)
	}
}
