package fix

import (
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// hiders open markup that takes text out of a reader's sight, or out of the prose that rules read.
var hiders = []string{"<", "{", "[", "~~", "$", "sluice-disable"}

// keepsMarkup reports whether a model's reply changes only prose: it hides no text, and has the block's tags, labels,
// paths and link targets as they were, unless a finding is about one of those.
func keepsMarkup(reply string, block facts.Block, findings []api.Finding) bool {
	if block.Kind == facts.CodeBlock || block.Kind == facts.UnclosedBlock {
		return !strings.Contains(reply, "sluice-disable") || strings.Contains(block.Source, "sluice-disable")
	}
	before, after := markupOf(block.Source), markupOf(reply)
	isSubject := func(text string) bool {
		return slices.ContainsFunc(findings, func(f api.Finding) bool { return f.Actual == text })
	}
	subjects := len(before)
	before = slices.DeleteFunc(before, isSubject)
	subjects -= len(before)
	for _, text := range before {
		at := slices.Index(after, text)
		if at < 0 {
			return false
		}
		after = slices.Delete(after, at, at+1)
	}
	// A finding about a bare URL or an image is mended with brackets.
	addsHider := func(hider string) bool {
		return strings.Count(reply, hider) > strings.Count(block.Source, hider) && (subjects == 0 || hider != "[" && hider != "<" || strings.Contains(reply, "<!"))
	}
	// Text that is still there, though its finding has gone, has only been put out of the rule's sight.
	isHidden := func(f api.Finding) bool {
		return f.Actual != "" && strings.Contains(reply, "`"+f.Actual+"`") && !strings.Contains(block.Source, "`"+f.Actual+"`") && !strings.Contains(f.Suggestion, "`"+f.Actual+"`")
	}
	return len(after) <= subjects && !slices.ContainsFunc(hiders, addsHider) && !slices.ContainsFunc(findings, isHidden)
}

// markupOf lists what a block has that is no prose and no code.
func markupOf(source string) (texts []string) {
	doc, err := facts.Parse("block.md", []byte("\n"+strings.TrimLeft(source, " \t")), []string{"prose", "links", "images"})
	if err != nil {
		return nil
	}
	for _, span := range doc.Markup {
		texts = append(texts, span.Text)
	}
	for _, link := range doc.Links {
		texts = append(texts, link.URL)
	}
	for _, image := range doc.Images {
		texts = append(texts, image.URL)
	}
	return texts
}
