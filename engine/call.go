package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// Call runs a tool for the model, and records it. What the model got wrong is
// in the result; an error means that the stage cannot go on. If the call has a
// key, a resumed stage is given the recorded result.
func (s *Stage) Call(ctx context.Context, call journal.Tool) (journal.Tool, error) {
	// The gate's last word is not replayed: it alone may close the stage.
	if earlier := s.record.Tools[call.Key]; earlier != nil && !earlier.Closed {
		return *earlier, nil
	}
	var err error
	if s.callKey = call.Key; !s.Open() {
		call.Result, call.Failed = "The stage is over.", true
	} else if !call.Failed { // a driver may refuse a call itself, and have that recorded
		call.Result, err = s.dispatch(ctx, &call)
	}
	if _, refused := errors.AsType[refusal](err); refused && ctx.Err() == nil {
		call.Result, call.Failed, err = "Error: "+err.Error(), true, nil
	}
	if err != nil {
		return call, err
	}
	call.Closed = !s.Open()
	return call, s.log(journal.Event{Tool: &call})
}

func (s *Stage) dispatch(ctx context.Context, call *journal.Tool) (string, error) {
	i := slices.IndexFunc(s.Brief.Tools, func(t Tool) bool { return t.Name == call.Name })
	if i < 0 {
		return "", refuse("there is no tool %.60q; the tools are %s", call.Name, strings.Join(outsideTools(s.Stage), ", "))
	}
	tool := s.Brief.Tools[i]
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
	tree := s.session.tree()
	switch call.Name {
	case workflow.ReadFile:
		defer func() { call.Inputs = s.session.inputs(journal.Opened, time.Now(), tree.Seen().Files()) }()
		page, _ := call.Args["page"].(float64)
		return s.readFile(tree, arg("path"), int(page))
	case workflow.ListFiles:
		return s.listFiles(tree, arg("path"))
	case workflow.SearchText:
		return s.searchText(ctx, tree, call, arg("pattern"), arg("path"))
	case workflow.WriteFile:
		return s.writeFile(arg("path"), arg("content"))
	case workflow.EditFile:
		return s.editFile(tree, arg("path"), arg("old"), arg("new"))
	case workflow.SetShared:
		call.Shared = map[string]any{arg("key"): call.Args["value"]}
		return fmt.Sprintf("Saved %.60s.", arg("key")), nil
	case workflow.CheckStage, workflow.CompleteStage:
		return s.gateTool(ctx, call.Name == workflow.CompleteStage)
	}
	return s.customTool(ctx, tree, tool, call)
}

func (s *Stage) gateTool(ctx context.Context, complete bool) (string, error) {
	number := 0
	if complete {
		number = s.Attempt()
	}
	a, err := s.judge(ctx, number, nil)
	if err != nil {
		return "", err
	}
	if complete || a.verdict() == rules.Incomplete {
		s.rank(s.snapshot(a))
	}
	switch {
	case a.verdict() == rules.Incomplete:
		return "A checker could not do its job, through no fault of yours. The stage stops here.", nil
	case a.verdict() == rules.Fail:
		return "Not done. Fix all of these:\n" + Explain(a.gate.Results), nil
	case complete:
		return "The stage has passed its gate.", nil
	}
	return "Every rule passes. Call " + workflow.CompleteStage + ".", nil
}

func (s *Stage) customTool(ctx context.Context, tree *rules.Tree, tool Tool, call *journal.Tool) (string, error) {
	args, read := maps.Clone(call.Args), map[string]string{}
	for _, p := range tool.Params {
		if given, ok := args[p.Name].(string); ok && p.IsPath {
			name, err := s.readable(tree, given)
			if err != nil {
				return "", err
			}
			args[p.Name], read[name] = name, tree.FileDigest(name)
		}
	}
	call.Inputs = s.session.inputs(journal.Opened, time.Now(), read)
	pass := &api.Pass{Args: args, Vars: s.Vars, Shared: s.session.sharedAt(s.Stage), Today: s.session.state.Began.Local().Format(time.DateOnly), Workspace: confined{s, tree}}
	result, err := s.session.Plan.Tools[tool.Name].Run(ctx, pass)
	if err != nil {
		return "", refuse("%s", s.firstPage(err.Error()))
	}
	return cmp.Or(s.firstPage(result), "It worked, and printed nothing."), nil
}

// confined holds a custom tool to the model's own permissions.
type confined struct {
	stage *Stage
	*rules.Tree
}

func (c confined) Document(path string) (*api.Document, error) {
	name, err := c.stage.readable(c.Tree, path)
	if err != nil {
		return nil, err
	}
	return c.Tree.Document(name)
}
