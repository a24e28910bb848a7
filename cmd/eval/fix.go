package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sluice.example/sluice/rules"
)

const fixRules = `[rules]
links = "no-broken-links"
headings = "heading-increment"
fences = "fence-language"
terms = { wasm = "std/terms", args = { prefer = { utilise = "use" }, avoid = ["obviously"] } }
doubled = 'not (text contains "the the ")'
`

// A fault is planted by a replacement, in one block of a file that had no finding.
type fault struct{ name, pattern, replacement string }

const eachFault = 5

var faults = []fault{
	{"a term with a replacement", `( to )use `, "${1}utilise "},
	{"a misspelt link", `((?:\]\(|\]: )[a-z0-9-]+-[a-z]{2})[a-z]([a-z]{2,}\.(?:html|md))`, "$1$2"},
	{"a heading two levels down", `(?m)^(###+) `, "$1## "},
	{"a fence with no language", "(?m)\n\n```[a-z]+\n", "\n\n```\n"},
	{"a word to avoid", `( is) (a )`, "$1 obviously $2"},
	{"a doubled word", `( of the) ([a-z]+ )`, "$1 the $2"},
}

// A planting is a file with one fault, and where that fault's block starts and ends.
type planting struct {
	fault                int
	name, clean, planted string
	from, to             int
}

func runFix(folder string) error {
	dir := filepath.Join(*workDir, "fix")
	if err := errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(folder)), writeFile(filepath.Join(dir, "sluice.toml"), []byte(fixRules))); err != nil {
		return err
	}
	plantings, err := plant(dir)
	if err != nil {
		return err
	}
	args := []string{"fix"}
	for _, p := range plantings {
		args = append(args, p.name)
	}
	left, err := failing(dir, args...)
	fmt.Println("| Fault | Planted | Mended | Restored to the original text | Changed outside its block |\n|---|---|---|---|---|")
	for i, f := range faults {
		var planted, mended, exact, spilt int
		for _, p := range slices.DeleteFunc(slices.Clone(plantings), func(p planting) bool { return p.fault != i }) {
			data, readErr := os.ReadFile(filepath.Join(dir, p.name))
			now := string(data)
			planted, err = planted+1, errors.Join(err, readErr)
			if !left[p.name] {
				mended++
			}
			if now == p.clean {
				exact++
			} else if !strings.HasPrefix(now, p.planted[:p.from]) || !strings.HasSuffix(now, p.planted[p.to:]) {
				spilt++
			}
		}
		fmt.Printf("| %s | %d | %d | %d | %d |\n", f.name, planted, mended, exact, spilt)
	}
	return err
}

// failing has every file that was checked, and whether it has a finding.
func failing(dir string, args ...string) (map[string]bool, error) {
	var checked struct{ Results []rules.Result }
	err := sluice(dir, &checked, args...)
	files := map[string]bool{}
	for _, r := range checked.Results {
		files[r.Path] = files[r.Path] || len(r.Findings) > 0
	}
	return files, err
}

func plant(dir string) (plantings []planting, err error) {
	files, err := failing(dir, "check")
	var names []string
	for name, flawed := range files {
		if !flawed {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for i := range faults {
		count := 0
		names = slices.DeleteFunc(names, func(name string) bool {
			if count == eachFault || err != nil {
				return false
			}
			p := planting{fault: i, name: name}
			var took bool
			took, err = p.put(dir, random, count == 0)
			if took {
				plantings, count = append(plantings, p), count+1
			}
			return took
		})
	}
	return plantings, err
}

// put leaves the file as it was unless a rule sees the fault.
func (p *planting) put(dir string, random *rand.Rand, crlf bool) (bool, error) {
	file, re := filepath.Join(dir, p.name), regexp.MustCompile(faults[p.fault].pattern)
	data, err := os.ReadFile(file)
	places := re.FindAllSubmatchIndex(data, -1)
	if err != nil || places == nil {
		return false, err
	}
	at := places[random.IntN(len(places))]
	head := string(re.Expand(slices.Clone(data[:at[0]]), []byte(faults[p.fault].replacement), data, at))
	tail, end := string(data[at[1]:]), "\n\n"
	if strings.HasSuffix(head, "```\n") {
		end = "```\n"
	}
	save := func(text string) string {
		if crlf {
			return strings.ReplaceAll(text, "\n", "\r\n")
		}
		return text
	}
	inBlock, _, _ := strings.Cut(tail, end)
	p.clean, p.planted = save(string(data)), save(head+tail)
	p.from, p.to = len(save(head[:max(strings.LastIndex(head, "\n\n"), 0)])), len(save(head+inBlock))
	if err := writeFile(file, []byte(p.planted)); err != nil {
		return false, err
	}
	if seen, err := failing(dir, "check", p.name); err != nil || seen[p.name] {
		return err == nil, err
	}
	return false, writeFile(file, data)
}
