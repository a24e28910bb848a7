// Package toolloop is tools mode: a model reads and writes files with tools until the gate lets it stop.
//
// A small model slips, so the loop reads calls in several dialects, mends small mistakes in them, and reminds the
// model of the steps that are left. One that cannot call tools natively acts through JSON that a schema constrains.
package toolloop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/draft"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/facts"
)

// patience is how many wasted turns in a row lead to another approach.
const patience = 2

// Calling is how a model calls tools.
type Calling string

// The ways to call. Any other value is Native if the model can, else Constrained.
const (
	Native Calling = "native"
	// Constrained makes each reply one action, in JSON that a schema shapes.
	Constrained Calling = "constrained"
)

// IsNative reports whether a model with these abilities starts with native calls.
func (c Calling) IsNative(abilities chat.Abilities) bool {
	return c == Native || c != Constrained && abilities.Tools
}

// A Loop works on one stage.
type Loop struct {
	Stage *session.Stage
	// System follows the standing orders in the system prompt.
	System string
	Calls  Calling
	// Ask makes a call to the model that has the work.
	Ask func(ctx context.Context, purpose string, request chat.Request) (chat.Reply, error)
	// NextModel hands the work to the stage's next model, and returns its abilities. It returns nil if there is none.
	NextModel func(ctx context.Context) (*chat.Abilities, error)
	Progress  interface {
		Note(text string)
		ToolRan(call journal.Tool)
	}
}

func (l Loop) newConversation(abilities chat.Abilities) *conversation {
	return &conversation{
		Loop: l, window: abilities.Window, native: l.Calls.IsNative(abilities), gateTurn: -1,
		done: map[string]bool{}, heldBack: map[string]bool{},
	}
}

// Run takes turns until the stage is no longer open. The abilities are its first model's.
func (l Loop) Run(ctx context.Context, abilities chat.Abilities) error {
	stage := l.Stage
	stage.PageSize = abilities.Window * 2 / 3 // This counts bytes, so a page is under a quarter of the window in any script.
	c := l.newConversation(abilities)
	for stage.Open() {
		attempt := stage.Attempt()
		if err := c.turn(ctx); err != nil {
			return err
		}
		if isStuck := stage.Open() && stage.Attempt() > attempt && (stage.Stalled() || stage.Attempt() == stage.Attempts); !isStuck {
			continue
		}
		switch next, err := l.NextModel(ctx); {
		case err != nil:
			return err
		case next != nil:
			c.window, c.native = next.Window, l.Calls.IsNative(*next)
		case c.canConstrain():
			c.constrain("the model's calls do not meet the rules")
		}
	}
	return nil
}

// FirstRequest returns what Run would send first.
func (l Loop) FirstRequest(abilities chat.Abilities) chat.Request {
	return l.newConversation(abilities).request()
}

func (c *conversation) canConstrain() bool { return c.native && c.Calls != Native }

func (c *conversation) turn(ctx context.Context) error {
	if dropped := c.makeRoom(false); dropped > 0 {
		c.Progress.Note(fmt.Sprintf("%d old tool results were dropped from the context to make room", dropped))
	}
	request := c.request()
	c.sent++
	if !c.native {
		request.Format = c.guide().schema()
	}
	request.Variation = c.sent - 1
	reply, err := chat.Reply{}, chat.ErrTooLong
	if prompt.Estimate(request) < c.window*5/4 { // Near the edge, the server's own count decides.
		reply, err = c.Ask(ctx, fmt.Sprint("turn ", c.sent), request)
	}
	switch {
	case errors.Is(err, chat.ErrTooLong) && c.makeRoom(true) > 0:
		c.Progress.Note("the server found the context full, so more old tool results were dropped")
		return nil
	case errors.Is(err, chat.ErrTooLong):
		return draft.TooLong(c.Stage, prompt.Estimate(request), c.window)
	case errors.Is(err, chat.ErrNoTools) && c.canConstrain():
		c.constrain("the model does not support tools")
		return nil
	case errors.Is(err, chat.ErrBadCall) && c.native:
		return c.recoverGarbled(ctx)
	case err != nil:
		return err
	}
	c.garbled = 0
	return c.answer(ctx, reply)
}

func (c *conversation) constrain(why string) {
	c.native, c.wasted, c.garbled = false, 0, 0
	c.Progress.Note(why + ", so it now acts through constrained JSON")
}

// isEmptyWrite reports a write that has a path and no content yet.
func (s step) isEmptyWrite() bool {
	return s.tool.Name == workflow.WriteFile && len(s.Args) == 1 && s.path() != ""
}

func (c *conversation) answer(ctx context.Context, reply chat.Reply) error {
	text := prompt.Unwrap(reply.Text, "markdown")
	calls, note := reply.Calls, ""
	if written := callsAfterTalk(text, c.Stage.Brief.Tools); len(calls) == 0 && written != nil {
		calls, text = written, ""
		if c.native {
			note = "written as text"
		}
	}
	switch steps := correctTurn(calls, c.Stage.Brief.Tools); {
	case reply.Cut && len(reply.Calls) > 0, reply.Cut && len(calls) == 0:
		return c.nudge(ctx, "", "Your reply was cut off, and nothing was run. Send less at a time.")
	case len(calls) == 1 && !c.native && steps[0].isEmptyWrite():
		return c.askForFile(ctx, steps[0].path(), "")
	case len(calls) > 0:
		return c.run(ctx, text, steps, note)
	case text == "" || !c.native || triesToCall(text):
		return c.nudge(ctx, text, "That was no tool call. Call one of: "+strings.Join(c.Stage.Tools, ", ")+".")
	}
	return c.finish(ctx, text) // The model has just stopped.
}

// nudge asks again. When that has not helped, it changes the approach.
func (c *conversation) nudge(ctx context.Context, said, advice string) error {
	c.turns = append(c.turns, turn{text: said, remark: advice})
	c.wasted++
	if c.wasted < patience {
		return nil
	} else if c.canConstrain() {
		c.constrain("the model makes no usable call")
		return nil
	}
	return c.finish(ctx, "")
}

// finish runs the gate for a model that will not call it. The wasted turns go, since a small model copies itself.
func (c *conversation) finish(ctx context.Context, said string) error {
	c.turns = c.turns[:max(len(c.turns)-c.wasted, c.forgotten)]
	result, err := c.call(ctx, journal.Tool{Name: workflow.CompleteStage, Note: "run by the engine"}, 0)
	c.failures, c.gateTurn = result.Result+"\nUse the tools to do that.", len(c.turns)
	c.wasted, c.turns = 0, append(c.turns, turn{text: said, remark: c.failures})
	return err
}

func (c *conversation) call(ctx context.Context, call journal.Tool, index int) (journal.Tool, error) {
	call.Key = journal.Key(c.request().Messages, c.sent, index, call.Name, call.Args) // The key comes out the same when the stage is resumed.
	call, err := c.Stage.Call(ctx, call)
	if err == nil {
		c.Progress.ToolRan(call)
	}
	return call, err
}

// run answers a turn's calls in order.
func (c *conversation) run(ctx context.Context, said string, steps []step, note string) error {
	t := turn{text: said}
	for i, s := range steps {
		s.signature = journal.Key(s.Name, s.Args)
		s.repeat = c.done[s.signature] && s.Name != workflow.CompleteStage && c.remembers(s.signature)
		objection := c.objection(t.steps, s)
		record, err := c.call(ctx, journal.Tool{
			Name: s.Name, Args: s.Args, Note: strings.Trim(note+"; "+s.note, "; "), Result: objection, Failed: objection != "",
		}, i)
		if err != nil || !c.Stage.Open() {
			return err
		}
		s.result, s.failed, s.paged = record.Result, record.Failed, record.Paged
		if objection != "" && !s.repeat && len(t.steps) > 0 {
			// A small model copies a call that it has guessed at, so the rest of the turn is forgotten.
			t.remark = fmt.Sprintf("%s and any calls after it: %s", s.Name, objection)
			break
		}
		if !s.failed {
			c.noteDone(s)
		}
		t.steps = append(t.steps, s)
	}
	c.turns, c.wasted = append(c.turns, t), c.wasted+1
	switch {
	case slices.ContainsFunc(t.steps, func(s step) bool { return !s.failed }):
		c.wasted = 0
	case c.wasted > patience && c.canConstrain():
		c.constrain("the model is going round in circles")
	case c.wasted > patience:
		return c.finish(ctx, "")
	}
	c.turns[len(c.turns)-1].reminder = c.guide().reminder()
	return nil
}

// objection says why the next call is not to be run after a turn's steps so far, or returns "".
func (c *conversation) objection(sofar []step, next step) string {
	const mostCalls = 16
	switch {
	case len(sofar) >= mostCalls:
		return fmt.Sprintf("Not run: send at most %d calls at a time.", mostCalls)
	case next.tool.Acts && slices.ContainsFunc(sofar, func(s step) bool { return !s.tool.Acts && !s.repeat }):
		return "Not run, because you sent it before you had seen the answer to your read. Send it again, using that answer."
	case next.Name == workflow.CompleteStage && slices.ContainsFunc(sofar, func(s step) bool { return s.failed && !s.repeat }):
		return "Not run, because a call before it failed."
	case next.repeat:
		return "You have made this very call already, and it worked. Go on to the next step."
	case next.Name == workflow.WriteFile && !c.heldBack[next.path()]:
		if first := c.guide(sofar...).choreBefore(next.path()); first != "" { // The write needs the answer of that step.
			c.heldBack[next.path()] = true // A file is held back only once.
			return "Not run, because you must first " + first + "."
		}
	}
	return ""
}

// noteDone records a step of the turn under way that has worked. After an action, the calls that it may have outdated can be made again.
func (c *conversation) noteDone(latest step) {
	if latest.isGate() {
		c.failures, c.gateTurn = latest.result, len(c.turns)
	} else if latest.tool.Acts {
		for _, s := range c.steps() {
			isAboutOnePath := slices.Contains([]string{workflow.ReadFile, workflow.WriteFile, workflow.EditFile, workflow.SetShared}, s.Name)
			if !isAboutOnePath || s.path() == latest.path() {
				delete(c.done, s.signature)
			}
		}
	}
	c.done[latest.signature] = true
}

// recoverGarbled samples again. If the calls still break, which a long file in JSON does, it asks for the file as a plain reply.
func (c *conversation) recoverGarbled(ctx context.Context) error {
	c.garbled++
	if c.garbled < patience {
		return nil
	}
	if left := c.unwritten(); len(left) > 0 {
		c.garbled = 0
		return c.askForFile(ctx, left[0], "the reply taken as the file")
	}
	c.constrain("the model's calls cannot be read")
	return nil
}

// askForFile asks for a file as a plain reply, from what the tools have returned.
// Amid tool calls a small model breaks its escapes, or writes more JSON.
func (c *conversation) askForFile(ctx context.Context, path, note string) error {
	notes := prompt.Opening{System: c.System, Notes: c.results(path)}

	// The last answer is said again at the end, or a small model works the value out for itself.
	data := map[string]any{"Stage": c.Stage, "Path": path, "Failures": c.failures, "Last": c.lastAnswer()}
	request := chat.Request{Messages: notes.With(prompts.Render("dictate.tmpl", data)), Variation: c.sent}
	request.MaxTokens = max(c.window-prompt.Estimate(request), c.window/8)
	reply, err := c.Ask(ctx, "write "+path, request)
	if errors.Is(err, chat.ErrTooLong) || err == nil && reply.Cut {
		return c.nudge(ctx, "", "The file was too long, and was not written. Write less.")
	} else if err != nil {
		return err
	}
	content := prompt.Unwrap(reply.Text, facts.Format(path)) + "\n"
	calls := callsIn(content)
	if len(calls) != 1 || calls[0].Name != workflow.WriteFile { // The reply is the file, unless it is a call after all.
		calls = []chat.Call{{Name: workflow.WriteFile, Args: map[string]any{"path": path, "content": content}}}
	}
	return c.run(ctx, "", correctTurn(calls, c.Stage.Brief.Tools), note)
}
