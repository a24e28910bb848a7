package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A labelled is one source and the claims that have been judged against it.
type labelled struct {
	Language, Source string
	Claims           []struct {
		Text      string
		Supported bool
	}
}

// runClaims holds the rule `supported` to a file of labelled sources, one JSON object a line.
func runClaims(file string) {
	seen, right := map[string]map[bool]int{}, map[string]map[bool]int{} // These count claims by language and label.
	for i, row := range readLines[labelled](file) {
		dir := filepath.Join(*workDir, "claims", strconv.Itoa(i))
		findings := must(once(dir+".json", func() ([]api.Finding, error) { return row.check(dir), nil }))
		if seen[row.Language] == nil {
			seen[row.Language], right[row.Language] = map[bool]int{}, map[bool]int{}
		}
		for n, claim := range row.Claims {
			seen[row.Language][claim.Supported]++
			if doubted := slices.ContainsFunc(findings, func(f api.Finding) bool { return f.Line == 2*n+1 }); doubted != claim.Supported {
				right[row.Language][claim.Supported]++
			}
		}
	}
	fmt.Println("| Language | True kept | False caught | Balanced accuracy |\n|---|---|---|---|")
	for _, language := range slices.Sorted(maps.Keys(seen)) {
		s, r := seen[language], right[language]
		share := func(label bool) float64 { return float64(r[label]) / float64(max(s[label], 1)) }
		fmt.Printf("| %s | %d of %d | %d of %d | %.0f%% |\n", language, r[true], s[true], r[false], s[false], 50*(share(true)+share(false)))
	}
}

// check gives each claim a paragraph of its own.
func (l labelled) check(dir string) []api.Finding {
	var claims []byte
	for _, claim := range l.Claims {
		claims = append(claims, claim.Text+"\n\n"...)
	}
	writeFile(filepath.Join(dir, "sluice.toml"), `rules.supported = { files = "claims.md", context = "source.md" }`+"\n")
	writeFile(filepath.Join(dir, "source.md"), l.Source)
	writeFile(filepath.Join(dir, "claims.md"), claims)
	var checked struct{ Results []rules.Result }
	check(sluice(dir, &checked, "check"))
	return checked.Results[0].Findings
}
