// Command std is the module of first-party checkers and tools. They are one
// program because the Go runtime is most of any guest.
package main

import (
	"cmp"
	"fmt"

	"sluice.example/sluice/guests/sdk"
)

func main() {
	sdk.Main(sdk.Module{
		Name: "std", Version: "1.0.0", License: "MIT",
		Checkers: []sdk.Checker{repetition, covered, terms, readability, jsonSchema, codeSyntax},
		Tools:    []sdk.Tool{countWords, extractSections},
	})
}

// A check is the Check of an [sdk.Checker].
type check = func(*sdk.Pass) ([]sdk.Finding, error)

// eachDocument makes a checker of a function that judges one document with typed arguments.
func eachDocument[A any](defaults A, judge func(*sdk.Pass, *sdk.Document, A) ([]sdk.Finding, error)) check {
	return func(pass *sdk.Pass) ([]sdk.Finding, error) {
		args, err := sdk.Args(pass, defaults)
		if err != nil {
			return nil, err
		}
		var all []sdk.Finding
		for _, doc := range pass.Documents {
			findings, err := judge(pass, doc, args)
			if err != nil {
				return nil, err
			}
			for _, f := range findings {
				f.Path = doc.Path
				all = append(all, f)
			}
		}
		return all, nil
	}
}

// excerpt quotes the start of a text.
func excerpt(text string) string {
	if start := fmt.Sprintf("%.60s", text); len(start) < len(text) {
		text = start + "…"
	}
	return `"` + text + `"`
}

func at(span sdk.Span, f sdk.Finding) sdk.Finding {
	f.Line, f.Column = span.Line, span.Column
	return f
}

func byPlace(a, b sdk.Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }
