package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A labelled is one source and the claims that people have judged against it.
type labelled struct {
	Language, Source string
	Claims           []struct {
		Text      string
		Supported bool
	}
}

// A confusion counts the claims of each label, and those that the rule got right.
type confusion struct{ seen, right map[bool]int }

// runClaims holds the rule `supported` to a file of labelled sources, one JSON object a line.
func runClaims(file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	counts := map[string]confusion{}
	for i, in := 0, json.NewDecoder(bytes.NewReader(data)); in.More(); i++ {
		var row labelled
		if err := in.Decode(&row); err != nil {
			return fmt.Errorf("%s: source %d: %w", file, i+1, err)
		}
		dir := filepath.Join(*workDir, "claims", strconv.Itoa(i))
		findings, err := once(dir+".json", func() ([]api.Finding, error) { return row.check(dir) })
		if err != nil {
			return err
		}
		if counts[row.Language].seen == nil {
			counts[row.Language] = confusion{map[bool]int{}, map[bool]int{}}
		}
		for n, claim := range row.Claims {
			counts[row.Language].seen[claim.Supported]++
			if doubted := slices.ContainsFunc(findings, func(f api.Finding) bool { return f.Line == 2*n+1 }); doubted != claim.Supported {
				counts[row.Language].right[claim.Supported]++
			}
		}
	}
	fmt.Println("| Language | True kept | False caught | Balanced accuracy |\n|---|---|---|---|")
	for _, language := range slices.Sorted(maps.Keys(counts)) {
		c := counts[language]
		share := func(label bool) float64 { return float64(c.right[label]) / float64(max(c.seen[label], 1)) }
		fmt.Printf("| %s | %d of %d | %d of %d | %.0f%% |\n", language, c.right[true], c.seen[true], c.right[false], c.seen[false], 50*(share(true)+share(false)))
	}
	return nil
}

// check gives each claim a paragraph of its own.
func (l labelled) check(dir string) ([]api.Finding, error) {
	var claims []byte
	for _, claim := range l.Claims {
		claims = append(claims, claim.Text+"\n\n"...)
	}
	err := errors.Join(
		writeFile(filepath.Join(dir, "sluice.toml"), []byte("rules.supported = { files = \"claims.md\", context = \"source.md\" }\n")),
		writeFile(filepath.Join(dir, "source.md"), []byte(l.Source)), writeFile(filepath.Join(dir, "claims.md"), claims))
	var checked struct{ Results []rules.Result }
	if err == nil {
		err = sluice(dir, &checked, "check")
	}
	if err != nil {
		return nil, err
	}
	return checked.Results[0].Findings, nil
}
