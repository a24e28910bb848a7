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
	stage *session.Stage
	// files lists what the model may read, and unread the files whose text is not in its context.
	files, unread []string
	// chores are the files that the task names and the model has never read, then the custom tools that it names and the model
	// has not tried since it last wrote their file, and then the outputs that are not there.
	chores []chore
	// wrote says that the last step was a write that worked.
	wrote bool
}

// A chore is a step that is left. Its verb is read, call or write.
type chore struct{ verb, object string }

// guide takes stock after the turns so far, and after the steps of any that is under way.
func (c *conversation) guide(underWay ...step) guide {
	stage := c.Stage
	g, inView := guide{stage: stage, files: stage.Files()}, map[string]bool{}
	var called []step
	for _, s := range append(c.steps(), underWay...) {
		if g.wrote = s.wrote(); g.wrote { // What a tool said of the file's old text no longer holds.
			called = slices.DeleteFunc(called, func(earlier step) bool { return earlier.path() == s.path() })
		}
		called = append(called, s)
		if s.Name == workflow.ReadFile && s.hasContent() {
			inView[s.path()] = c.done[s.signature] && !s.dropped && !s.paged
		}
	}
	for _, name := range g.files {
		isInView, wasRead := inView[name]
		if !isInView {
			g.unread = append(g.unread, name)
		}
		given := slices.ContainsFunc(stage.Brief.References, func(f workflow.File) bool { return f.Path == name })
		if !wasRead && !given && mentions(stage.Brief.Task, name) && !rules.Covers(stage.Writable(), name) &&
			slices.Contains(stage.Tools, workflow.ReadFile) {
			g.chores = append(g.chores, chore{"read", name})
		}
	}
	for _, tool := range stage.Tools {
		if !slices.ContainsFunc(called, func(s step) bool { return s.Name == tool }) && mentions(stage.Brief.Task, tool) &&
			!slices.Contains(workflow.BuiltInTools(), tool) {
			g.chores = append(g.chores, chore{"call", tool})
		}
	}
	if stage.Failures == nil { // When the model is mending, the outputs are all there.
		for _, output := range c.unwritten() {
			g.chores = append(g.chores, chore{"write", output})
		}
	}
	return g
}

func (g guide) must(verb string) bool {
	return slices.ContainsFunc(g.chores, func(c chore) bool { return c.verb == verb })
}

// mentions reports whether a task has a path or a tool as a word of its own.
func mentions(task, path string) bool {
	return strings.Contains(task, path) && slices.ContainsFunc(strings.FieldsFunc(task, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(",;:()`\"'，。、；：（）", r) || api.Unspaced(r) && !strings.ContainsRune(path, r)
	}), func(word string) bool {
		return strings.TrimSuffix(word, ".") == path && strings.ContainsAny(path, "./_")
	})
}

// choreBefore returns a read or a call that is left, and that the task names before an output. It returns "" if there is none.
func (g guide) choreBefore(output string) string {
	task := g.stage.Brief.Task
	for _, c := range g.chores {
		if c.verb != "write" && len(g.files) > 0 && strings.Index(task, c.object) < strings.Index(task, output) {
			return c.verb + " " + c.object
		}
	}
	return ""
}

// reminder lists the first few chores, in the order in which the task names them.
func (g guide) reminder() string {
	place := func(c chore) int { return strings.Index(g.stage.Brief.Task+c.object, c.object) }
	var words []string
	for _, c := range slices.SortedStableFunc(slices.Values(g.chores), func(a, b chore) int { return place(a) - place(b) }) {
		words = append(words, c.verb+" "+c.object)
	}
	if words != nil {
		return "Still to do: " + strings.Join(words[:min(len(words), 5)], "; ") + "."
	} else if g.wrote {
		return "If the task is done, call " + workflow.CompleteStage + "."
	}
	return ""
}

// schema allows one call, to a tool whose turn has come and, where they can be listed, to paths that will work.
func (g guide) schema() json.RawMessage {
	var actions []string
	for _, tool := range g.stage.Brief.Tools {
		var keysAndSchemas []string
		required := []string{}
		possible := (!tool.Acts || !g.must("read")) && (tool.Name != workflow.CompleteStage || !g.must("write"))
		for _, p := range tool.Params {
			if tool.Name == workflow.WriteFile && p.Name == "content" {
				continue // The content is asked for in a separate call.
			}
			schema := any(p.Schema)
			if paths, listed := g.paths(tool, p); listed {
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

func (g guide) paths(tool chat.Tool, p chat.Param) (paths []string, listed bool) {
	switch {
	case p.Name == "path" && (tool.Name == workflow.WriteFile || tool.Name == workflow.EditFile):
		due := slices.DeleteFunc(slices.Clone(g.stage.Outputs), func(output string) bool { return g.choreBefore(output) != "" })
		return due, len(g.stage.Writes) == 0 && !slices.ContainsFunc(g.stage.Outputs, workflow.IsGlob)
	case p.Name == "path" && tool.Name == workflow.ReadFile:
		return g.unread, len(g.files) <= mostChoices
	}
	return g.files, p.IsPath && p.Required && !strings.HasSuffix(p.Name, "dir") && len(g.files) <= mostChoices
}

// actionText writes a call as the schema has the model write it.
func actionText(s step) string {
	order := func(name string) int {
		return slices.IndexFunc(s.tool.Params, func(p chat.Param) bool { return p.Name == name })
	}
	names := slices.Sorted(maps.Keys(s.Args))
	slices.SortStableFunc(names, func(a, b string) int { return order(a) - order(b) })
	for i, name := range names {
		names[i] = prompt.JSON(name) + ": " + prompt.JSON(s.Args[name])
	}
	return fmt.Sprintf(`{"name": %s, "arguments": {%s}}`, prompt.JSON(s.Name), strings.Join(names, ", "))
}
