package exprrule

import (
	"context"
	"slices"

	"github.com/expr-lang/expr/ast"

	"sluice.example/sluice/rules/api"
)

// Demands are what a rule requires of a document's shape, known before there
// is a document. A writer plans with them.
type Demands struct {
	// MinWords and MaxWords are 0 when there is no such limit.
	MinWords, MaxWords int
	Sections           []string
	// Complete reports that the rule requires nothing else.
	Complete bool
}

// And returns what meets both demands.
func (d Demands) And(other Demands) Demands {
	d.MinWords = max(d.MinWords, other.MinWords)
	if d.MaxWords == 0 || other.MaxWords != 0 && other.MaxWords < d.MaxWords {
		d.MaxWords = other.MaxWords
	}
	known := d.Sections
	d.Sections = slices.Clone(known)
	for _, title := range other.Sections {
		if !slices.Contains(known, title) {
			d.Sections = append(d.Sections, title)
		}
	}
	d.Complete = d.Complete && other.Complete
	return d
}

// Demands reads the limits on words, and the titles of has_sections, that the
// whole expression depends on.
func (x *Expr) Demands() Demands {
	pass := &api.Pass{Vars: x.constants.Vars, Args: x.constants.Args}
	return newExplainer(x.program, newEnv(context.Background(), pass, &api.Document{})).demands(x.root)
}

func (x *explainer) demands(node ast.Node) Demands {
	if name, args := callee(node); name == "has_sections" {
		return x.sectionDemands(args)
	}
	n, ok := node.(*ast.BinaryNode)
	if !ok {
		return Demands{}
	}
	if n.Operator == "and" || n.Operator == "&&" {
		return x.demands(n.Left).And(x.demands(n.Right))
	}
	if span, ok := n.Right.(*ast.BinaryNode); ok && n.Operator == "in" && span.Operator == ".." {
		return x.wordDemands(n.Left, ">=", span.Left).And(x.wordDemands(n.Left, "<=", span.Right))
	}
	return x.wordDemands(oriented(n))
}

func (x *explainer) wordDemands(subject ast.Node, operator string, bound ast.Node) Demands {
	if identifier(subject) != "words" || !isConstant(bound) || !isNumber(x.value(bound)) {
		return Demands{}
	}
	limit := shortfall(0, operator, x.value(bound))
	switch operator {
	case ">", ">=":
		return Demands{MinWords: limit, Complete: true}
	case "<", "<=":
		return Demands{MaxWords: limit, Complete: true}
	case "==":
		return Demands{MinWords: limit, MaxWords: limit, Complete: true}
	}
	return Demands{}
}

func (x *explainer) sectionDemands(args []ast.Node) Demands {
	d := Demands{Complete: true}
	for _, arg := range args {
		if !isConstant(arg) {
			d.Complete = false
			continue
		}
		value := x.value(arg)
		for _, title := range append(elements(value), value) {
			if text, ok := title.(string); ok {
				d.Sections = append(d.Sections, text)
			}
		}
	}
	return d
}
