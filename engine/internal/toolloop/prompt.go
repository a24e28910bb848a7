package toolloop

import (
	"embed"
	"path"
	"strings"
	"sync"
	"text/template"

	"sluice.example/sluice/engine/internal/draft"
	"sluice.example/sluice/engine/internal/gate"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/rules"
)

//go:embed prompts
var promptFiles embed.FS

var prompts = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"inert": prompt.Inert, "state": func(rule *rules.Rule) string { return draft.DescribeRule(rule, false) },
		"explain": gate.Explain, "join": strings.Join, "dir": path.Dir,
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
func Brief(stage *session.Stage) string {
	return strings.TrimSpace(prompt.Skills(stage.Brief.Skills) + "\n\n" + render("tools.tmpl", stage))
}
