package rules_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"sluice.example/sluice/rules"
)

func Example() {
	// For a real folder, pass the FS of an os.Root.
	site := fstest.MapFS{
		"index.md": {Data: []byte("# Tea\n\nSee [brewing](guide.md#brewnig).\n")},
		"guide.md": {Data: []byte("# Brewing\n\nSteep for two minutes.\n")},
	}
	var compiler rules.Compiler
	var list []*rules.Rule
	for _, line := range []string{"words >= 5", "no-broken-links"} {
		rule, err := compiler.Line(line)
		if err != nil {
			log.Fatal(err)
		}
		list = append(list, rule)
	}
	results, err := rules.Check(context.Background(), rules.NewTree(site, rules.Links{}), list, rules.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		for _, f := range result.Findings {
			fmt.Printf("%s:%d:%d: %s\n", f.Path, f.Line, f.Column, f.Suggestion)
		}
	}
	fmt.Println(rules.Verdict(results))
	// Output:
	// index.md:1:1: Add about 2 words
	// index.md:3:5: Did you mean #brewing?
	// fail
}
