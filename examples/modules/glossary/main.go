// Command glossary is a module whose checker needs every page at once, so its rule has scope = "project".
package main

import (
	"fmt"
	"strings"

	"sluice.example/sluice/guests/sdk"
)

func main() {
	sdk.Main(sdk.Module{Name: "glossary", Version: "1.0.0", License: "MIT", Checkers: []sdk.Checker{{
		Name: "terms", Description: "Each term in italics is defined once, in bold, on some page",
		Facts: []string{"emphasis"}, Check: terms,
	}}})
}

func terms(pass *sdk.Pass) (findings []sdk.Finding, err error) {
	report := func(doc *sdk.Document, e sdk.Emphasis, message, suggestion string) {
		findings = append(findings, sdk.Finding{
			Path: doc.Path, Line: e.Line, Column: e.Column, Message: fmt.Sprintf("%q %s", e.Text, message), Suggestion: suggestion,
		})
	}
	definedAt := map[string]string{}
	for _, doc := range pass.Documents {
		for _, e := range doc.Emphasis {
			if first, defined := definedAt[strings.ToLower(e.Text)]; e.Strong && defined {
				report(doc, e, "is defined at "+first+" too", "Keep one definition, and link to it")
			} else if e.Strong {
				definedAt[strings.ToLower(e.Text)] = fmt.Sprintf("%s:%d", doc.Path, e.Line)
			}
		}
	}
	for _, doc := range pass.Documents {
		for _, e := range doc.Emphasis {
			if isItalic := e.Marker == "*" || e.Marker == "_"; isItalic && definedAt[strings.ToLower(e.Text)] == "" {
				report(doc, e, "is defined on no page", "Define it in bold where it is first explained")
			}
		}
	}
	return findings, nil
}
