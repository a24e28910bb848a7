package exprrule

import (
	"context"
	"errors"
	"strings"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/textrule"
)

// A Template is a rule's own message or suggestion. Braces quote values:
// {actual}, {expected}, {message}, an offender's field such as {.url}, or any
// expression. Braces around anything else are text.
type Template struct {
	pieces []piece
	facts  []string
}

type piece struct {
	text string
	// node is the part of expr to evaluate. Both are nil for plain text.
	expr *Expr
	node ast.Node
}

// CompileTemplate fails only on what looks like a misspelt name.
func CompileTemplate(text string, constants Constants) (*Template, error) {
	t := &Template{}
	for {
		before, rest, opened := strings.Cut(text, "{")
		source, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			t.pieces = append(t.pieces, piece{text: text})
			return t, nil
		}
		p := piece{text: "{" + source + "}"}
		if source != "actual" && source != "expected" && source != "message" {
			// Only inside a predicate does .url parse. Anything else that does not compile is text.
			x, err := compile("map([data], "+source+")", constants, true)
			if _, isMisspelt := errors.AsType[misspelling](err); isMisspelt {
				if _, err := compile(source, constants, true); err != nil {
					return nil, err
				}
			} else if err == nil && len(callOf(x.root, "map")) == 2 {
				p.expr, p.node = x, callOf(x.root, "map")[1].(*ast.PredicateNode).Node
				t.facts = append(t.facts, factsRead(p.node)...)
			}
		}
		t.pieces, text = append(t.pieces, piece{text: before}, p), after
	}
}

// Facts names the facts that the template quotes.
func (t *Template) Facts() []string { return t.facts }

// Render fills the template in for a finding in the pass's first document.
// A value that cannot be had is left as it was written.
func (t *Template) Render(ctx context.Context, pass *api.Pass, f api.Finding) string {
	own := map[string]string{"{actual}": f.Actual, "{expected}": f.Expected, "{message}": f.Message}
	if match, ok := f.Subject.(textrule.Match); ok { // Actual may be the source, with its line break.
		own["{actual}"] = match.Text
	}
	var out strings.Builder
	for _, p := range t.pieces {
		text, ok := own[p.text]
		if !ok {
			text = p.text
		}
		if p.node != nil {
			e := p.expr.newEnv(ctx, pass, pass.Documents[0])
			e.item = f.Subject
			if value, err := e.eval(p.node); err == nil && value == nil {
				text = "(not set)"
			} else if err == nil {
				text = plainText(value)
			}
		}
		out.WriteString(text)
	}
	return out.String()
}
