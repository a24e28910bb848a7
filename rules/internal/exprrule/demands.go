package exprrule

import (
	"slices"

	"github.com/expr-lang/expr/ast"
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
func (x *Expr) Demands() Demands { return x.envAtLoad().demands(x.root) }

func (e *env) demands(node ast.Node) Demands {
	if args := callOf(node, "has_sections"); args != nil {
		return e.sectionDemands(args)
	}
	n, ok := node.(*ast.BinaryNode)
	if !ok {
		return Demands{}
	} else if n.Operator == "and" || n.Operator == "&&" {
		return e.demands(n.Left).And(e.demands(n.Right))
	} else if span := operation(n.Right, ".."); span != nil && n.Operator == "in" {
		return e.wordDemands(n.Left, ">=", span.Left).And(e.wordDemands(n.Left, "<=", span.Right))
	}
	return e.wordDemands(oriented(n))
}

func (e *env) wordDemands(subject ast.Node, operator string, bound ast.Node) Demands {
	if identifier(subject) != "words" || !isConstant(bound) || !isNumber(e.value(bound)) {
		return Demands{}
	}
	limit := shortfall(0, operator, e.value(bound))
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

func (e *env) sectionDemands(args []ast.Node) Demands {
	d := Demands{Complete: true}
	for _, arg := range args {
		if !isConstant(arg) {
			d.Complete = false
			continue
		}
		value := e.value(arg)
		for _, title := range append(elements(value), value) {
			if text, ok := title.(string); ok {
				d.Sections = append(d.Sections, text)
			}
		}
	}
	return d
}
