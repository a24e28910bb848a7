package toolloop

import (
	"embed"
	"path"
	"strings"
	"text/template"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/draft"
	"sluice.example/sluice/engine/internal/gate"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/rules"
)

//go:embed prompts
var promptFiles embed.FS

var prompts = prompt.NewWords(promptFiles, "prompts/*.tmpl", template.FuncMap{
	"state": func(rule *rules.Rule) string { return draft.DescribeRule(rule, false) }, "explain": gate.Explain, "dir": path.Dir,
})

// opening returns the request for a model's first turn. System follows the standing orders.
func opening(task, system string, tools []chat.Tool, native bool) chat.Request {
	orders := prompts.Render("tools-system.tmpl", map[string]any{"Native": native, "Tools": tools})
	r := chat.Request{Messages: prompt.Messages(task, orders, system)}
	if native {
		r.Tools = tools
	}
	return r
}

// Brief returns a stage's task, material and rules, in the words that a model with tools is given.
func Brief(stage *session.Stage) string {
	return strings.TrimSpace(prompt.Skills(stage.Brief.Skills) + "\n\n" + prompts.Render("tools.tmpl", stage))
}
