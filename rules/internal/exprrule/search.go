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

// search describes a failed contains, matches, startsWith or endsWith.
func (x *explainer) search(n *ast.BinaryNode, want bool) []api.Finding {
	name, verb := nameOf(n.Left), searchVerbs[n.Operator]
	text, needle := plainText(x.value(n.Left)), plainText(x.value(n.Right))
	if want {
		f := x.place(api.Finding{
			Message: fmt.Sprintf("%s does not %s %s", name, verb.do, quote(needle)),
			Actual:  shorten(text), Expected: verb.does + " " + quote(needle),
			Suggestion: fmt.Sprintf("Make %s %s %s", name, verb.do, quote(needle)),
		}, n.Left)
		return []api.Finding{x.withWanted(f, n, text, needle)}
	}
	found := func(match string) api.Finding {
		return api.Finding{
			Message: fmt.Sprintf("%s %s %s", name, strings.Replace(verb.does, "matches", "contains", 1), quote(match)),
			Actual:  shorten(match), Expected: "does not " + verb.do + " " + quote(needle),
			Suggestion: "Remove or reword " + quote(match),
		}
	}
	source := needle
	if n.Operator == "contains" {
		source = regexp.QuoteMeta(needle)
	} else if n.Operator != "matches" {
		return []api.Finding{x.place(found(needle), n.Left)}
	}
	if callOf(n.Left, "lower", "upper") != nil {
		source = "(?i)" + source
	}
	re, err := x.expr.regexp(source)
	if err != nil || len(text)*len(needle) > slowMatch {
		return []api.Finding{x.place(found(needle), n.Left)}
	}
	findings := x.matchesIn(n.Left, re)
	for i, match := range findings {
		f := found(match.Actual)
		f.Line, f.Column, f.EndLine, f.EndColumn, f.Subject = match.Line, match.Column, match.EndLine, match.EndColumn, x.item
		findings[i] = f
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

// matchesIn returns the text and range of each match in a node's value that can be placed in the source.
func (x *explainer) matchesIn(node ast.Node, re *regexp.Regexp) (matches []api.Finding) {
	if args := callOf(node, "lower", "upper"); args != nil {
		node = args[0]
	}
	key, base := field(node)
	span, isSpan := x.item.(api.Span)
	page, err := x.searchable()
	switch {
	case identifier(node) == "text" && err == nil:
		return page.Matches(re)
	case identifier(node) == "raw":
		span = api.Span{Text: x.Raw, Line: 1, Column: 1}
	case !isSpan || !isElement(base) || key != "text" || !x.standsInSource(span):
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

// standsInSource reports whether the source has a span's text at its place, as it does where the span has no markup.
func (x *explainer) standsInSource(span api.Span) bool {
	return span.Text != "" && strings.HasPrefix(x.Raw[x.cursor().Offset(span.Line, span.Column):], span.Text)
}
