package main

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/rules"
)

// withWords replaces each {N} with so many words.
func withWords(text string) string {
	return regexp.MustCompile(`\{\d+\}`).ReplaceAllStringFunc(text, func(count string) string {
		n, _ := strconv.Atoi(strings.Trim(count, "{}"))
		return strings.Repeat("word ", n)
	})
}

func TestEachRuleOfTheCookbookPassesAndFails(t *testing.T) {
	var documents map[string][2]string
	if _, err := toml.DecodeFile("testdata/cookbook.toml", &documents); err != nil {
		t.Fatal(err)
	}
	for _, block := range blocksOf(t, "../../docs/cookbook.md") {
		var page struct{ Rules map[string]string }
		if _, err := toml.Decode(block.text, &page); err != nil {
			t.Fatal(err)
		}
		for name, line := range page.Rules {
			good, bad := withWords(documents[name][0]), withWords(documents[name][1])
			delete(documents, name)
			examples := rules.Examples{Pass: []string{good}, Fail: []rules.Failure{{Text: bad}}}
			rule, err := new(rules.Compiler).Compile(rules.Spec{Name: name, Expr: line, Examples: examples})
			if err != nil {
				t.Fatal(err)
			}
			trials, err := rule.Try(t.Context(), rules.TreeOptions{FS: fstest.MapFS{}}, nil)
			if err != nil || !trials[0].Held() || !trials[1].Held() {
				t.Errorf("%s: %v %+v", name, err, trials)
			}
		}
	}
	if len(documents) > 0 {
		t.Errorf("the cookbook lacks %v", documents)
	}
}
