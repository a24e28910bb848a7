package report

import (
	"os"
	"regexp"
	"strconv"
	"testing"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

func TestEveryPhraseHasItsChinese(t *testing.T) {
	phrase := regexp.MustCompile(`[.{](?:say[( ]|list\(|(?:heading|table)\(\d, )("[^"]+")`)
	for _, file := range []string{"markdown.go", "task.go", "page.html", "review.go", "review.html"} {
		source, _ := os.ReadFile(file)
		matches := phrase.FindAllSubmatch(source, -1)
		for _, match := range matches {
			if english, _ := strconv.Unquote(string(match[1])); chinese()[english] == "" {
				t.Errorf("%s has no Chinese", match[1])
			}
		}
		if len(matches) == 0 {
			t.Errorf("%s has no phrases", file)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for _, text := range []string{"# a", "![x](y) [a](b) <img src=c> <!-- d", "`a` *b* _c_ d_e ~~f~~ $g$ &amp; \\", "a | b", "- a", "https://a.example/b"} {
		doc, err := facts.Parse("report.md", []byte("- "+plain(text)+"\n\n| h |\n|---|\n| "+plain(text)+" |\n"), api.FactNames())
		if err != nil || doc.Paragraphs[0].Text != text || doc.Tables[0].Rows[0][0] != text || len(doc.Links)+len(doc.Images)+len(doc.Headings) > 0 {
			t.Errorf("%q became %q, and reads as %+v", text, plain(text), doc)
		}
	}
}
