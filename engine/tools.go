package engine

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/workflow"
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

func text(name string) Param {
	return Param{Name: name, Required: true, Schema: map[string]any{"type": "string"}}
}

func optional(p Param) Param {
	p.Required = false
	return p
}

// The descriptions are short because every request carries them.
func builtInTools() []Tool {
	path := text("path")
	return []Tool{
		{workflow.ReadFile, "Read a file", []Param{path, {Name: "page", Schema: map[string]any{"type": "integer"}}}, false},
		{workflow.ListFiles, "List the files in a folder", []Param{optional(path)}, false},
		{workflow.SearchText, "Find lines that match a pattern", []Param{text("pattern"), optional(path)}, false},
		{workflow.WriteFile, "Write a whole file", []Param{path, text("content")}, true},
		{workflow.EditFile, "Replace one piece of text in a file", []Param{path, text("old"), text("new")}, true},
		{workflow.SetShared, "Save a value for later stages", []Param{text("key"), text("value")}, true},
		{workflow.CheckStage, "See which rules the files break", nil, false},
		{workflow.CompleteStage, "Finish, once the files are written", nil, true},
	}
}

func toolsOf(plan *workflow.Plan, names []string) (tools []Tool) {
	builtIn := builtInTools()
	for _, name := range names {
		if i := slices.IndexFunc(builtIn, func(t Tool) bool { return t.Name == name }); i >= 0 {
			tools = append(tools, builtIn[i])
		} else {
			tools = append(tools, Tool{Name: name, Description: plan.Tools[name].Description, Params: paramsOf(plan.Tools[name].Params)})
		}
	}
	return tools
}

// outsideTools are those of a driver that has no other way to write, whatever the stage's mode.
func outsideTools(stage *workflow.Stage) []string {
	if stage.Mode == workflow.Write || stage.Mode == workflow.Sections {
		return workflow.BuiltInTools()
	}
	return stage.Tools
}

// Equipment lists each tool that [Stage.Equip] gives any stage of a plan.
func Equipment(plan *workflow.Plan) []Tool {
	var names []string
	for _, stage := range plan.Stages {
		if !stage.Skip {
			names = append(names, outsideTools(stage)...)
		}
	}
	slices.Sort(names)
	return toolsOf(plan, slices.Compact(names))
}

// Equip readies a started stage for a driver that has only tools, and does not retrace its steps: the attempts that it has used stay used.
func (s *Stage) Equip() {
	if s.Brief.Tools = toolsOf(s.session.Plan, outsideTools(s.Stage)); s.Open() {
		s.attempts = min(s.record.Attempts, s.Attempts-1)
	}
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
		if !slices.ContainsFunc(params, func(p Param) bool { return p.Name == name }) {
			p := Param{Name: name, Required: slices.Contains(root.Required, name), Schema: plain(root.Properties[name])}
			p.IsPath = p.Schema["format"] == "path"
			delete(p.Schema, "format")
			params = append(params, p)
		}
	}
	return params
}
