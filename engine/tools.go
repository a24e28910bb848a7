package engine

import (
	"cmp"
	"context"
	"encoding/json"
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

// A Tool is one that a stage offers.
type Tool struct {
	Name, Description string
	Params            []Param
	// Acts says that it changes something. Any other tool only answers.
	Acts bool
}

// A Param is one argument of a tool.
type Param struct {
	Name     string
	Required bool
	// Schema has its references written out, and only the keywords that every model server keeps.
	Schema map[string]any
	// IsPath says that it names something in the workspace.
	IsPath bool
}

func text(name, description string) Param {
	schema := map[string]any{"type": "string"}
	if description != "" {
		schema["description"] = description
	}
	return Param{Name: name, Required: true, Schema: schema}
}

func optional(p Param) Param {
	p.Required = false
	return p
}

// The descriptions are short because every request carries them.
func builtInTools() []Tool {
	path := text("path", "")
	return []Tool{
		{workflow.ReadFile, "Read a file", []Param{path, {Name: "page", Schema: map[string]any{"type": "integer"}}}, false},
		{workflow.ListFiles, "List the files in a folder", []Param{optional(path)}, false},
		{workflow.SearchText, "Find lines that match a pattern", []Param{text("pattern", ""), optional(path)}, false},
		{workflow.WriteFile, "Write a whole file", []Param{path, text("content", "")}, true},
		{workflow.EditFile, "Replace one piece of text in a file", []Param{path, text("old", ""), text("new", "")}, true},
		{workflow.SetShared, "Save a value for later stages", []Param{text("key", ""), text("value", "")}, true},
		{workflow.CheckStage, "See which rules the files break", nil, false},
		{workflow.CompleteStage, "Finish, once the files are written", nil, true},
	}
}

func toolsOf(plan *workflow.Plan, stage *workflow.Stage) (tools []Tool) {
	builtIn := builtInTools()
	for _, name := range stage.Tools {
		if i := slices.IndexFunc(builtIn, func(t Tool) bool { return t.Name == name }); i >= 0 {
			tools = append(tools, builtIn[i])
		} else {
			tools = append(tools, Tool{Name: name, Description: plan.Tools[name].Description, Params: paramsOf(plan.Tools[name].Params)})
		}
	}
	return tools
}

// paramsOf puts the required parameters first, in their order.
func paramsOf(schema json.RawMessage) (params []Param) {
	var root struct {
		Required    []string
		Properties  map[string]any
		Defs        map[string]any `json:"$defs"`
		Definitions map[string]any
	}
	_ = json.Unmarshal(schema, &root) // its maker has checked it, and bounded its references
	var plain func(any) map[string]any
	plain = func(value any) map[string]any {
		from, _ := value.(map[string]any)
		if ref, ok := from["$ref"].(string); ok {
			name := ref[strings.LastIndexByte(ref, '/')+1:]
			if target, ok := root.Defs[name]; ok {
				return plain(target)
			}
			return plain(root.Definitions[name])
		}
		kept := map[string]any{}
		for key, inner := range from {
			switch key {
			case "type", "description", "enum", "required", "format":
				kept[key] = inner
			case "items":
				kept[key] = plain(inner)
			case "properties":
				properties, _ := inner.(map[string]any)
				kept[key] = maps.Collect(func(yield func(string, any) bool) {
					for name, property := range properties {
						_ = yield(name, plain(property))
					}
				})
			}
		}
		return kept
	}
	for _, name := range slices.Concat(root.Required, slices.Sorted(maps.Keys(root.Properties))) {
		if !slices.ContainsFunc(params, func(p Param) bool { return p.Name == name }) {
			p := Param{Name: name, Required: slices.Contains(root.Required, name), Schema: plain(root.Properties[name])}
			p.IsPath = p.Schema["format"] == "path"
			delete(p.Schema, "format")
			params = append(params, p)
		}
	}
	return params
}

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
		return "", refuse("there is no tool %.60q; the tools are %s", call.Name, strings.Join(s.Tools, ", "))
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
		s.rank(a)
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

// Explain lists the failures among results, for a model: each with its actual and expected values and its suggestion.
func Explain(results []rules.Result) string {
	const most = 10 // for one rule, so that hundreds of findings do not fill the window
	var lines []string
	several := slices.ContainsFunc(results, func(r rules.Result) bool { return r.Path != results[0].Path })
	for _, r := range results {
		for i, f := range r.Findings {
			if !r.Blocks() {
				break
			} else if i == most {
				lines = append(lines, fmt.Sprintf("- %s: %d more like these", r.Rule, len(r.Findings)-most))
				break
			}
			place := r.Rule
			if several {
				place = f.Path + ", " + place
			}
			if f.Line > 1 {
				place += fmt.Sprint(", line ", f.Line)
			}
			lines = append(lines, "- "+place+": "+Describe(f))
		}
	}
	return strings.Join(lines, "\n")
}

// Describe puts one finding to a model.
func Describe(f api.Finding) string {
	line := fmt.Sprintf("%.600s", f.Message)
	if f.Actual != "" && f.Expected != "" {
		line += fmt.Sprintf(" (actual: %.200s; expected: %.200s)", f.Actual, f.Expected)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s. %.300s", line, f.Suggestion), ". ")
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
	pass := &api.Pass{Args: args, Vars: s.session.Plan.Vars, Shared: s.session.sharedAt(s.Stage), Today: s.session.state.Began.Local().Format("2006-01-02"), Workspace: confined{s, tree}}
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
