package exprrule

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// want adds to the finding of a failed search the literal that would satisfy it, and where that belongs.
func (x *explainer) want(f api.Finding, n *ast.BinaryNode, text, needle string) api.Finding {
	wishes := []api.Finding{{Wanted: needle}}
	switch n.Operator {
	case "startsWith":
		wishes[0].Where = api.AtStart
	case "endsWith":
		wishes[0].Where = api.AtEnd
	case "matches":
		wishes = wishesOf(needle, text)
	}
	var place api.Finding
	if f.Line == 0 && !isWholeText(n.Left) {
		at := strings.Index(x.env.Raw, text)
		if strings.TrimSpace(text) == "" || at < 0 || !slices.ContainsFunc(nodes(x.program.root), isWholeText) {
			return f
		}
		place = rangeAt(facts.NewCursor(x.env.Raw), at, at+len(text))
	}
	for _, wish := range wishes {
		place.Wanted, place.Where = wish.Wanted, wish.Where
		f.Parts = append(f.Parts, place)
	}
	return f
}

// isWholeText reports whether a node is text or raw, perhaps trimmed or in one case.
func isWholeText(node ast.Node) bool {
	if function, args := callee(node); function == "lower" || function == "upper" || function == "trim" {
		return isWholeText(args[0])
	}
	return identifier(node) == "text" || identifier(node) == "raw"
}

func rangeAt(cursor *facts.Cursor, start, end int) (f api.Finding) {
	f.Line, f.Column = cursor.Position(start)
	f.EndLine, f.EndColumn = cursor.Position(end)
	return f
}

// wishesOf returns the literals that a pattern wants and a text lacks. A pattern that is anchored at both ends may want two.
func wishesOf(pattern, text string) (wishes []api.Finding) {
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
		wishes = append(wishes, api.Finding{Wanted: opening, Where: api.AtStart})
	}
	if last > 0 && items[last].Op == syntax.OpEndText {
		for last--; last > 0 && isOptional(items[last]); {
			last--
		}
		if ending := spelling(items[last], pattern); ending != "" && !strings.HasSuffix(text, ending) {
			wishes = append(wishes, api.Finding{Wanted: ending, Where: api.AtEnd})
		}
	} else if !atStart && opening != "" {
		wishes = append(wishes, api.Finding{Wanted: opening})
	}
	return wishes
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
		return text + spelling(re, pattern), true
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

// spelling returns a literal in the case that the pattern has it in, which the parser forgets under (?i). It returns "" for any other item.
func spelling(re *syntax.Regexp, pattern string) string {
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
