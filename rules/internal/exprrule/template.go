package exprrule

import (
	"context"
	"errors"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/textrule"
	"sluice.example/sluice/rules/wording"
)

// A Template is a rule's own message or suggestion. Braces quote values:
// {actual}, {expected}, {message}, an offender's field such as {.url}, or any
// expression. Braces around anything else are text.
type Template struct {
	text string
	// values has the expression of each piece in braces that is one.
	values map[string]*Expr
	facts  []string
}

var braces = wording.Pattern(`\{[^}]*\}`)

// CompileTemplate fails only on what looks like a misspelt name.
func CompileTemplate(text string, constants Constants) (*Template, error) {
	t := &Template{text: text, values: map[string]*Expr{}}
	for _, piece := range braces().FindAllString(text, -1) {
		source := piece[1 : len(piece)-1]
		if source == "actual" || source == "expected" || source == "message" {
			continue
		}
		// Only inside a predicate does .url parse. Anything else that does not compile is text.
		x, err := compile("map([data], "+source+")", constants, true)
		if _, isMisspelt := errors.AsType[misspelling](err); isMisspelt {
			if _, err := compile(source, constants, true); err != nil {
				return nil, err
			}
		} else if err == nil && len(callOf(x.root, "map")) == 2 {
			x.root = callOf(x.root, "map")[1].(*ast.PredicateNode).Node
			t.values[piece], t.facts = x, append(t.facts, factsRead(x.root)...)
		}
	}
	return t, nil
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
	return braces().ReplaceAllStringFunc(t.text, func(piece string) string {
		if text, ok := own[piece]; ok {
			return text
		} else if x := t.values[piece]; x != nil {
			e := x.newEnv(ctx, pass, pass.Documents[0])
			e.item = f.Subject
			if value, err := e.eval(x.root); err == nil && value == nil {
				return "(not set)"
			} else if err == nil {
				return plainText(value)
			}
		}
		return piece
	})
}
