package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/gate"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A toolbox runs one tool call.
type toolbox struct {
	fileTools
	attempts *attempts
}

// run returns the text for the model, and adds to call the files that it read and the data that it set.
func (t toolbox) run(ctx context.Context, call *journal.Tool) (string, error) {
	i := slices.IndexFunc(t.brief.Tools, func(tool chat.Tool) bool { return tool.Name == call.Name })
	if i < 0 {
		return "", refuse("there is no tool %.60q; the tools are %s", call.Name, strings.Join(clientToolNames(t.Stage), ", "))
	}
	tool := t.brief.Tools[i]
	for _, p := range tool.Params {
		value := call.Args[p.Name]
		if _, isText := value.(string); value == nil && p.Required {
			return "", refuse("%s needs the argument %s", tool.Name, p.Name)
		} else if value != nil && !isText && p.Schema["type"] == "string" && p.Name != "value" {
			return "", refuse("the argument %s must be text", p.Name)
		}
	}
	arg := func(name string) string {
		value, _ := call.Args[name].(string)
		return value
	}
	tree := t.tree()
	switch call.Name {
	case workflow.ReadFile:
		defer func() { call.Inputs = t.inputs(journal.Opened, time.Now(), tree.Seen().Files()) }()
		page, _ := call.Args["page"].(float64)
		return t.readFile(tree, call, arg("path"), int(page))
	case workflow.ListFiles:
		return t.listFiles(tree, arg("path"))
	case workflow.SearchText:
		return t.searchText(ctx, tree, call, arg("pattern"), arg("path"))
	case workflow.WriteFile:
		return t.writeFile(arg("path"), arg("content"))
	case workflow.EditFile:
		return t.editFile(tree, arg("path"), arg("old"), arg("new"))
	case workflow.SetShared:
		call.Shared = map[string]any{arg("key"): call.Args["value"]}
		return fmt.Sprintf("Saved %.60s.", arg("key")), nil
	case workflow.CheckStage, workflow.CompleteStage:
		return t.gateTool(ctx, call.Name == workflow.CompleteStage)
	}
	return t.customTool(ctx, tree, tool, call)
}

func (t toolbox) gateTool(ctx context.Context, complete bool) (string, error) {
	number := 0
	if complete {
		number = t.attempts.used + 1
	}
	a, err := t.attempts.checkFiles(ctx, number, nil)
	if err != nil {
		return "", err
	}
	if complete || a.verdict() == rules.Incomplete {
		t.attempts.rank(t.attempts.snapshot(a))
	}
	switch {
	case a.verdict() == rules.Incomplete:
		return "A checker could not do its job, through no fault of yours. The stage stops here.", nil
	case a.verdict() == rules.Fail:
		return "Not done. Fix all of these:\n" + gate.Explain(a.gate.Results), nil
	case complete:
		return "The stage has passed its gate.", nil
	}
	return "Every rule passes. Call " + workflow.CompleteStage + ".", nil
}

func (t toolbox) customTool(ctx context.Context, tree *rules.Tree, tool chat.Tool, call *journal.Tool) (string, error) {
	args, read := maps.Clone(call.Args), map[string]string{}
	for _, p := range tool.Params {
		if given, ok := args[p.Name].(string); ok && p.IsPath {
			name, err := t.readable(tree, given)
			if err != nil {
				return "", err
			}
			args[p.Name], read[name] = name, tree.FileDigest(name)
		}
	}
	call.Inputs = t.inputs(journal.Opened, time.Now(), read)
	pass := &api.Pass{
		Args: args, Vars: t.Vars, Shared: t.sharedAt(t.Stage), Today: t.state.Began.Local().Format(time.DateOnly),
		Workspace: confined{t.scope, tree},
	}
	result, err := t.Plan.Tools[tool.Name].Run(ctx, pass)
	if err != nil {
		return "", refuse("%s", t.firstPage(err.Error()))
	}
	return cmp.Or(t.firstPage(t.brief.withholding.Redact("", result)), "It worked, and printed nothing."), nil
}

// confined limits a custom tool to the files that the model may read.
type confined struct {
	stage *scope
	*rules.Tree
}

func (c confined) Document(path string) (*api.Document, error) {
	name, err := c.stage.readable(c.Tree, path)
	if err != nil {
		return nil, err
	}
	return c.Tree.Document(name)
}
