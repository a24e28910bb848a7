//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/golangci/misspell"
)

func write(dir, name, text string) string {
	name = filepath.Join(dir, name)
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		log.Panic(err)
	}
	return name
}

// comparePatterns times a rule of ten words beside one of a thousand. They are misspellings, so that both have few findings to print.
func comparePatterns(dir string) {
	scratch := must(os.MkdirTemp("", "sluice-bench"))
	defer os.RemoveAll(scratch)
	var commands []command
	for _, n := range []int{10, 1000} {
		var words []string
		for i := range n {
			words = append(words, misspell.DictMain[i*(len(misspell.DictMain)/2/n)*2])
		}
		pack := write(scratch, fmt.Sprint(n, ".toml"), fmt.Sprintf("name = 'words'\nrules.a = %q", `avoid(["`+strings.Join(words, `", "`)+`"])`))
		commands = append(commands, command{dir, "sluice check --no-cache --set", []string{"extends=" + pack}})
	}
	fmt.Println("\n| | 10 patterns | 1,000 patterns | |\n|---|---|---|---|")
	compare("`avoid`, "+filepath.Base(dir), 21, commands...)
}

// A place is where a rule has a finding.
type place struct {
	file, rule string
	line       int
}

func compareVale(dir, style string) {
	scratch, name := must(os.MkdirTemp("", "sluice-bench")), filepath.Base(style)
	defer os.RemoveAll(scratch)
	pack := write(scratch, "pack.toml", string(must(exec.Command("sluice", "import", "vale", style).Output())))
	settings := write(scratch, "vale.ini", fmt.Sprintf("StylesPath = %s\nMinAlertLevel = suggestion\n[*.md]\nBasedOnStyles = %s\n", filepath.Dir(style), name))
	ours, theirs := command{dir, "sluice check --no-cache --set", []string{"extends=" + pack}}, command{dir, "vale --config", []string{settings, "."}}
	fmt.Println("\n| | sluice | vale | |\n|---|---|---|---|")
	compare("The "+name+" style, "+filepath.Base(dir), 3, ours, theirs)

	var alerts map[string][]struct {
		Check string
		Line  int
	}
	var report struct {
		Results []struct {
			Rule, Path string
			Findings   []struct{ Line int }
		}
	}
	theirs.decode(&alerts, "--output=JSON")
	ours.decode(&report, "--format=json")
	counts, byVale, bySluice, byBoth := map[place]int{}, 0, 0, 0
	for file, list := range alerts {
		for _, alert := range list {
			counts[place{file, strings.Replace(alert.Check, ".", "/", 1), alert.Line}]++
			byVale++
		}
	}
	for _, result := range report.Results {
		for _, f := range result.Findings {
			bySluice++
			if at := (place{result.Path, result.Rule, f.Line}); counts[at] > 0 {
				counts[at]--
				byBoth++
			}
		}
	}
	fmt.Printf("| Findings | %d | %d | %d are the same by file, line and rule |\n", bySluice, byVale, byBoth)
}

func (c command) decode(into any, flag string) {
	argv := append(strings.Fields(c.line), append(c.args, flag)...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = c.dir
	out, _ := cmd.Output() // Findings give an exit code of 1, and any other fault gives no JSON.
	if err := json.Unmarshal(out, into); err != nil {
		log.Panicf("%s: %v", cmd, err)
	}
}
