package toolloop

import (
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
)

// A conversation is one stage's turns, apart from the way in which they are put to the model.
// It only grows at its end, so that the server's cache holds, until it must make room.
type conversation struct {
	stage  *session.Stage
	system string
	window int
	native bool
	turns  []turn
	// forgotten counts the whole turns that have been dropped from the front.
	forgotten int
}

// A turn is what the model said, its calls with their results, and any remark of ours.
type turn struct {
	text, remark string
	reminder     string // The reminder follows the last result.
	steps        []step
	gate         bool // Gate says that the turn holds the gate's failures.
}

type step struct {
	call                          chat.Call
	result, signature             string
	content                       bool // Content says that the result is a document's text or a program's output.
	paged                         bool // Paged says that the result is one of several pages of a file.
	acts, failed, repeat, dropped bool
}

func (l Loop) newConversation(abilities chat.Abilities) *conversation {
	return &conversation{stage: l.Stage, system: l.System, window: abilities.Window, native: l.Calls.IsNative(abilities)}
}

func (c *conversation) request() chat.Request {
	system := render("tools-system.tmpl", map[string]any{"Native": c.native, "Tools": c.stage.Brief.Tools})
	r := chat.Request{Messages: prompt.Messages(render("tools.tmpl", c.stage), system, c.system)}
	if c.native {
		r.Tools = c.stage.Brief.Tools
	}
	if c.forgotten > 0 {
		r.Messages = append(r.Messages, chat.Message{
			Role: "user", Content: "[Your earlier turns were dropped to make room. The files keep what you wrote.]",
		})
	}
	for _, t := range c.turns[c.forgotten:] {
		r.Messages = append(r.Messages, c.messagesOf(t)...)
	}
	r.MaxTokens = max(min(c.window-prompt.Estimate(r), c.window/2), c.window/8)
	return r
}

func (c *conversation) messagesOf(t turn) (list []chat.Message) {
	said := chat.Message{Role: "assistant", Content: prompt.Inert(t.text)}
	var answers []chat.Message
	for i, s := range t.steps {
		result := prompt.Inert(s.result)
		if s.content && !s.dropped && !c.native { // A native result has a role of its own, and a small model copies the tags.
			result = "<content>\n" + result + "\n</content>"
		}
		if i == len(t.steps)-1 && t.reminder != "" && !c.native {
			result += "\n" + prompt.Inert(t.reminder)
		}
		if c.native {
			said.Calls = append(said.Calls, s.call)
			answers = append(answers, chat.Message{Role: "tool", Content: result, Calls: []chat.Call{s.call}})
		} else {
			action := prompt.Inert(actionText(s.call, c.stage.Brief.Tools))
			list = append(list, chat.Message{Role: "assistant", Content: action}, chat.Message{Role: "user", Content: result})
		}
	}
	if said.Content != "" || said.Calls != nil {
		list = slices.Concat([]chat.Message{said}, answers, list)
	}
	remark := t.remark
	if c.native {
		remark += "\n" + t.reminder
	}
	if remark := prompt.Inert(remark); remark != "" {
		list = append(list, chat.Message{Role: "user", Content: remark})
	}
	return list
}

// makeRoom drops the oldest results, then whole turns, and returns how many. It
// keeps the last turn and the gate's latest failures. It frees more than it
// must, since each change costs the server its cache.
func (c *conversation) makeRoom(full bool) (dropped int) {
	size := prompt.Estimate(c.request())
	if size < c.window*3/4 && !full {
		return 0
	}
	target := min(c.window/2, size*3/4)
	kept := len(c.turns) - 1
	for i, t := range c.turns {
		if t.gate {
			kept = i
		}
	}
	for i := c.forgotten; i < len(c.turns)-1 && size > target; i++ {
		for j := range c.turns[i].steps {
			if s := &c.turns[i].steps[j]; (i != kept || !c.turns[i].gate) && s.drop() {
				dropped, size = dropped+1, prompt.Estimate(c.request())
			}
		}
	}
	for ; c.forgotten < kept && size > c.window*5/8; dropped++ {
		c.forgotten++
		size = prompt.Estimate(c.request())
	}
	return dropped
}

// drop replaces what is long in a step with a note that says so.
func (s *step) drop() (changed bool) {
	const long = 200
	if len(s.result) > long {
		s.result, s.dropped, changed = "[This result was dropped to make room. Call again if you need it.]", true, true
	}
	s.call.Args = maps.Clone(s.call.Args)
	for name, value := range s.call.Args {
		if text, _ := value.(string); len(text) > long {
			s.call.Args[name], changed = "[dropped to make room]", true
		}
	}
	return changed
}

// remembers reports whether the model can still see a call's result.
func (c *conversation) remembers(signature string) bool {
	seen := false
	for i, t := range c.turns {
		for _, s := range t.steps {
			if s.signature == signature && !s.repeat {
				seen = i >= c.forgotten && !s.dropped
			}
		}
	}
	return seen
}

// results returns what the tools have answered that is still in view, the latest for each call, less a file's own old text.
func (c *conversation) results(except string) (files []prompt.Source) {
	isPaged := map[prompt.Source]bool{}
	for _, t := range c.turns[c.forgotten:] {
		for _, s := range t.steps {
			name, _ := s.call.Args["path"].(string)
			if s.call.Name != workflow.ReadFile {
				name = strings.TrimSpace(s.call.Name + " " + name)
			}
			if s.content && !s.dropped && (name != except || c.stage.Failures != nil || !c.hasWritten(except)) {
				files = slices.DeleteFunc(files, func(f prompt.Source) bool { return f.Path == name && !isPaged[f] })
				file := prompt.Source{Path: name, Text: s.result}
				files, isPaged[file] = append(files, file), s.paged
			}
		}
	}
	return files
}

// lastAnswer returns the latest step's call and result, if that was a short answer from a tool other than read_file.
func (c *conversation) lastAnswer() *workflow.File {
	const longest = 300
	if len(c.turns) == 0 || len(c.turns[len(c.turns)-1].steps) == 0 {
		return nil
	}
	steps := c.turns[len(c.turns)-1].steps
	s := steps[len(steps)-1]
	if !s.content || s.call.Name == workflow.ReadFile || len(s.result) > longest {
		return nil
	}
	path, _ := s.call.Args["path"].(string)
	return &workflow.File{Path: strings.TrimSpace(s.call.Name + " " + path), Text: s.result}
}

// failures returns the gate's latest word, if it has spoken.
func (c *conversation) failures() (text string) {
	for _, t := range c.turns {
		for _, s := range t.steps {
			if t.gate && !s.failed && (s.call.Name == workflow.CompleteStage || s.call.Name == workflow.CheckStage) {
				text = s.result
			}
		}
		if t.gate && len(t.steps) == 0 {
			text = t.remark
		}
	}
	return text
}

func (c *conversation) hasWritten(path string) bool {
	return slices.ContainsFunc(c.turns, func(t turn) bool {
		return slices.ContainsFunc(t.steps, func(s step) bool {
			return !s.failed && (s.call.Name == workflow.WriteFile || s.call.Name == workflow.EditFile) && s.call.Args["path"] == path
		})
	})
}
