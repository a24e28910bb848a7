package exprrule

import (
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// measure adds to the finding of a count by how much it misses its limit, which is negative if there are too many.
// For too few matches it adds what to write, and for too many where they are. Counted has the elements behind the count.
func (x *explainer) measure(f api.Finding, subject ast.Node, missing int, counted []any) api.Finding {
	function, args := callee(subject)
	verb, amount := "Add", missing
	if missing < 0 {
		verb, amount = "Remove", -missing
	}
	switch f.Unit = x.unitOf(subject); {
	case f.Unit == "words":
		f.Suggestion = verb + " about " + plural(amount, "word")
	case f.Unit == "characters":
		f.Suggestion = verb + " " + plural(amount, "character")
	case function == "count" && len(args) == 2:
		f.Suggestion = fmt.Sprintf("%s %d with `%s`", verb, amount, args[1])
	case function == "count", function == "len":
		f.Suggestion = fmt.Sprintf("%s %d", verb, amount)
	case function != "count_matches":
		return f
	}
	if missing > 0 {
		f.Shortfall, f.Wanted = missing, x.countedLiteral(subject)
		return f
	}
	f.Excess = -missing
	var matches []api.Finding
	if function == "count_matches" {
		if re, err := x.expr.regexp(plainText(x.value(args[1]))); err == nil {
			matches = x.matchesIn(args[0], re)
		}
	} else if isFound(subject) {
		for _, item := range counted {
			span, _ := item.(api.Span)
			matches = append(matches, api.Finding{Line: span.Line, Column: span.Column, EndLine: span.End.Line, EndColumn: span.End.Column})
		}
	}
	if x.item == nil && (len(counted) > 0 || len(matches) > 0) {
		f.Where = api.Anywhere
	}
	// Too many matches within an element are a fault of that element, as with too many words in a sentence.
	if x.item == nil && len(matches) >= f.Excess {
		for _, m := range matches[len(matches)-f.Excess:] {
			f.Parts = append(f.Parts, api.Finding{Line: m.Line, Column: m.Column, EndLine: m.EndLine, EndColumn: m.EndColumn, Excess: 1})
		}
	}
	return f
}

// unitOf returns "words" or "characters" for a node that is a text's length, and else "".
func (x *explainer) unitOf(subject ast.Node) string {
	key, _ := field(subject)
	if key == "words" || identifier(subject) == "words" || callOf(subject, "count_words") != nil {
		return "words"
	} else if args := callOf(subject, "len"); args != nil {
		if _, isText := x.value(args[0]).(string); isText {
			return "characters"
		}
	}
	return ""
}

// isFound reports whether a node is len(found(...)).
func isFound(subject ast.Node) bool {
	args := callOf(subject, "len")
	return args != nil && callOf(args[0], "found") != nil
}

// countedLiteral returns what the text needs more of for a count to rise: the start of a match, or the mark at which
// the text is split.
func (x *explainer) countedLiteral(subject ast.Node) string {
	function, args := callee(subject)
	switch {
	case function == "count_matches":
		return openingOf(plainText(x.value(args[1])))
	case isFound(subject):
		_, args = callee(args[0])
		patterns := x.value(args[0])
		return openingOf(plainText(append(elements(patterns), patterns)[0]))
	case function != "len" && function != "count":
		return ""
	}
	scope := subject
	if name := identifier(args[0]); x.lets[name] != nil {
		scope = x.expr.root
	}
	for _, node := range nodes(scope) {
		if args := callOf(node, "split"); args != nil && isWholeText(args[0]) && isConstant(args[1]) {
			return strings.TrimSpace(plainText(x.value(args[1])))
		}
	}
	return ""
}

// recase gives the finding of raw == lower(raw), or its like, a replacement for each line that differs.
func (x *explainer) recase(f api.Finding, subject ast.Node, actual, limit any) api.Finding {
	was, _ := actual.(string)
	wanted, _ := limit.(string)
	if identifier(subject) != "raw" || !strings.EqualFold(was, wanted) {
		return f
	}
	f.Message, f.Suggestion = "the text has letters in the wrong case", "Change their case"
	right := strings.Split(facts.UnixLines(wanted), "\n")
	for i, line := range strings.Split(facts.UnixLines(was), "\n") {
		if line != right[i] {
			f.Parts = append(f.Parts, api.Finding{Line: i + 1, Column: 1, Actual: line, Expected: right[i], Replacement: &right[i]})
		}
	}
	return f
}
