package agent

import (
	"embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

//go:embed prompts
var promptFiles embed.FS

var prompts = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"inert": Inert, "state": state, "first": firstFindings,
		"explain": engine.Explain, "describe": engine.Describe, "join": strings.Join, "dir": path.Dir,
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(promptFiles, "prompts/*.tmpl"))
})

func render(name string, data any) string {
	var out strings.Builder
	if err := prompts().ExecuteTemplate(&out, name, data); err != nil {
		panic(err) // The templates are ours, and tests run each.
	}
	return strings.TrimSpace(out.String())
}

// Brief returns a stage's task, material and rules, in the words that a model with tools is given.
func Brief(stage *engine.Stage) string {
	return strings.TrimSpace(render("skills.tmpl", stage) + "\n\n" + render("tools.tmpl", stage))
}

// isSpoken reports a rule whose author has put it into words, with its numbers. A small model shown the expression too says it back.
func isSpoken(rule *rules.Rule) bool {
	return rule.Expr != "" && rule.Description != "" && !rule.BuiltIn() && !slices.ContainsFunc(threshold().FindAllStringSubmatch(rule.Expr, -1), func(match []string) bool {
		return !strings.Contains(rule.Description, match[1])
	})
}

var threshold = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[<>=] ?|in |\.\.)([2-9]|\d\d+)`) })

// restate splits a gate into the rules that held, and what to say of the rest.
func restate(gate []*rules.Rule, results []rules.Result) (held []*rules.Rule, broken []string) {
	results = slices.DeleteFunc(slices.Clone(results), func(r rules.Result) bool { return !r.Blocks() })
	for _, rule := range gate {
		i := slices.IndexFunc(results, func(r rules.Result) bool { return r.Rule == rule.Name })
		if i < 0 {
			held = append(held, rule)
		} else if isSpoken(rule) && rule.Message == "" && rule.Suggestion == "" {
			broken, results = append(broken, rule.Description), slices.Delete(results, i, i+1)
		}
	}
	return held, append(broken, engine.Explain(results))
}

// state puts a rule to a model, with its real thresholds.
func state(rule *rules.Rule) string {
	var parts []string
	switch d := rule.Demands; {
	case isSpoken(rule) && len(d.Sections) == 0:
	case d.MinWords > 0 && d.MaxWords > 0:
		parts = append(parts, fmt.Sprintf("It has %d to %d words", d.MinWords, d.MaxWords))
	case d.MinWords > 0:
		parts = append(parts, fmt.Sprintf("It has at least %d words", d.MinWords))
	case d.MaxWords > 0:
		parts = append(parts, fmt.Sprintf("It has at most %d words", d.MaxWords))
	}
	if titles := rule.Demands.Sections; len(titles) > 0 {
		parts = append(parts, "It has a Markdown heading for each of: "+strings.Join(titles, ", "))
	}
	if rule.Purpose() != "" {
		parts = append(parts, strings.TrimSuffix(rule.Purpose(), "."))
	}
	if rule.Demands.Complete || isSpoken(rule) {
		return strings.Join(parts, ". ")
	}
	if rule.Message != "" && !strings.Contains(rule.Message, "{") && !rule.BuiltIn() {
		parts = append(parts, fmt.Sprintf("If broken: %q", rule.Message))
	}
	switch {
	case rule.Ask != "":
		parts = append(parts, "A reviewer will ask: "+rule.Ask)
	case rule.Expr != "" && !rule.BuiltIn():
		parts = append(parts, "This must be true: `"+rule.Expr+"`")
	case len(parts) == 0:
		parts = append(parts, "It passes the check "+rule.Name)
	}
	if len(rule.Args) > 0 {
		parts = append(parts, "Settings: "+JSON(rule.Args))
	}
	return strings.Join(parts, ". ")
}

// firstFindings keeps a rule with hundreds of findings from filling the window.
func firstFindings(findings []api.Finding) []api.Finding {
	const most = 10
	if len(findings) <= most {
		return findings
	}
	return append(findings[:most:most], api.Finding{Message: fmt.Sprintf("%d more like these", len(findings)-most)})
}

// tokensFor is generous: a Chinese character can be two tokens.
func tokensFor(words int) int { return 2 * words }

// tooLong names what takes the room, and the settings that help.
func tooLong(stage *engine.Stage, tokens, window int) error {
	largest, cure := "", "shorten the task"
	if files := slices.Concat(stage.Brief.References, stage.Brief.Outline.Templates); len(files) > 0 {
		file := slices.MaxFunc(files, func(a, b workflow.File) int { return len(a.Text) - len(b.Text) })
		largest, cure = fmt.Sprintf(" (%s is %d of them)", file.Path, prompt.Tokens(file.Text)), "give the stage an outline so that it is written a section at a time"
		if stage.Mode == workflow.Tools {
			cure = "take that file out of references, so that the model reads it a page at a time"
		}
	}
	return fmt.Errorf("%w: the task and references are about %d tokens%s, and the window is %d; raise model.context, or %s", ErrTooLong, tokens, largest, window, cure)
}
