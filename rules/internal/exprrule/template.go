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
	text    string
	program *program
	node    ast.Node // The node is nil for plain text.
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
			if err := p.compile(source, constants); err != nil {
				return nil, err
			}
		}
		if p.program != nil {
			t.facts = append(t.facts, p.program.facts...)
		}
		t.pieces, text = append(t.pieces, piece{text: before}, p), after
	}
}

func (p *piece) compile(source string, constants Constants) error {
	// Only inside a predicate does .url parse.
	program, err := newProgram("map([data], "+source+")", constants, true)
	if unknown, ok := errors.AsType[nameError](err); ok && unknown.near {
		_, err = newProgram(source, constants, true)
		return err
	}
	if err != nil {
		return nil //nolint:nilerr // It is text.
	}
	if _, args := callee(program.root); len(args) == 2 {
		if predicate, ok := args[1].(*ast.PredicateNode); ok {
			p.program, p.node = program, predicate.Node
			p.program.facts = factsRead(p.node)
		}
	}
	return nil
}

// Facts names the facts that the template quotes.
func (t *Template) Facts() []string { return t.facts }

// Render fills the template in for a finding in the pass's first document.
// A value that cannot be had is left as it was written.
func (t *Template) Render(ctx context.Context, pass *api.Pass, f api.Finding) string {
	own := map[string]string{"{actual}": f.Actual, "{expected}": f.Expected, "{message}": f.Message}
	if found, ok := f.Subject.(textrule.Found); ok { // Actual may be the source, with its line break.
		own["{actual}"] = found.Text
	}
	var out strings.Builder
	for _, p := range t.pieces {
		text, ok := own[p.text]
		if !ok {
			text = p.text
		}
		if p.node != nil {
			x := newExplainer(p.program, newEnv(ctx, pass, pass.Documents[0]))
			x.env.Item = f.Subject
			if value, err := x.eval(p.node); err == nil && value == nil {
				text = "(not set)"
			} else if err == nil {
				text = plainText(value)
			}
		}
		out.WriteString(text)
	}
	return out.String()
}
