package draft

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/gate"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

//go:embed prompts
var promptFiles embed.FS

var prompts = prompt.NewSet(promptFiles)

// A question holds the values for the prompt templates. Each template uses a few of its fields.
type question struct {
	session.Brief
	// Data is the output's path if the output is not prose, and Format then names its format, such as JSON.
	Data, Format string
	// Grounded says that the document is to keep to its references, and Foreign that those are in another script than the task.
	Grounded, Foreign bool

	Rules, Broken, Titles, Topics, Kept []string
	Headings                            []workflow.Heading
	Heading                             workflow.Heading
	// Aim is the length to ask for, in words, or the number of sentences to quote.
	Aim  int
	Text string
}

// instruction renders a prompt in the task's language. The rules come before the task, since a small model answers what it read last.
func (w *Writer) instruction(name string, q question) string {
	q.Brief, q.Grounded = w.Brief, w.IsGrounded() && len(w.Brief.Notes()) > 0
	q.Foreign = len(w.sources.Passages) > 0 && w.sources.IsChinese() != w.opening.Chinese
	if !facts.IsProse(w.path()) {
		q.Data, q.Format = w.path(), strings.ToUpper(facts.Format(w.path()))
	}
	// The prompts give the length and the headings themselves.
	// A small model that is shown a bare expression writes about it, so for prose such a rule is mentioned only once it has failed.
	for _, rule := range w.Checks {
		isBare := rule.Expr != "" && !rule.BuiltIn() && rule.Description+rule.Message == ""
		if !rule.Demands.Complete && (rule != w.Schema || w.Brief.Schema == nil) && (!isBare || q.Data != "") {
			q.Rules = append(q.Rules, DescribeRule(rule, w.opening.Chinese))
		}
	}
	return prompts.In(w.opening.Chinese).Render(name, q)
}

// documentPrompt returns the prompt for the whole document. It ends with what an earlier draft got wrong, if there are results.
func (w *Writer) documentPrompt(results []rules.Result) []chat.Message {
	return w.opening.With(w.instruction("whole", question{Broken: w.brokenRules(results), Aim: w.targetWords(), Headings: w.outline.Headings}))
}

// brokenRules says what the failed rules want: in their author's words if there are any, and else by their findings.
func (w *Writer) brokenRules(results []rules.Result) (broken []string) {
	for _, r := range results {
		i := slices.IndexFunc(w.Checks, func(rule *rules.Rule) bool { return rule.Name == r.Rule })
		switch {
		case !r.Blocks(), r.Rule == session.HumanRule:
		case r.Findings[0].Message == cutOff.Message:
			broken = append(broken, prompts.In(w.opening.Chinese).Render("unfinished", nil))
		case r.Rule == gate.OutputRule && facts.IsProse(w.path()): // The draft was empty, so there is nothing to correct.
		case i >= 0 && isDescribed(w.Checks[i]) && w.Checks[i].Message == "" && w.Checks[i].Suggestion == "":
			broken = append(broken, w.Checks[i].Description)
		case r.Findings[0].Unit != "" && facts.IsProse(w.path()):
			broken = append(broken, prompts.In(w.opening.Chinese).Render("length", r.Findings[0]))
		default:
			broken = append(broken, gate.Explain([]rules.Result{r}))
		}
	}
	return broken
}

var threshold = wording.Pattern(`(?:[<>=] ?|in |\.\.)([2-9]|\d\d+)`)

// isDescribed reports whether a rule's description states all its thresholds.
// The expression is then left out of the prompt, since a small model would repeat it.
func isDescribed(rule *rules.Rule) bool {
	said := rule.Description
	for f := range wording.Figures(rule.Description) {
		said += " " + f.Value
	}
	isUnsaid := func(match []string) bool { return !strings.Contains(said, match[1]) }
	return rule.Expr != "" && rule.Description != "" && !rule.BuiltIn() &&
		!slices.ContainsFunc(threshold().FindAllStringSubmatch(rule.Expr, -1), isUnsaid)
}

// DescribeRule describes a rule to a model, with its real thresholds.
func DescribeRule(rule *rules.Rule, chinese bool) string {
	words := prompts.In(chinese)
	own := cmp.Or(rule.Wasm, rule.Use, rule.Name)
	if (rule.BuiltIn() || rule.Wasm != "") && words.Has(own) && !wording.IsChinese(rule.Description) {
		return words.Render(own, nil)
	}
	var parts []string
	switch d := rule.Demands; {
	case isDescribed(rule) && len(d.Sections) == 0:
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
		parts = append(parts, strings.TrimRight(rule.Purpose(), ".。"))
	}
	if rule.Demands.Complete || isDescribed(rule) {
		return strings.Join(parts, ". ")
	}
	if rule.Message != "" && !strings.Contains(rule.Message, "{") && !rule.BuiltIn() {
		parts = append(parts, fmt.Sprintf("If broken: %q", rule.Message))
	}
	switch {
	case rule.Ask != "":
		parts = append(parts, words.Render("reviewer", rule.Ask))
	case rule.Expr != "" && !rule.BuiltIn():
		parts = append(parts, words.Render("expression", rule.Expr))
	case len(parts) == 0:
		parts = append(parts, "It passes the check "+rule.Name)
	}
	if len(rule.Args) > 0 {
		parts = append(parts, "Settings: "+prompt.JSON(rule.Args))
	}
	return strings.Join(parts, ". ")
}

// TooLong returns the error for a prompt that does not fit. It names what takes the room, and the settings that help.
func TooLong(stage *session.Stage, tokens, window int) error {
	largest, cure := "", "shorten the task"
	if files := slices.Concat(stage.Brief.References, stage.Brief.Outline.Templates); len(files) > 0 {
		file := slices.MaxFunc(files, func(a, b workflow.File) int { return len(a.Text) - len(b.Text) })
		largest, cure = fmt.Sprintf(" (%s is %d of them)", file.Path, prompt.Tokens(file.Text)), "shorten the task or the template"
		if stage.Mode == workflow.Tools {
			cure = "take that file out of references, so that the model reads it a page at a time"
		}
	}
	return fmt.Errorf("%w: the task and references are about %d tokens%s, and the window is %d; raise model.context, or %s",
		chat.ErrTooLong, tokens, largest, window, cure)
}
