package facts

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"

	"sluice.example/sluice/rules/wording"
)

// openMath reads a $$ block. One that is never closed stays text.
func openMath(at opening) *dialectBlock {
	if !strings.HasPrefix(at.line, "$$") || strings.HasPrefix(at.line, "$$$") {
		return nil
	}
	inside, after, closed := strings.Cut(at.text[at.start+2:], "$$")
	if !closed || at.line != "$$" && strings.Contains(inside, "\n\n") {
		return nil
	}
	if rest := strings.TrimSpace(after[:wording.LineEnd(after, 0)]); rest != "" && rest[0] != '(' && rest[0] != '{' {
		return nil // Only an equation's label may follow.
	}
	return &dialectBlock{role: mathRole, end: len(at.text) - len(after)}
}

// inlineMathParser reads $x$ and $$x$$ within a line. As in Pandoc, a single
// dollar must touch its formula and no digit may follow, which spares prices.
// A formula is no more prose than code is, so its node is a code span that keeps its dollars.
type inlineMathParser struct{}

func (inlineMathParser) Trigger() []byte { return []byte{'$'} }

func (inlineMathParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	source := stateOf(pc).text
	_, at := block.PeekLine()
	line, mark := source[at.Start:at.Stop], "$"
	if strings.HasPrefix(line, "$$") {
		mark = "$$"
	}
	n := strings.IndexByte(line[len(mark):], '$')
	if n <= 0 || !strings.HasPrefix(line[len(mark)+n:], mark) {
		return nil
	}
	formula, end := line[len(mark):len(mark)+n], at.Start+2*len(mark)+n
	wordAt := func(i int) bool { return 0 <= i && i < len(source) && isAlnumOr(source[i], "") }
	if strings.Contains(formula, "`") || mark == "$" && (wordAt(at.Start-1) || wordAt(end) || !looksLikeFormula(formula)) {
		return nil
	}
	block.Advance(end - at.Start)
	return ast.NewCodeSpan(text.NewSingleLineValueFromIndex(text.NewIndex(at.Start, end), text.IdentityDecoder))
}

func looksLikeFormula(s string) bool {
	if strings.TrimSpace(s) != s || strings.HasSuffix(s, `\`) {
		return false
	}
	// Chinese has no spaces to set two prices apart.
	return !strings.ContainsFunc(s, fullWidth) || strings.Contains(s, `\`)
}
