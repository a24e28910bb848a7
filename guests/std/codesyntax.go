package main

import (
	"errors"
	"go/parser"
	"go/scanner"
	gotoken "go/token"
	"slices"
	"strings"

	"sluice.example/sluice/guests/sdk"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/wording"
)

var codeSyntax = sdk.Checker{
	Name:        "code-syntax",
	Description: "Fenced JSON, YAML, TOML and Go parse",
	Facts:       []string{"code_blocks"},
	Params: `{"type":"object","additionalProperties":false,"properties":{
		"languages":{"type":"array","minItems":1,"items":{"enum":["json","yaml","toml","go"]},
			"description":"The languages to check; the default is all"},
		"excerpts":{"type":"boolean","default":true,"description":"Whether a line of only ... or {{...}} may stand for what is left out"}}}`,
	Check: eachDocument(codeSyntaxArgs{Excerpts: true}, checkCodeSyntax),
}

type codeSyntaxArgs struct {
	Languages []string `json:"languages"`
	Excerpts  bool     `json:"excerpts"`
}

func checkCodeSyntax(pass *sdk.Pass, doc *sdk.Document, args codeSyntaxArgs) (findings []sdk.Finding, err error) {
	languages := map[string]string{"json": "json", "yaml": "yaml", "yml": "yaml", "toml": "toml", "go": "go", "golang": "go"}
	for _, block := range doc.CodeBlocks {
		language := languages[strings.ToLower(block.Lang)]
		if language == "" || args.Languages != nil && !slices.Contains(args.Languages, language) || strings.TrimSpace(block.Text) == "" {
			continue
		}
		code := block.Text
		mistake := mistakeIn(language, code)
		if mistake != nil && args.Excerpts {
			code = withoutGaps(language, code)
			mistake = mistakeIn(language, code)
		}
		if mistake == nil {
			pass.Evidence = append(pass.Evidence, sdk.Finding{Path: doc.Path, Line: block.Line, Column: 1, Message: "the " + language + " parses"})
			continue
		}
		place := newPage(code).span(mistake.Offset, mistake.Offset)
		findings = append(findings, sdk.Finding{
			Line: block.Line + place.Line, Column: place.Column, Message: mistake.Message, Expected: "valid " + language,
			Suggestion: mistake.Suggestion + ", or mark the fence as text",
		})
	}
	return findings, nil
}

// withoutGaps blanks each gap, and in JSON the comma that it leaves hanging. Offsets hold.
func withoutGaps(language, code string) string {
	out, at := []byte(code), 0
	for line := range strings.Lines(code) {
		if isGap(strings.Trim(line, " \t\n,")) {
			copy(out[at:], strings.Repeat(" ", len(strings.TrimSuffix(line, "\n"))))
			before, next := strings.TrimRight(code[:at], " \t\n"), wording.FirstRune(strings.TrimLeft(code[at+len(line):], " \t\n"))
			if language == "json" && strings.HasSuffix(before, ",") && (next == '}' || next == ']') {
				out[len(before)-1] = ' '
			}
		}
		at += len(line)
	}
	return string(out)
}

func isGap(line string) bool {
	return slices.Contains([]string{"...", "......", "…", "……"}, line) || strings.HasPrefix(line, "{{") && strings.HasSuffix(line, "}}")
}

func mistakeIn(language, code string) *dataformat.Mistake {
	if language == "go" {
		return mistakeInGo(code)
	}
	_, mistake := dataformat.Parse(language, code)
	return mistake
}

// mistakeInGo reads a file, declarations or statements, and blames the reading that got furthest.
func mistakeInGo(code string) (furthest *dataformat.Mistake) {
	for _, around := range [][2]string{{"", ""}, {"package p;", ""}, {"package p;func _(){", "\n}"}} {
		_, err := parser.ParseFile(gotoken.NewFileSet(), "", around[0]+code+around[1], parser.SkipObjectResolution)
		list, failed := errors.AsType[scanner.ErrorList](err)
		if !failed {
			return nil
		}
		if offset := min(max(list[0].Pos.Offset-len(around[0]), 0), len(code)); furthest == nil || offset >= furthest.Offset {
			const advice = "Correct the Go at or just before this line"
			furthest = &dataformat.Mistake{Offset: offset, Message: "invalid Go: " + list[0].Msg, Suggestion: advice}
		}
	}
	return furthest
}
