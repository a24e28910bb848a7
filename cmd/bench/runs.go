//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/golangci/misspell"

	"sluice.example/sluice/rules"
)

const onePattern = `export const facts = ["paragraphs"];
export default (document) =>
  document.paragraphs.flatMap((p) => [...p.text.matchAll(/请务必|\bsimply\b/g)].map((m) => ({ line: p.line, message: "avoid " + m[0] })));
`

// withEarlier adds a command of the earlier build, if one is named.
func withEarlier(dir, line string, commands ...command) []command {
	if earlier := os.Getenv("BEFORE"); earlier != "" {
		if exec.Command(earlier, "check", "--no-cache", "--help").Run() == nil { // A build that saves results must not use them.
			line += " --no-cache"
		}
		return append(commands, command{dir, earlier + " " + line, nil})
	}
	return commands
}

// compareGuests times a module beside a script of one pattern.
func compareGuests(dir string) {
	write("one.js", onePattern)
	script := withPack(dir, "one.toml", "name = 'one'\nrules.a = 'one.js'")
	fmt.Println("\n| | `std/repetition` | A script | `std/repetition`, earlier build |\n|---|---|---|---|")
	compare(filepath.Base(dir), 5, withEarlier(dir, "check -e std/repetition", command{dir, std, nil}, script)...)
}

// compareRuns times a first check beside a second, which has its saved results.
func compareRuns(dir string) {
	all := "sluice check --set extends=[\"plain-english\",\"chinese-copy\"] -e plain-english/* -e chinese-copy/* -e std/repetition"
	for _, spec := range rules.Pack() {
		if len(spec.Args) == 0 {
			all += " -e " + spec.Name
		}
	}
	fmt.Println("\n| | First | Second | rumdl | Earlier build |\n|---|---|---|---|---|")
	commands := []command{{dir, first + "sluice " + five, nil}, {dir, "sluice " + five, nil}, {dir, rumdl, []string{"."}}}
	compare("The five checks", 11, withEarlier(dir, five, commands...)...)
	compare("The built-in rules, both packs and `std/repetition`", 3, command{dir, first + all, nil}, command{dir, all, nil})
}

// comparePatterns times a rule of ten words beside one of a thousand. They are misspellings, so that both have few findings to print.
func comparePatterns(dir string) {
	var commands []command
	for _, n := range []int{10, 1000} {
		var words []string
		for i := range n {
			words = append(words, misspell.DictMain[i*(len(misspell.DictMain)/2/n)*2])
		}
		pack := fmt.Sprintf("name = 'words'\nrules.a = %q", `avoid(["`+strings.Join(words, `", "`)+`"])`)
		commands = append(commands, withPack(dir, fmt.Sprint(n, ".toml"), pack))
	}
	fmt.Println("\n| | 10 patterns | 1,000 patterns | |\n|---|---|---|---|")
	compare("`avoid`, "+filepath.Base(dir), 21, commands...)
}
