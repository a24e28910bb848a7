package exprrule

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
)

// withWanted adds to the finding of a failed search the literal that would satisfy it, and where that belongs.
func (x *explainer) withWanted(f api.Finding, n *ast.BinaryNode, text, needle string) api.Finding {
	literals := []api.Finding{{Wanted: needle}}
	switch n.Operator {
	case "startsWith":
		literals[0].Where = api.AtStart
	case "endsWith":
		literals[0].Where = api.AtEnd
	case "matches":
		literals = lackedLiterals(needle, text)
	}
	var place api.Finding
	if f.Line == 0 && !isWholeText(n.Left) {
		at := strings.Index(x.Raw, text)
		if strings.TrimSpace(text) == "" || at < 0 || !slices.ContainsFunc(nodes(x.expr.root), isWholeText) {
			return f
		}
		place = rangeAt(x.cursor(), at, at+len(text))
	}
	for _, literal := range literals {
		place.Wanted, place.Where = literal.Wanted, literal.Where
		f.Parts = append(f.Parts, place)
	}
	return f
}

// lackedLiterals returns the literals that a pattern wants and a text lacks. A pattern that is anchored at both ends may want two.
func lackedLiterals(pattern, text string) (literals []api.Finding) {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	items := []*syntax.Regexp{re}
	if re.Op == syntax.OpConcat {
		items = re.Sub
	}
	opening, last := openingOf(pattern), len(items)-1
	atStart := items[0].Op == syntax.OpBeginText
	if atStart && opening != "" && !strings.HasPrefix(text, opening) {
		literals = append(literals, api.Finding{Wanted: opening, Where: api.AtStart})
	}
	if last > 0 && items[last].Op == syntax.OpEndText {
		for last--; last > 0 && isOptional(items[last]); {
			last--
		}
		if ending := literalOf(items[last], pattern); ending != "" && !strings.HasSuffix(text, ending) {
			literals = append(literals, api.Finding{Wanted: ending, Where: api.AtEnd})
		}
	} else if !atStart && opening != "" {
		literals = append(literals, api.Finding{Wanted: opening})
	}
	return literals
}

// openingOf returns a literal with which a match of a pattern can start, or "".
func openingOf(pattern string) string {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	text, _ := extend("", re, pattern)
	return strings.TrimSpace(text)
}

// extend adds to a literal what re must match next, and reports whether that is all of re.
// It chooses among alternatives only to begin, or to finish a word, since any other choice is the writer's.
func extend(text string, re *syntax.Regexp, pattern string) (_ string, whole bool) {
	switch re.Op {
	case syntax.OpLiteral:
		return text + literalOf(re, pattern), true
	case syntax.OpConcat, syntax.OpCapture:
		for _, item := range re.Sub {
			if text, whole = extend(text, item, pattern); !whole {
				break
			}
		}
		return text, whole
	case syntax.OpAlternate:
		if last, _ := utf8.DecodeLastRuneInString(text); text == "" || unicode.IsLower(last) {
			return extend(text, re.Sub[0], pattern)
		}
	case syntax.OpBeginText, syntax.OpBeginLine, syntax.OpWordBoundary, syntax.OpEmptyMatch, syntax.OpQuest:
		return text, true
	case syntax.OpStar:
		return text, text == ""
	}
	return text, false
}

func isOptional(re *syntax.Regexp) bool { return re.Op == syntax.OpStar || re.Op == syntax.OpQuest }

// literalOf returns a literal item as the pattern spells it, since the parser forgets its case under (?i). It returns
// "" for any other item.
func literalOf(re *syntax.Regexp, pattern string) string {
	if re.Op != syntax.OpLiteral {
		return ""
	}
	text, plain := string(re.Rune), strings.ReplaceAll(pattern, `\`, "")
	if re.Flags&syntax.FoldCase == 0 {
		return text
	}
	for at := range plain {
		if end := at + len(text); end <= len(plain) && strings.EqualFold(plain[at:end], text) {
			return plain[at:end]
		}
	}
	return strings.ToLower(text)
}
