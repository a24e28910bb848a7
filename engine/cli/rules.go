package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/wording"
)

// A catalogue is everything that a rule's author can use.
type catalogue struct {
	Rules     []placedRule  `json:"rules"`
	Draft     []placedRule  `json:"draft"`
	Packs     []config.Pack `json:"packs"`
	BuiltIn   []rules.Spec  `json:"built_in"`
	Facts     []rules.Name  `json:"facts"`
	Functions []rules.Name  `json:"functions"`
	Builtins  []string      `json:"expr_functions"`
}

// A placedRule is a rule with the file and line that define it, and then those that change it.
type placedRule struct {
	rules.Spec
	Origins []string `json:"origins,omitempty"`
}

func (r placedRule) from() string { return strings.Join(r.Origins, ", changed at ") }

func (a *app) showRules(_ context.Context, args []string) error {
	settings, err := config.Load(a.options.Sources(a.dir))
	if err != nil {
		return err
	}
	facts, functions, builtins := rules.Vocabulary()
	c := catalogue{[]placedRule{}, nil, append([]config.Pack{}, settings.Packs...), rules.BuiltIns(), facts, functions, builtins}
	for _, spec := range settings.RuleSpecs() {
		c.Rules = append(c.Rules, placedRule{spec, settings.Origins("rules", spec.Name)})
	}
	for _, spec := range settings.Draft {
		c.Draft = append(c.Draft, placedRule{spec, settings.Origins("rules", spec.Name)})
	}
	if len(args) == 0 {
		return a.show(c, func() { c.print(a.stdout) })
	}
	rule, err := c.find(args[0])
	if err != nil {
		return err
	}
	return a.show(rule, func() { rule.print(a.stdout) })
}

func (c catalogue) print(out *terminal.Printer) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer w.Flush()
	row := func(name, text string) { fmt.Fprintf(w, "  %s\t%s\n", terminal.Line(name), terminal.Line(text)) }
	for i, list := range [][]placedRule{c.Rules, c.Draft} {
		if len(list) == 0 {
			continue
		}
		fmt.Fprintln(w, []string{"Rules of this project", "Rules that a model's draft gets unasked"}[i])
		for _, spec := range list {
			about := fmt.Sprintf("%.100s", cmp.Or(spec.Description, spec.Test(), "the built-in rule"))
			if spec.IsOff() {
				about = "off"
			}
			row(spec.Name, about+" ("+spec.from()+")")
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, "Built-in rules (`sluice rules NAME` shows one, with examples)")
	for _, spec := range c.BuiltIn {
		row(spec.Name, spec.Description)
	}
	fmt.Fprintf(w, "\nBuilt-in packs, for extends\n  %s\n", strings.Join(config.BuiltInPacks(), " "))
	fmt.Fprintln(w, "\nFacts")
	for _, fact := range c.Facts {
		if len(fact.Fields) > 0 {
			fact.Description += ": ." + strings.Join(fact.Fields, " .")
		}
		row(fact.Name, fact.Description)
	}
	fmt.Fprintln(w, "\nValues and functions")
	for _, function := range c.Functions {
		row(function.Name, function.Description)
	}
	fmt.Fprintf(w, "\nFrom expr (https://expr-lang.org)\n  %s\n", strings.Join(c.Builtins, " "))
	fmt.Fprintln(w, "  Operators: == != < <= > >= and or not in .. contains startsWith endsWith matches ?? ?.")
	fmt.Fprintln(w, "\nExamples\n  words in 500..2000\n  none(links, .broken)\n  prefer({\"utili[sz]e\": \"use\"})\n"+
		"  all(sentences, count_words(.text) <= 40)\n  meta.updated >= today - 365")
}

func (c catalogue) find(name string) (placedRule, error) {
	all := slices.Concat(c.Rules, c.Draft)
	for _, spec := range c.BuiltIn {
		all = append(all, placedRule{Spec: spec})
	}
	var names []string
	for _, rule := range all {
		if rule.Name == name {
			return rule, nil
		}
		names = append(names, rule.Name)
	}
	return placedRule{}, fmt.Errorf("no rule is named %q; %s", name, wording.DidYouMean(name, names))
}

func (r placedRule) print(out *terminal.Printer) {
	args, _ := json.Marshal(r.Args)
	fields := [][2]string{
		{"rule:", r.Name}, {"reason:", r.Description}, {"expr:", r.Expr}, {"script:", r.Script}, {"wasm:", r.Wasm}, {"use:", r.Use},
		{"command:", strings.Join(r.Command, " ")}, {"ask:", r.Ask},
		{"args:", strings.TrimPrefix(string(args), "null")}, {"files:", strings.Join(r.Files, ", ")}, {"when:", r.When},
		{"scope:", r.Scope}, {"level:", string(r.Severity)}, {"url:", r.URL}, {"from:", r.from()},
	}
	for _, example := range r.Examples.Pass {
		fields = append(fields, [2]string{"passes:", "\n" + example})
	}
	for _, example := range r.Examples.Fail {
		fields = append(fields, [2]string{"fails:", "\n" + example.Text})
	}
	out.Fields("%-7s %s\n", fields)
}
