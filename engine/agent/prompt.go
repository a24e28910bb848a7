package agent

import (
	"embed"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"
	"unicode/utf8"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

//go:embed prompts
var promptFiles embed.FS

var prompts = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"inert": inert, "state": state, "unspaced": unspaced, "first": firstFindings}
	return template.Must(template.New("").Funcs(functions).ParseFS(promptFiles, "prompts/*.tmpl"))
})

func render(name string, data any) string {
	var out strings.Builder
	if err := prompts().ExecuteTemplate(&out, name, data); err != nil {
		panic(err) // the templates are ours, and tests run each
	}
	return strings.TrimSpace(out.String())
}

// messages puts what stays the same for a stage first, where Ollama's cache keeps it.
func (a *Agent) messages(standing, prompt string) []Message {
	system := slices.DeleteFunc([]string{render("system.tmpl", nil), a.System, standing}, func(part string) bool { return part == "" })
	return []Message{{"system", strings.Join(system, "\n\n")}, {"user", prompt}}
}

var promptMarkup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<(\||｜|/?(?:reference|notes|template|start_of_turn|end_of_turn)\b[^<>\n]{0,200}>)`)
})

// inert keeps quoted text from closing its own tag, or from being read as a model's control token.
func inert(text string) string {
	return promptMarkup().ReplaceAllString(strings.TrimSpace(text), "<\u200b$1")
}

// state puts a rule to a model, with its real thresholds.
func state(rule *rules.Rule) string {
	var parts []string
	switch d := rule.Demands; {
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
	if rule.Description != "" {
		parts = append(parts, strings.TrimSuffix(rule.Description, "."))
	}
	if rule.Demands.Complete {
		return strings.Join(parts, ". ")
	}
	if rule.Message != "" && !strings.Contains(rule.Message, "{") && !rule.BuiltIn() {
		parts = append(parts, fmt.Sprintf("If broken: %q", rule.Message))
	}
	if rule.Expr != "" && !rule.BuiltIn() {
		parts = append(parts, "This must be true: `"+rule.Expr+"`")
	} else if len(parts) == 0 {
		parts = append(parts, "It passes the check "+rule.Name)
	}
	if args, err := json.Marshal(rule.Args); err == nil && len(rule.Args) > 0 {
		parts = append(parts, "Settings: "+string(args))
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

func unspaced(text string) bool { return strings.ContainsFunc(text, api.Unspaced) }

// tokensFor is generous: a Chinese character can be two tokens.
func tokensFor(words int) int { return 2 * words }

// estimate guesses a prompt's tokens, since Ollama has no way to count them.
func estimate(messages []Message) (tokens int) {
	for _, m := range messages {
		tokens += 8 + estimateText(m.Content)
	}
	return tokens
}

func estimateText(text string) int {
	wide := (len(text) - utf8.RuneCountInString(text)) / 2
	return (len(text)-3*wide)/4 + wide
}
