package session

import (
	"cmp"
	"context"
	"errors"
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

// Call runs a tool for the model, and records the call. What the model got wrong is in the result, and an
// error means that the stage cannot go on. If the call has a key, a resumed stage is given the recorded result.
// A driver that refuses a call itself sets Failed and Result, and the call is then only recorded.
func (s *Stage) Call(ctx context.Context, call journal.Tool) (journal.Tool, error) {
	// The call that closed the stage is not replayed, since only the gate may close it.
	if earlier := s.record.Tools[call.Key]; earlier != nil && !earlier.Closed {
		return *earlier, nil
	}
	var err error
	if !s.Open() {
		call.Result, call.Failed = "The stage is over.", true
	} else if !call.Failed {
		call.Result, err = s.runTool(ctx, &call)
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

// runTool returns the text for the model, and adds to call the files that it read and the data that it set.
func (s *Stage) runTool(ctx context.Context, call *journal.Tool) (string, error) {
	i := slices.IndexFunc(s.Brief.Tools, func(tool chat.Tool) bool { return tool.Name == call.Name })
	if i < 0 {
		return "", refuse("there is no tool %.60q; the tools are %s", call.Name, strings.Join(clientToolNames(s.Stage), ", "))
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
	tree := s.tree()
	switch call.Name {
	case workflow.ReadFile:
		defer func() { call.Inputs = s.inputs(journal.Opened, time.Now(), tree.Seen().Files()) }()
		page, _ := call.Args["page"].(float64)
		return s.readFile(tree, call, arg("path"), int(page))
	case workflow.ListFiles:
		return s.listFiles(tree, arg("path"))
	case workflow.SearchText:
		return s.searchText(ctx, tree, call, arg("pattern"), arg("path"))
	case workflow.WriteFile:
		return s.writeFile(call.Key, arg("path"), arg("content"))
	case workflow.EditFile:
		return s.editFile(tree, call.Key, arg("path"), arg("old"), arg("new"))
	case workflow.SetShared:
		call.Shared = map[string]any{arg("key"): call.Args["value"]}
		return fmt.Sprintf("Saved %.60s.", arg("key")), nil
	case workflow.CheckStage, workflow.CompleteStage:
		return s.gateTool(ctx, call.Name == workflow.CompleteStage)
	}
	return s.customTool(ctx, tree, tool, call)
}

func (s *Stage) gateTool(ctx context.Context, complete bool) (string, error) {
	a, err := s.checkFiles(ctx, complete)
	if err != nil {
		return "", err
	}
	if complete || a.verdict() == rules.Incomplete {
		a.files = digestsOf(s.tree(), s.record.Wrote)
		s.rank(a)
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

func (s *Stage) customTool(ctx context.Context, tree *rules.Tree, tool chat.Tool, call *journal.Tool) (string, error) {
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
	call.Inputs = s.inputs(journal.Opened, time.Now(), read)
	pass := &api.Pass{
		Args: args, Vars: s.Vars, Shared: s.sharedAt(s.Stage), Today: s.state.Began.Local().Format(time.DateOnly),
		Workspace: confined{s, tree},
	}
	result, err := s.job.Plan.Tools[tool.Name].Run(ctx, pass)
	if err != nil {
		return "", refuse("%s", s.firstPage(err.Error()))
	}
	return cmp.Or(s.firstPage(s.Brief.withholding.Redact("", result)), "It worked, and printed nothing."), nil
}

// confined limits a custom tool to the files that the model may read.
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
