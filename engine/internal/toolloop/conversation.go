package toolloop

import (
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/workflow"
)

// A conversation is a loop at work. It holds the stage's turns apart from the way in which they are put to the model.
// It only grows at its end, so that the server's cache holds, until it must make room.
type conversation struct {
	Loop
	window int
	native bool
	turns  []turn
	// forgotten counts the whole turns that have been dropped from the front.
	forgotten int
	// failures is the gate's latest word, and gateTurn is the index of the turn that holds it, or -1.
	failures string
	gateTurn int
	// wasted counts the turns in a row that did nothing new, and garbled those that the server could not read.
	wasted, garbled, sent int
	// done holds the signatures of the calls made since the workspace last changed.
	done map[string]bool
	// heldBack holds the outputs whose write has been refused once for coming too early.
	heldBack map[string]bool
}

// A turn is what the model said, its calls with their results, and any remark of ours.
type turn struct {
	text, remark string
	reminder     string // The reminder follows the last result.
	steps        []step
}

// A step is a call with its slips corrected, and then its result.
type step struct {
	chat.Call
	// tool is the zero value if the stage has none of the call's name.
	tool                    chat.Tool
	note, result, signature string
	paged                   bool // Paged says that the result is one of several pages of a file.
	dropped                 bool // Dropped says that the model can no longer see the result.
	failed, repeat          bool
}

func (s step) path() string {
	path, _ := s.Args["path"].(string)
	return path
}

func (s step) isGate() bool { return s.Name == workflow.CompleteStage || s.Name == workflow.CheckStage }

func (s step) wrote() bool {
	return !s.failed && (s.Name == workflow.WriteFile || s.Name == workflow.EditFile)
}

// hasContent reports whether the result is a document's text or a program's output.
func (s step) hasContent() bool { return !s.failed && !s.tool.Acts && !s.isGate() }

// source returns the result under the name of the file that was read, or else of the call.
func (s step) source() grounding.File {
	if s.Name == workflow.ReadFile {
		return grounding.File{Path: s.path(), Text: s.result}
	}
	return grounding.File{Path: strings.TrimSpace(s.Name + " " + s.path()), Text: s.result}
}

func (c *conversation) steps() (steps []step) {
	for _, t := range c.turns {
		steps = append(steps, t.steps...)
	}
	return steps
}

func (c *conversation) request() chat.Request {
	r := opening(prompts.Render("tools.tmpl", c.Stage), c.System, c.Stage.Brief.Tools, c.native)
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
		if s.hasContent() && !s.dropped && !c.native { // A native result has a role of its own, and a small model copies the tags.
			result = "<content>\n" + result + "\n</content>"
		}
		if i == len(t.steps)-1 && t.reminder != "" && !c.native {
			result += "\n" + prompt.Inert(t.reminder)
		}
		if c.native {
			said.Calls = append(said.Calls, s.Call)
			answers = append(answers, chat.Message{Role: "tool", Content: result, Calls: []chat.Call{s.Call}})
		} else {
			action := prompt.Inert(actionText(s))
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
	for i := c.forgotten; i < len(c.turns)-1 && size > target; i++ {
		for j := range c.turns[i].steps {
			if i != c.gateTurn && c.turns[i].steps[j].drop() {
				dropped, size = dropped+1, prompt.Estimate(c.request())
			}
		}
	}
	for ; c.forgotten < len(c.turns)-1 && c.forgotten != c.gateTurn && size > c.window*5/8; dropped++ {
		for j := range c.turns[c.forgotten].steps {
			c.turns[c.forgotten].steps[j].dropped = true
		}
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
	s.Args = maps.Clone(s.Args)
	for name, value := range s.Args {
		if text, _ := value.(string); len(text) > long {
			s.Args[name], changed = "[dropped to make room]", true
		}
	}
	return changed
}

// remembers reports whether the model can still see a call's result.
func (c *conversation) remembers(signature string) (seen bool) {
	for _, s := range c.steps() {
		if s.signature == signature && !s.repeat {
			seen = !s.dropped
		}
	}
	return seen
}

// results returns what the tools have answered that is still in view, the latest for each call, less a file's own old text.
func (c *conversation) results(except string) (files []grounding.File) {
	isPaged, isStale := map[grounding.File]bool{}, c.Stage.Failures == nil && c.hasWritten(except)
	for _, s := range c.steps() {
		if file := s.source(); s.hasContent() && !s.dropped && (file.Path != except || !isStale) {
			files = slices.DeleteFunc(files, func(f grounding.File) bool { return f.Path == file.Path && !isPaged[f] })
			files, isPaged[file] = append(files, file), s.paged
		}
	}
	return files
}

// lastAnswer returns the latest step's call and result, if that was a short answer from a tool other than read_file.
func (c *conversation) lastAnswer() *grounding.File {
	const longest = 300
	if len(c.turns) == 0 || len(c.turns[len(c.turns)-1].steps) == 0 {
		return nil
	}
	steps := c.turns[len(c.turns)-1].steps
	if s := steps[len(steps)-1]; s.hasContent() && s.Name != workflow.ReadFile && len(s.result) <= longest {
		return new(s.source())
	}
	return nil
}

func (c *conversation) hasWritten(path string) bool {
	return slices.ContainsFunc(c.steps(), func(s step) bool { return s.wrote() && s.path() == path })
}

// unwritten lists the outputs that the model can write and has not.
func (c *conversation) unwritten() []string {
	return slices.DeleteFunc(slices.Clone(c.Stage.Outputs), func(output string) bool {
		return workflow.IsGlob(output) || !slices.Contains(c.Stage.Tools, workflow.WriteFile) || c.hasWritten(output)
	})
}
