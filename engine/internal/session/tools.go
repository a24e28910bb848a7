package session

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/workflow"
)

func textParam(name string) chat.Param {
	return chat.Param{Name: name, Required: true, Schema: map[string]any{"type": "string"}}
}

func optional(p chat.Param) chat.Param {
	p.Required = false
	return p
}

// The descriptions are short because every request carries them.
func builtInTools() []chat.Tool {
	path := textParam("path")
	return []chat.Tool{
		{Name: workflow.ReadFile, Description: "Read a file", Params: []chat.Param{
			path, {Name: "page", Schema: map[string]any{"type": "integer"}},
		}},
		{Name: workflow.ListFiles, Description: "List the files in a folder", Params: []chat.Param{optional(path)}},
		{Name: workflow.SearchText, Description: "Find lines that match a pattern", Params: []chat.Param{textParam("pattern"), optional(path)}},
		{Name: workflow.WriteFile, Description: "Write a whole file", Params: []chat.Param{path, textParam("content")}, Acts: true},
		{Name: workflow.EditFile, Description: "Replace one piece of text in a file",
			Params: []chat.Param{path, textParam("old"), textParam("new")}, Acts: true},
		{Name: workflow.SetShared, Description: "Save a value for later stages",
			Params: []chat.Param{textParam("key"), textParam("value")}, Acts: true},
		{Name: workflow.CheckStage, Description: "See which rules the files break"},
		{Name: workflow.CompleteStage, Description: "Finish, once the files are written", Acts: true},
	}
}

func toolsOf(plan *workflow.Plan, names []string) (tools []chat.Tool) {
	builtIn := builtInTools()
	for _, name := range names {
		if i := slices.IndexFunc(builtIn, func(t chat.Tool) bool { return t.Name == name }); i >= 0 {
			tools = append(tools, builtIn[i])
		} else {
			tools = append(tools, chat.Tool{Name: name, Description: plan.Tools[name].Description, Params: paramsOf(plan.Tools[name].Params)})
		}
	}
	return tools
}

// clientToolNames lists the tools for a driver that has no other way to write, whatever the stage's mode.
func clientToolNames(stage *workflow.Stage) []string {
	if stage.Mode == workflow.Write || stage.Mode == workflow.Sections {
		return workflow.BuiltInTools()
	}
	return stage.Tools
}

// ClientTools lists each tool that [Stage.OpenToClient] gives any stage of a plan.
func ClientTools(plan *workflow.Plan) []chat.Tool {
	var names []string
	for _, stage := range plan.Stages {
		if !stage.Skip {
			names = append(names, clientToolNames(stage)...)
		}
	}
	slices.Sort(names)
	return toolsOf(plan, slices.Compact(names))
}

// paramsOf returns the parameters of a tool's JSON Schema, the required ones first and in their listed order.
func paramsOf(schema json.RawMessage) (params []chat.Param) {
	var root struct {
		Required    []string
		Properties  map[string]any
		Defs        map[string]any `json:"$defs"`
		Definitions map[string]any
	}
	_ = json.Unmarshal(schema, &root) // The schema and its $ref depth were checked at load.
	var plain func(any) map[string]any
	plain = func(value any) map[string]any {
		from, _ := value.(map[string]any)
		if ref, ok := from["$ref"].(string); ok {
			name := ref[strings.LastIndexByte(ref, '/')+1:]
			return plain(cmp.Or(root.Defs[name], root.Definitions[name]))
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
				plainly := map[string]any{}
				for name, property := range properties {
					plainly[name] = plain(property)
				}
				kept[key] = plainly
			}
		}
		return kept
	}
	for _, name := range slices.Concat(root.Required, slices.Sorted(maps.Keys(root.Properties))) {
		if !slices.ContainsFunc(params, func(p chat.Param) bool { return p.Name == name }) {
			p := chat.Param{Name: name, Required: slices.Contains(root.Required, name), Schema: plain(root.Properties[name])}
			p.IsPath = p.Schema["format"] == "path"
			delete(p.Schema, "format")
			params = append(params, p)
		}
	}
	return params
}
