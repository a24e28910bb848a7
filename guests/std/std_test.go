package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"sluice.example/sluice/guests/sdk"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A trial is one document, and each finding that a checker must make of it, as "LINE:COLUMN part of the message".
type trial struct {
	name, text string
	path       string // doc.md if empty
	source     string // source.md, the context
	args       string
	want       []string
}

func parse(t *testing.T, path, text string, wanted []string) *sdk.Document {
	t.Helper()
	if wanted == nil {
		wanted = api.FactNames()
	}
	doc, err := facts.Parse(path, []byte(text), wanted)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func (c trial) pass(t *testing.T, wanted []string) *sdk.Pass {
	t.Helper()
	if c.path == "" {
		c.path = "doc.md"
	}
	pass := &sdk.Pass{Documents: []*sdk.Document{parse(t, c.path, c.text, wanted)}}
	if c.source != "" {
		pass.Context = []*sdk.Document{parse(t, "source.md", c.source, wanted)}
	}
	if c.args != "" {
		if err := json.Unmarshal([]byte(c.args), &pass.Args); err != nil {
			t.Fatal(err)
		}
	}
	return pass
}

func try(t *testing.T, checker sdk.Checker, trials []trial) {
	for _, c := range trials {
		t.Run(c.name, func(t *testing.T) {
			findings, err := checker.Check(c.pass(t, checker.Facts))
			if err != nil || len(findings) != len(c.want) {
				t.Fatalf("got %+v, %v; want %q", findings, err, c.want)
			}
			for i, f := range findings {
				place, part, _ := strings.Cut(c.want[i], " ")
				if place != fmt.Sprintf("%d:%d", f.Line, f.Column) || !strings.Contains(f.Message+" "+f.Suggestion, part) {
					t.Errorf("got %+v, want %s", f, c.want[i])
				}
			}
		})
	}
}
