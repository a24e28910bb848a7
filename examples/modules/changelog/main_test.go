package main

import (
	"slices"
	"testing"

	"sluice.example/sluice/guests/sdk"
)

func TestReleases(t *testing.T) {
	doc := &sdk.Document{}
	for i, text := range []string{"Unreleased", "[1.10.0] - 2026-03-01", "1.9.0 - 2027-01-01", "1.9.1 - 2026-01-01", "Older"} {
		doc.Headings = append(doc.Headings, sdk.Heading{Level: 2, Text: text, Line: i + 1})
	}
	pass := &sdk.Pass{Documents: []*sdk.Document{doc}, Today: "2026-06-01"}
	findings, err := releases(pass)
	var lines []int
	for _, f := range findings {
		lines = append(lines, f.Line)
	}
	if err != nil || !slices.Equal(lines, []int{3, 4, 5}) || pass.Sharing["version"] != "1.10.0" {
		t.Errorf("got %+v, %v, and shared %v", findings, err, pass.Sharing)
	}
}
