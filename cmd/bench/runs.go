//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"sluice.example/sluice/rules"
)

const onePattern = `export const facts = ["paragraphs"];
export default (document) =>
  document.paragraphs.flatMap((p) => [...p.text.matchAll(/请务必|\bsimply\b/g)].map((m) => ({ line: p.line, message: "avoid " + m[0] })));
`

// withEarlier adds a command of the earlier build, if one is named.
func withEarlier(dir, line string, commands ...command) []command {
	if earlier := os.Getenv("BEFORE"); earlier != "" {
		return append(commands, command{dir, earlier + " " + line, nil})
	}
	return commands
}

// compareGuests times a module beside a script of one pattern.
func compareGuests(dir string) {
	scratch := must(os.MkdirTemp("", "sluice-bench"))
	defer os.RemoveAll(scratch)
	write(scratch, "one.js", onePattern)
	script := command{dir, "sluice check --no-cache --set", []string{"extends=" + write(scratch, "one.toml", "name = 'one'\nrules.a = 'one.js'")}}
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
	compare("The five checks", 11, withEarlier(dir, five, command{dir, first + "sluice " + five, nil}, command{dir, "sluice " + five, nil}, command{dir, rumdl, []string{"."}})...)
	compare("The built-in rules, both packs and `std/repetition`", 3, command{dir, first + all, nil}, command{dir, all, nil})
}
