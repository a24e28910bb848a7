// Command probe is the guest that the test vectors are written for.
package main

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"sluice.example/sluice/guests/sdk"
)

func main() {
	sdk.Main(sdk.Module{
		Name: "probe", Version: "1.0.0",
		Checkers: []sdk.Checker{
			{Name: "find", Description: "Finds text", Params: `{"required":["text"]}`, Facts: []string{"lines"}, Check: find},
			{Name: "echo", Check: echo},
			{Name: "crash", Check: func(*sdk.Pass) ([]sdk.Finding, error) { panic("on purpose") }},
		},
		Tools: []sdk.Tool{{Name: "raw", Run: func(pass *sdk.Pass) (string, error) { return pass.Documents[0].Raw, nil }}},
	})
}

func find(pass *sdk.Pass) (findings []sdk.Finding, err error) {
	text, ok := pass.Args["text"].(string)
	if !ok {
		return nil, errors.New("no text")
	}
	var replacement *string
	if with, ok := pass.Args["with"].(string); ok {
		replacement = &with
	}
	for _, doc := range pass.Documents {
		for _, line := range doc.Lines {
			if before, _, found := strings.Cut(line.Text, text); found {
				findings = append(findings, sdk.Finding{
					Path: doc.Path, Line: line.Line, Column: line.Column + utf8.RuneCountInString(before),
					Message: "found " + text, Actual: text, Replacement: replacement,
				})
			}
		}
	}
	return findings, nil
}

func echo(pass *sdk.Pass) ([]sdk.Finding, error) {
	doc := pass.Context[0]
	pass.Evidence = append(pass.Evidence, sdk.Finding{
		Message: fmt.Sprintf("%s %s %d %s %t", pass.Today, pass.Vars["NAME"], doc.Words, doc.Tables[0].Rows[0][0], doc.Links[0].Broken),
	})
	pass.Share("shared", pass.Shared)
	pass.Share("meta", doc.Meta)
	pass.Share("data", doc.Data)
	return nil, nil
}
