package exprrule

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
)

var searchVerbs = map[string]struct{ does, do string }{
	"contains": {"contains", "contain"}, "matches": {"matches", "match"},
	"startsWith": {"starts with", "start with"}, "endsWith": {"ends with", "end with"},
}

// search words a failed contains, matches, startsWith or endsWith.
func (x *explainer) search(n *ast.BinaryNode, want bool) []api.Finding {
	name, verb := x.name(n.Left), searchVerbs[n.Operator]
	text, needle := plainText(x.value(n.Left)), plainText(x.value(n.Right))
	if want {
		return []api.Finding{x.place(api.Finding{
			Message: fmt.Sprintf("%s does not %s %s", name, verb.do, quote(needle)),
			Actual:  shorten(text), Expected: verb.does + " " + quote(needle),
			Suggestion: fmt.Sprintf("Make %s %s %s", name, verb.do, quote(needle)),
		}, n.Left)}
	}
	found := func(match string) api.Finding {
		return api.Finding{
			Message: fmt.Sprintf("%s %s %s", name, strings.Replace(verb.does, "matches", "contains", 1), quote(match)),
			Actual:  shorten(match), Expected: "does not " + verb.do + " " + quote(needle),
			Suggestion: "Remove or reword " + quote(match),
		}
	}
	if !isSearch(n.Operator) || len(text)*len(needle) > 64*quickMatch {
		return []api.Finding{x.place(found(needle), n.Left)}
	}
	re := x.searchPattern(n, needle)
	var findings []api.Finding
	for _, span := range x.spansOf(n.Left) {
		column, counted := span.Column, 0
		for _, at := range re.FindAllStringIndex(span.Text, -1) {
			column, counted = column+utf8.RuneCountInString(span.Text[counted:at[0]]), at[0]
			f := found(span.Text[at[0]:at[1]])
			f.Line, f.Column, f.Subject = span.Line, column, x.env.Item
			findings = append(findings, f)
		}
	}
	if findings == nil { // The match crosses lines or markup.
		return []api.Finding{x.place(found(re.FindString(text)), n.Left)}
	}
	return findings
}

func (x *explainer) searchPattern(n *ast.BinaryNode, needle string) *regexp.Regexp {
	if n.Operator == "contains" {
		needle = regexp.QuoteMeta(needle)
	}
	if function, _ := callee(n.Left); function == "lower" || function == "upper" {
		needle = "(?i)" + needle
	}
	if re, err := regexp.Compile(needle); err == nil {
		return re
	}
	return regexp.MustCompile(`[^\s\S]`)
}

// spansOf returns the pieces of source in which a match in node can be placed.
func (x *explainer) spansOf(node ast.Node) []api.Span {
	if function, args := callee(node); function == "lower" || function == "upper" {
		node = args[0]
	}
	switch identifier(node) {
	case "text":
		return x.env.Prose
	case "raw":
		var lines []api.Span
		for line := range strings.Lines(x.env.Raw) {
			lines = append(lines, api.Span{Text: strings.TrimRight(line, "\r\n"), Line: len(lines) + 1, Column: 1})
		}
		return lines
	}
	key, base := field(node)
	_, ofItem := base.(*ast.PointerNode)
	// A span with no markup in it stands in the source as it is.
	if span, ok := x.env.Item.(api.Span); ok && ofItem && key == "text" && x.standsInSource(span) {
		return []api.Span{span}
	}
	return nil
}

func (x *explainer) standsInSource(span api.Span) bool {
	if x.env.lines == nil {
		x.env.lines = strings.Split(x.env.Raw, "\n")
	}
	const longestLine = 4096 // The limit keeps the cost linear.
	if span.Line < 1 || span.Line > len(x.env.lines) || len(x.env.lines[span.Line-1]) > longestLine {
		return false
	}
	line := []rune(x.env.lines[span.Line-1])
	return span.Column <= len(line) && strings.HasPrefix(string(line[span.Column-1:]), span.Text)
}
