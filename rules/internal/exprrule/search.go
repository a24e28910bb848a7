package exprrule

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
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
		f := x.place(api.Finding{
			Message: fmt.Sprintf("%s does not %s %s", name, verb.do, quote(needle)),
			Actual:  shorten(text), Expected: verb.does + " " + quote(needle),
			Suggestion: fmt.Sprintf("Make %s %s %s", name, verb.do, quote(needle)),
		}, n.Left)
		return []api.Finding{x.want(f, n, text, needle)}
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
	findings := x.matchesIn(n.Left, re)
	for i, match := range findings {
		findings[i] = found(match.Actual)
		findings[i].Line, findings[i].Column, findings[i].EndLine, findings[i].EndColumn = match.Line, match.Column, match.EndLine, match.EndColumn
		findings[i].Subject = x.env.Item
	}
	// A match that has no place is still reported, so that a comment which switches off the others does not hide it.
	if all := re.FindAllString(text, len(findings)+1); findings == nil || len(all) > len(findings) {
		findings = append(findings, x.place(found(unplaced(re.FindAllString(text, -1), findings)), n.Left))
	}
	return findings
}

// unplaced returns the first of some matches that no finding quotes, or else the last.
func unplaced(matches []string, findings []api.Finding) (match string) {
	quoted := map[string]bool{}
	for _, f := range findings {
		quoted[f.Actual] = true
	}
	for _, match = range matches {
		if !quoted[shorten(match)] {
			break
		}
	}
	return match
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

// matchesIn returns the text and range of each match in a node's value that can be placed in the source.
func (x *explainer) matchesIn(node ast.Node, re *regexp.Regexp) (matches []api.Finding) {
	if function, args := callee(node); function == "lower" || function == "upper" {
		node = args[0]
	}
	key, base := field(node)
	_, ofItem := base.(*ast.PointerNode)
	span, isSpan := x.env.Item.(api.Span)
	page, err := x.env.searchable()
	switch {
	case identifier(node) == "text" && err == nil:
		return page.Matches(re)
	case identifier(node) == "raw":
		span = api.Span{Text: x.env.Raw, Line: 1, Column: 1}
	case !isSpan || !ofItem || key != "text" || !x.standsInSource(span): // A span with no markup in it stands in the source as it is.
		return nil
	}
	cursor := facts.NewCursor(span.Text)
	for _, at := range re.FindAllStringIndex(span.Text, -1) {
		m := rangeAt(cursor, at[0], at[1])
		m.Actual, m.Line, m.EndLine = span.Text[at[0]:at[1]], m.Line+span.Line-1, m.EndLine+span.Line-1
		m.Column, m.EndColumn = m.Column+span.Column-1, m.EndColumn+span.Column-1
		matches = append(matches, m)
	}
	return matches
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
