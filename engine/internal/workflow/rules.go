package workflow

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A Rulebook compiles a project's rules, with its variables replaced.
type Rulebook struct {
	compiler rules.Compiler
	// named counts the project's rules, which come first in the compiler's list. The rest belong to the draft pack.
	named int
	// draft compiles the rules of the draft pack that are on.
	draft func() ([]*rules.Rule, error)
}

// NewRulebook returns the rulebook of a [rules] table and of the draft pack, with variables that have been resolved.
// Other makes each checker that is no expression.
// Nothing is compiled until it is asked for.
func NewRulebook(vars Vars, named, draft []rules.Spec, other func(rules.Spec) (api.Checker, error)) (*Rulebook, error) {
	b := &Rulebook{compiler: rules.Compiler{Vars: vars, Other: other}, named: len(named)}
	e := expander{vars: vars}
	for _, spec := range slices.Concat(named, draft) {
		b.compiler.Named = append(b.compiler.Named, e.rule(Key{"rules", spec.Name}, spec))
	}
	b.draft = sync.OnceValues(func() ([]*rules.Rule, error) { return b.compile(draft, "") })
	return b, e.err
}

// with returns the same rules, to be compiled with other variables.
func (b *Rulebook) with(vars Vars) *Rulebook {
	return &Rulebook{rules.Compiler{Vars: vars, Named: b.compiler.Named, Other: b.compiler.Other}, b.named, b.draft}
}

// Named compiles the rules of the [rules] table that are on.
func (b *Rulebook) Named() ([]*rules.Rule, error) { return b.compile(b.compiler.Named[:b.named], "") }

// claimRule returns the rule that [Close] grounding runs. Its threshold is low, since most sentences of a draft are true.
func (b *Rulebook) claimRule() (*rules.Rule, error) {
	return b.compiler.Compile(rules.Spec{Name: supportedRule, Use: supportedRule, Args: map[string]any{"threshold": 0.2}})
}

// Lines compiles what a line stands for: every rule of a pack if it is PACK/*, or else the one rule of [Rulebook.Line].
func (b *Rulebook) Lines(line string) ([]*rules.Rule, error) {
	pack, isPack := strings.CutSuffix(strings.TrimSpace(line), "/*")
	if !isPack {
		rule, err := b.Line(line)
		return []*rules.Rule{rule}, err
	}
	all, err := b.compile(b.compiler.Named, pack+"/")
	if err == nil && all == nil {
		err = fmt.Errorf("no pack %q has a rule that is on; add the pack to extends", pack)
	}
	return all, err
}

// compile compiles the rules that are on and have a prefix, each once.
func (b *Rulebook) compile(specs []rules.Spec, prefix string) ([]*rules.Rule, error) {
	var all []*rules.Rule
	for _, spec := range specs {
		if spec.IsOff() || !strings.HasPrefix(spec.Name, prefix) {
			continue
		}
		rule, err := b.compiler.Rule(spec.Name)
		if err != nil {
			return nil, b.locate(nil, err)
		}
		if !slices.Contains(all, rule) {
			all = append(all, rule)
		}
	}
	return all, nil
}

// Line compiles a rule's name or an expression.
func (b *Rulebook) Line(line string) (*rules.Rule, error) {
	rule, err := b.compiler.Line(line)
	return rule, b.locate(nil, err)
}

// entries compiles the rules of a stage's checks or observe list that are on.
func (b *Rulebook) entries(key Key, specs []rules.Spec) ([]*rules.Rule, error) {
	all := []*rules.Rule{}
	for i, spec := range specs {
		some, err := b.entry(key.With(i), spec)
		if _, located := errors.AsType[*KeyError](err); located {
			return nil, err
		} else if err != nil {
			return nil, b.locate(key.With(i), err)
		}
		all = append(all, some...)
	}
	return slices.DeleteFunc(all, (*rules.Rule).IsOff), nil
}

func (b *Rulebook) entry(key Key, spec rules.Spec) ([]*rules.Rule, error) {
	if spec.Name != "" { // It was written as a string.
		return b.Lines(spec.Name)
	}
	e := expander{vars: b.compiler.Vars}
	spec = e.rule(key, spec)
	spec.Name = spec.Test()
	if e.err != nil {
		return nil, e.err
	}
	rule, err := b.compiler.Compile(spec)
	return []*rules.Rule{rule}, err
}

// locate attaches a key to an error: that of the rule's definition for a named rule, and otherwise the given key.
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
	if key == nil {
		return err
	}
	return key.wrap(err)
}
