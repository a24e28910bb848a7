package toolloop

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// mostChoices is how many paths a schema lists. Beyond that the model spells them itself.
const mostChoices = 100

// A guide is what the engine can tell of the steps that are left. A small model loses count of them.
type guide struct {
	// files lists what the model may read, and unread the files whose text is not in its context.
	files, unread []string
	// toRead are the files that the task names and the model has never read; toWrite the outputs that are not there.
	toRead, toWrite []string
	// toCall are the custom tools that the task names and the model has not tried since it last wrote their file.
	toCall []string
	// wrote says that the last step was a write that worked.
	wrote bool
	task  string
}

// guide takes stock after the turns so far, and after any that is under way.
func (u *toolUser) guide(underWay ...turn) guide {
	g := guide{files: u.stage.Files(), task: u.stage.Brief.Task, toWrite: u.unwritten()}
	seen, inView := map[string]bool{}, map[string]bool{}
	var called []chat.Call
	for i, t := range slices.Concat(u.turns, underWay) {
		for _, s := range t.steps {
			g.wrote = !s.failed && (s.call.Name == workflow.WriteFile || s.call.Name == workflow.EditFile)
			if g.wrote { // What a tool said of the file's old text no longer holds.
				called = slices.DeleteFunc(called, func(c chat.Call) bool { return prompt.JSON(c.Args["path"]) == prompt.JSON(s.call.Args["path"]) })
			}
			called = append(called, s.call)
			if path, _ := s.call.Args["path"].(string); s.call.Name == workflow.ReadFile && s.content {
				seen[path] = true
				inView[path] = i >= u.forgotten && u.done[s.signature] && !s.dropped && !s.paged
			}
		}
	}
	for _, name := range g.files {
		if !inView[name] {
			g.unread = append(g.unread, name)
		}
		given := slices.ContainsFunc(u.stage.Brief.References, func(f workflow.File) bool { return f.Path == name })
		if !seen[name] && !given && mentions(u.stage.Brief.Task, name) && !rules.Covers(u.stage.Writable(), name) &&
			slices.Contains(u.stage.Tools, workflow.ReadFile) {
			g.toRead = append(g.toRead, name)
		}
	}
	for _, tool := range u.stage.Tools {
		if !slices.ContainsFunc(called, func(c chat.Call) bool { return c.Name == tool }) && mentions(g.task, tool) &&
			!slices.Contains(workflow.BuiltInTools(), tool) {
			g.toCall = append(g.toCall, tool)
		}
	}
	return g
}

// unwritten lists the outputs that the model has yet to write. When it is mending, they are all there.
func (u *toolUser) unwritten() []string {
	if u.stage.Failures != nil || !slices.Contains(u.stage.Tools, workflow.WriteFile) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(u.stage.Outputs), func(output string) bool {
		return workflow.IsGlob(output) || u.hasWritten(output)
	})
}

// mentions reports whether a task has a path or a tool as a word of its own.
func mentions(task, path string) bool {
	return strings.Contains(task, path) && slices.ContainsFunc(strings.FieldsFunc(task, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(",;:()`\"'，。、；：（）", r) || api.Unspaced(r) && !strings.ContainsRune(path, r)
	}), func(word string) bool {
		return strings.TrimSuffix(word, ".") == path && strings.ContainsAny(path, "./_")
	})
}

// stepBefore returns a read or a call that is left, and that the task names before an output. It returns "" if there is none.
func (g guide) stepBefore(output string) string {
	for verb, objects := range [][]string{g.toRead, g.toCall} {
		for _, object := range objects {
			if len(g.files) > 0 && strings.Index(g.task, object) < strings.Index(g.task, output) {
				return []string{"read ", "call "}[verb] + object
			}
		}
	}
	return ""
}

// reminder lists the steps that are left, in the order in which the task names them.
func (g guide) reminder() string {
	var steps [][2]string
	for i, objects := range [][]string{g.toRead, g.toCall, g.toWrite} {
		for _, object := range objects {
			steps = append(steps, [2]string{[]string{"read", "call", "write"}[i], object})
		}
	}
	slices.SortStableFunc(steps, func(a, b [2]string) int { return strings.Index(g.task+a[1], a[1]) - strings.Index(g.task+b[1], b[1]) })
	var words []string
	for _, step := range steps[:min(len(steps), 5)] {
		words = append(words, step[0]+" "+step[1])
	}
	if words == nil && g.wrote {
		return "If the task is done, call " + workflow.CompleteStage + "."
	} else if words == nil {
		return ""
	}
	return "Still to do: " + strings.Join(words, "; ") + "."
}

// schema allows one call, to a tool whose turn has come and, where they can be listed, to paths that will work.
func (g guide) schema(stage *session.Stage) json.RawMessage {
	var actions []string
	for _, tool := range stage.Brief.Tools {
		var keysAndSchemas []string
		required := []string{}
		possible := (!tool.Acts || len(g.toRead) == 0) && (tool.Name != workflow.CompleteStage || len(g.toWrite) == 0)
		for _, p := range tool.Params {
			if tool.Name == workflow.WriteFile && p.Name == "content" {
				continue // The content is asked for in a separate call.
			}
			schema := any(p.Schema)
			if paths, listed := g.paths(stage, tool, p); listed {
				schema, possible = map[string]any{"enum": paths}, possible && len(paths) > 0
			}
			keysAndSchemas = append(keysAndSchemas, prompt.JSON(p.Name)+":"+prompt.JSON(schema))
			if p.Required {
				required = append(required, p.Name)
			}
		}
		// It is written by hand because the order of its keys matters.
		arguments := fmt.Sprintf(`{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`,
			strings.Join(keysAndSchemas, ","), prompt.JSON(required))
		if possible {
			const action = `{"type":"object","properties":{"name":{"enum":[%s]},"arguments":%s},"required":["name","arguments"]}`
			actions = append(actions, fmt.Sprintf(action, prompt.JSON(tool.Name), arguments))
		}
	}
	return json.RawMessage(`{"anyOf":[` + strings.Join(actions, ",") + `]}`)
}

func (g guide) paths(stage *session.Stage, tool chat.Tool, p chat.Param) (paths []string, listed bool) {
	switch {
	case p.Name == "path" && (tool.Name == workflow.WriteFile || tool.Name == workflow.EditFile):
		due := slices.DeleteFunc(slices.Clone(stage.Outputs), func(output string) bool { return g.stepBefore(output) != "" })
		return due, len(stage.Writes) == 0 && !slices.ContainsFunc(stage.Outputs, workflow.IsGlob)
	case p.Name == "path" && tool.Name == workflow.ReadFile:
		return g.unread, len(g.files) <= mostChoices
	}
	return g.files, p.IsPath && p.Required && !strings.HasSuffix(p.Name, "dir") && len(g.files) <= mostChoices
}

// actionText writes a call as the schema has the model write it.
func actionText(call chat.Call, tools []chat.Tool) string {
	names := slices.Sorted(maps.Keys(call.Args))
	if i := slices.IndexFunc(tools, func(t chat.Tool) bool { return t.Name == call.Name }); i >= 0 {
		order := func(name string) int {
			return slices.IndexFunc(tools[i].Params, func(p chat.Param) bool { return p.Name == name })
		}
		slices.SortStableFunc(names, func(a, b string) int { return order(a) - order(b) })
	}
	for i, name := range names {
		names[i] = prompt.JSON(name) + ": " + prompt.JSON(call.Args[name])
	}
	return fmt.Sprintf(`{"name": %s, "arguments": {%s}}`, prompt.JSON(call.Name), strings.Join(names, ", "))
}
