package main

import (
	"fmt"
	"strings"

	"sluice.example/sluice/guests/sdk"
	"sluice.example/sluice/rules/api"
)

// The tools require a path, so the host sends each of them one document.

var countWords = sdk.Tool{
	Name:        "count_words",
	Description: "Count the words of a file, and of each of its sections",
	Facts:       []string{"words", "sections"},
	Params:      `{"type":"object","required":["path"],"properties":{"path":{"type":"string","format":"path"}}}`,
	Run: func(pass *sdk.Pass) (string, error) {
		doc := pass.Documents[0]
		return strings.TrimSpace(fmt.Sprintf("%s has %d words.\n%s", doc.Path, doc.Words, outlineOf(doc))), nil
	},
}

var extractSections = sdk.Tool{
	Name:        "extract_sections",
	Description: "List a file's sections, or give the text of those with a title",
	Facts:       []string{"raw", "sections"},
	Params:      `{"type":"object","required":["path"],"properties":{"path":{"type":"string","format":"path"},"title":{"type":"string"}}}`,
	Run: func(pass *sdk.Pass) (string, error) {
		doc := pass.Documents[0]
		title, _ := pass.Args["title"].(string)
		if len(doc.Sections) == 0 {
			return doc.Path + " has no sections.", nil
		} else if title == "" {
			return outlineOf(doc), nil
		}
		lines, end := strings.Split(newPage(doc.Raw).raw, "\n"), 0
		var parts []string
		for _, s := range doc.Sections {
			if s.Line > end && strings.Contains(lower(s.Title), lower(strings.Trim(title, "# "))) {
				end = min(s.EndLine, len(lines))
				parts = append(parts, strings.TrimSpace(strings.Join(lines[s.Line-1:end], "\n")))
			}
		}
		if len(parts) == 0 {
			return "", fmt.Errorf("%s has no section %q; it has:\n%s", doc.Path, title, outlineOf(doc))
		}
		return strings.Join(parts, "\n\n"), nil
	},
}

func outlineOf(doc *api.Document) string {
	lines := make([]string, len(doc.Sections))
	for i, s := range doc.Sections {
		lines[i] = fmt.Sprintf("%s %s (line %d, %d words)", strings.Repeat("#", s.Level), s.Title, s.Line, s.Words)
	}
	return strings.Join(lines, "\n")
}
