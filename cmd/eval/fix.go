package main

import (
	"errors"
	"fmt"
	"maps"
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
	name, clean, planted string
	from, to             int
}

func runFix(folder string) {
	dir := filepath.Join(*workDir, "fix")
	check(errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(folder))))
	writeFile(filepath.Join(dir, "sluice.toml"), fixRules)
	plantings, args := plant(dir), []string{"fix"}
	for _, p := range slices.Concat(plantings...) {
		args = append(args, p.name)
	}
	left := failing(dir, args...)
	fmt.Println("| Fault | Planted | Mended | Restored to the original text | Changed outside its block |\n|---|---|---|---|---|")
	for i, f := range faults {
		var mended, exact, spilt int
		for _, p := range plantings[i] {
			if !left[p.name] {
				mended++
			}
			if now := string(must(os.ReadFile(filepath.Join(dir, p.name)))); now == p.clean {
				exact++
			} else if !strings.HasPrefix(now, p.planted[:p.from]) || !strings.HasSuffix(now, p.planted[p.to:]) {
				spilt++
			}
		}
		fmt.Printf("| %s | %d | %d | %d | %d |\n", f.name, len(plantings[i]), mended, exact, spilt)
	}
}

// failing has every file that was checked, and whether it has a finding.
func failing(dir string, args ...string) map[string]bool {
	var checked struct{ Results []rules.Result }
	check(sluice(dir, &checked, args...))
	files := map[string]bool{}
	for _, r := range checked.Results {
		files[r.Path] = files[r.Path] || len(r.Findings) > 0
	}
	return files
}

// plant returns the plantings of each fault. No file gets two, and the first of each fault gets CRLF line ends.
func plant(dir string) [][]planting {
	files, plantings := failing(dir, "check"), make([][]planting, len(faults))
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return files[name] })
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for i, f := range faults {
		names = slices.DeleteFunc(names, func(name string) bool {
			p := planting{name: name}
			took := len(plantings[i]) < eachFault && p.put(f, dir, random, plantings[i] == nil)
			if took {
				plantings[i] = append(plantings[i], p)
			}
			return took
		})
	}
	return plantings
}

// put leaves the file as it was unless a rule sees the fault.
func (p *planting) put(f fault, dir string, random *rand.Rand, crlf bool) bool {
	file, re := filepath.Join(dir, p.name), regexp.MustCompile(f.pattern)
	data := must(os.ReadFile(file))
	places := re.FindAllSubmatchIndex(data, -1)
	if places == nil {
		return false
	}
	at := places[random.IntN(len(places))]
	head := string(re.Expand(slices.Clone(data[:at[0]]), []byte(f.replacement), data, at))
	tail, end := string(data[at[1]:]), "\n\n"
	if strings.HasSuffix(head, "```\n") {
		end = "```\n"
	}
	save := strings.Clone
	if crlf {
		save = strings.NewReplacer("\n", "\r\n").Replace
	}
	inBlock, _, _ := strings.Cut(tail, end)
	p.clean, p.planted = save(string(data)), save(head+tail)
	p.from, p.to = len(save(head[:max(strings.LastIndex(head, "\n\n"), 0)])), len(save(head+inBlock))
	writeFile(file, p.planted)
	isSeen := failing(dir, "check", p.name)[p.name]
	if !isSeen {
		writeFile(file, data)
	}
	return isSeen
}
