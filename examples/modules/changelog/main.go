// Command changelog is a module that checks a "Keep a Changelog" file.
package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice.example/sluice/guests/sdk"
)

func main() {
	sdk.Main(sdk.Module{Name: "changelog", Version: "1.0.0", License: "MIT", Checkers: []sdk.Checker{{
		Name: "releases", Description: "Releases are headed `VERSION - DATE`, newest first, and none is dated in the future",
		Facts: []string{"headings"}, Check: releases,
	}}})
}

// releases also shares the newest version, as shared.version.
func releases(pass *sdk.Pass) (findings []sdk.Finding, err error) {
	for _, doc := range pass.Documents {
		var above []int
		for _, h := range doc.Headings {
			text := strings.NewReplacer("[", "", "]", "").Replace(h.Text)
			if h.Level != 2 || strings.EqualFold(text, "Unreleased") {
				continue
			}
			report := func(message, suggestion string) {
				findings = append(findings, sdk.Finding{
					Path: doc.Path, Line: h.Line, Message: fmt.Sprintf("%q %s", h.Text, message), Suggestion: suggestion,
				})
			}
			name, date, _ := strings.Cut(text, " - ")
			version := make([]int, 3)
			_, badVersion := fmt.Sscanf(strings.TrimPrefix(name, "v"), "%d.%d.%d", &version[0], &version[1], &version[2])
			_, badDate := time.Parse(time.DateOnly, date)
			switch {
			case badVersion != nil || badDate != nil:
				report("is not a release", "Write it like 1.2.0 - 2026-01-31")
				continue
			case date > pass.Today:
				report("is dated in the future", "Call it Unreleased until then")
			case above != nil && slices.Compare(version, above) > 0:
				report("is newer than the release above it", "Put the newest first")
			case above == nil:
				pass.Share("version", name)
			}
			above = version
		}
	}
	return findings, nil
}
