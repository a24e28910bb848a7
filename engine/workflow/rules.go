package workflow

import (
	"cmp"
	"errors"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A Rulebook compiles a project's rules, with its variables replaced.
type Rulebook struct {
	compiler rules.Compiler
}

// NewRulebook returns the rulebook of a [rules] table, with variables that have been resolved. Other makes each checker that is no expression.
// Nothing is compiled until it is asked for.
func NewRulebook(vars Vars, named []rules.Spec, other func(rules.Spec) (api.Checker, error)) (*Rulebook, error) {
	b := &Rulebook{rules.Compiler{Vars: vars, Other: other}}
	e := expander{vars: vars}
	for _, spec := range named {
		b.compiler.Named = append(b.compiler.Named, e.rule(Key{"rules", spec.Name}, spec))
	}
	return b, e.err
}

// with returns the same rules, to be compiled with other variables.
func (b *Rulebook) with(vars Vars) *Rulebook {
	return &Rulebook{rules.Compiler{Vars: vars, Named: b.compiler.Named, Other: b.compiler.Other}}
}

// Named compiles the [rules] table.
func (b *Rulebook) Named() ([]*rules.Rule, error) {
	var all []*rules.Rule
	for _, spec := range b.compiler.Named {
		rule, err := b.compiler.Rule(spec.Name)
		if err != nil {
			return nil, b.locate(nil, err)
		}
		all = append(all, rule)
	}
	return all, nil
}

// Line compiles a rule's name or an expression.
func (b *Rulebook) Line(line string) (*rules.Rule, error) {
	rule, err := b.compiler.Line(line)
	return rule, b.locate(nil, err)
}

// entries compiles a stage's checks or observe list.
func (b *Rulebook) entries(key Key, specs []rules.Spec) ([]*rules.Rule, error) {
	all := make([]*rules.Rule, len(specs))
	for i, spec := range specs {
		e := expander{vars: b.compiler.Vars}
		var err error
		if spec.Name != "" { // It was written as a string.
			all[i], err = b.compiler.Line(spec.Name)
		} else {
			spec = e.rule(key.With(i), spec)
			spec.Name = spec.Test()
			if e.err == nil {
				all[i], err = b.compiler.Compile(spec)
			}
		}
		err = cmp.Or(e.err, b.locate(key.With(i), err))
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// locate blames a named rule where it is defined, and any other at key.
func (b *Rulebook) locate(key Key, err error) error {
	if wrong, ok := errors.AsType[*rules.SpecError](err); ok {
		for _, spec := range b.compiler.Named {
			if spec.Name == wrong.Rule {
				key = Key{"rules", spec.Name}
			}
		}
		if key != nil {
			key = key.With(wrong.Key)
		}
	}
	if err == nil || key == nil {
		return err
	}
	return &KeyError{Key: key, Err: err}
}
