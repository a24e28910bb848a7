package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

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

func newRulesCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rules [NAME]",
		Short:   "List rules, facts and functions, or show one rule",
		Example: "  sluice rules\n  sluice rules no-placeholders",
		Args:    cobra.MaximumNArgs(1),
	}
	format := addFormatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := g.settings()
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
		switch {
		case len(args) == 1:
			return c.show(cmd.OutOrStdout(), args[0], *format)
		case *format == jsonFormat:
			return writeJSON(cmd.OutOrStdout(), c)
		}
		return c.list(cmd.OutOrStdout())
	}
	return cmd
}

func (c catalogue) list(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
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
	return unwritten(w.Flush())
}

func (c catalogue) show(out io.Writer, name string, f format) error {
	var names []string
	c.Rules = append(c.Rules, c.Draft...)
	for _, spec := range c.BuiltIn {
		c.Rules = append(c.Rules, placedRule{Spec: spec})
	}
	for _, spec := range c.Rules {
		names = append(names, spec.Name)
		if spec.Name != name {
			continue
		}
		if f == jsonFormat {
			return writeJSON(out, spec)
		}
		args, _ := json.Marshal(spec.Args)
		fields := [][2]string{
			{"rule", spec.Name}, {"reason", spec.Description}, {"expr", spec.Expr}, {"script", spec.Script}, {"wasm", spec.Wasm}, {"use", spec.Use},
			{"command", strings.Join(spec.Command, " ")}, {"ask", spec.Ask},
			{"args", strings.TrimPrefix(string(args), "null")}, {"files", strings.Join(spec.Files, ", ")}, {"when", spec.When},
			{"scope", spec.Scope}, {"level", string(spec.Severity)}, {"url", spec.URL}, {"from", spec.from()},
		}
		for _, example := range spec.Examples.Pass {
			fields = append(fields, [2]string{"passes", "\n" + example})
		}
		for _, example := range spec.Examples.Fail {
			fields = append(fields, [2]string{"fails", "\n" + example.Text})
		}
		for _, field := range fields {
			if field[1] != "" {
				fmt.Fprintf(out, "%-7s %s\n", field[0]+":", terminal.Lines(field[1]))
			}
		}
		return nil
	}
	return fmt.Errorf("no rule is named %q; %s", name, wording.DidYouMean(name, names))
}
