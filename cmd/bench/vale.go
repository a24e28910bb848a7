//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"strings"
)

// A place is where a rule has a finding.
type place struct {
	file, rule string
	line       int
}

func compareVale(dir, style string) {
	const ini = "StylesPath = %s\nMinAlertLevel = suggestion\n[*.md]\nBasedOnStyles = %s\n"
	name := filepath.Base(style)
	ours := withPack(dir, "pack.toml", string(must(exec.Command("sluice", "import", "vale", style).Output())))
	theirs := command{dir, "vale --config", []string{write("vale.ini", fmt.Sprintf(ini, filepath.Dir(style), name)), "."}}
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
	out, _ := c.prepare(flag).Output() // Findings give an exit code of 1, and any other fault gives no JSON.
	if err := json.Unmarshal(out, into); err != nil {
		log.Panicf("%s: %v", c.line, err)
	}
}
