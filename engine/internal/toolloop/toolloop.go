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

// A toolUser is a loop at work.
type toolUser struct {
	Loop
	*conversation
	// wasted counts the turns in a row that did nothing new, and garbled those that the server could not read.
	wasted, garbled, sent int
	// done holds the calls made since the workspace last changed.
	done map[string]bool
	// heldBack holds the outputs whose write has been refused once for coming too early.
	heldBack map[string]bool
}

// Run takes turns until the stage is no longer open. The abilities are its first model's.
func (l Loop) Run(ctx context.Context, abilities chat.Abilities) error {
	stage := l.Stage
	stage.PageSize = abilities.Window * 2 / 3 // This counts bytes, so a page is under a quarter of the window in any script.
	u := &toolUser{Loop: l, conversation: l.newConversation(abilities), done: map[string]bool{}, heldBack: map[string]bool{}}
	for stage.Open() {
		attempt := stage.Attempt()
		if err := u.turn(ctx); err != nil {
			return err
		}
		if isStuck := stage.Open() && stage.Attempt() > attempt && (stage.Stalled() || stage.Attempt() == stage.Attempts); !isStuck {
			continue
		}
		switch next, err := l.NextModel(ctx); {
		case err != nil:
			return err
		case next != nil:
			u.window, u.native = next.Window, l.Calls.IsNative(*next)
		case u.canConstrain():
			u.constrain("the model's calls do not meet the rules")
		}
	}
	return nil
}

// FirstRequest returns what Run would send first.
func (l Loop) FirstRequest(abilities chat.Abilities) chat.Request {
	return l.newConversation(abilities).request()
}

func (u *toolUser) canConstrain() bool { return u.native && u.Calls != Native }

func (u *toolUser) turn(ctx context.Context) error {
	if dropped := u.makeRoom(false); dropped > 0 {
		u.Progress.Note(fmt.Sprintf("%d old tool results were dropped from the context to make room", dropped))
	}
	request := u.request()
	u.sent++
	if !u.native {
		request.Format = u.guide().schema(u.stage)
	}
	request.Variation = u.sent - 1
	reply, err := chat.Reply{}, chat.ErrTooLong
	if prompt.Estimate(request) < u.window*5/4 { // Near the edge, the server's own count decides.
		reply, err = u.Ask(ctx, fmt.Sprint("turn ", u.sent), request)
	}
	switch {
	case errors.Is(err, chat.ErrTooLong) && u.makeRoom(true) > 0:
		u.Progress.Note("the server found the context full, so more old tool results were dropped")
		return nil
	case errors.Is(err, chat.ErrTooLong):
		return draft.TooLong(u.stage, prompt.Estimate(request), u.window)
	case errors.Is(err, chat.ErrNoTools) && u.canConstrain():
		u.constrain("the model does not support tools")
		return nil
	case errors.Is(err, chat.ErrBadCall) && u.native:
		return u.recoverGarbled(ctx)
	case err != nil:
		return err
	}
	u.garbled = 0
	return u.answer(ctx, reply)
}

func (u *toolUser) constrain(why string) {
	u.native, u.wasted, u.garbled = false, 0, 0
	u.Progress.Note(why + ", so it now acts through constrained JSON")
}

func (u *toolUser) answer(ctx context.Context, reply chat.Reply) error {
	text := prompt.Unwrap(reply.Text, "markdown")
	calls, note := reply.Calls, ""
	if len(calls) == 0 {
		calls = callsAfterTalk(text, u.stage.Brief.Tools)
		if len(calls) > 0 {
			text = ""
			if u.native {
				note = "written as text"
			}
		}
	}
	switch {
	case reply.Cut && len(reply.Calls) > 0, reply.Cut && len(calls) == 0:
		return u.nudge(ctx, "", "Your reply was cut off, and nothing was run. Send less at a time.")
	case len(calls) == 1 && !u.native && pathOnly(calls[0], u.stage) != "":
		return u.askForFile(ctx, pathOnly(calls[0], u.stage), "")
	case len(calls) > 0:
		return u.run(ctx, text, calls, note)
	case text == "" || !u.native || triesToCall(text):
		return u.nudge(ctx, text, "That was no tool call. Call one of: "+strings.Join(u.stage.Tools, ", ")+".")
	}
	return u.finish(ctx, text) // The model has just stopped.
}

// nudge asks again. When that has not helped, it changes the approach.
func (u *toolUser) nudge(ctx context.Context, said, advice string) error {
	u.turns = append(u.turns, turn{text: said, remark: advice})
	u.wasted++
	if u.wasted < patience {
		return nil
	} else if u.canConstrain() {
		u.constrain("the model makes no usable call")
		return nil
	}
	return u.finish(ctx, "")
}

// finish runs the gate for a model that will not call it. The wasted turns go, since a small model copies itself.
func (u *toolUser) finish(ctx context.Context, said string) error {
	u.turns = u.turns[:max(len(u.turns)-u.wasted, u.forgotten)]
	result, err := u.call(ctx, journal.Tool{Name: workflow.CompleteStage, Note: "run by the engine"}, 0)
	u.wasted, u.turns = 0, append(u.turns, turn{text: said, remark: result.Result + "\nUse the tools to do that.", gate: true})
	return err
}

func (u *toolUser) call(ctx context.Context, call journal.Tool, index int) (journal.Tool, error) {
	call.Key = journal.Key(u.request().Messages, u.sent, index, call.Name, call.Args) // The key comes out the same when the stage is resumed.
	call, err := u.stage.Call(ctx, call)
	if err == nil {
		u.Progress.ToolRan(call)
	}
	return call, err
}

// run answers a turn's calls in order.
func (u *toolUser) run(ctx context.Context, said string, calls []chat.Call, note string) error {
	t := turn{text: said}
	for i, mended := range correctTurn(calls, u.stage.Brief.Tools) {
		call := mended.Call
		s := step{call: call, signature: journal.Key(call.Name, call.Args), acts: mended.tool.Acts}
		s.repeat = u.done[s.signature] && call.Name != workflow.CompleteStage && u.remembers(s.signature)
		objection := t.objection(s)
		if objection == "" {
			objection = u.outOfOrder(t, call)
		}
		record, err := u.call(ctx, journal.Tool{
			Name: call.Name, Args: call.Args, Note: strings.Trim(note+"; "+mended.note, "; "), Result: objection, Failed: objection != "",
		}, i)
		if err != nil || !u.stage.Open() {
			return err
		}
		isGate := call.Name == workflow.CompleteStage || call.Name == workflow.CheckStage
		s.result, s.failed, s.paged = record.Result, record.Failed, record.Paged
		if objection != "" && !s.repeat && len(t.steps) > 0 {
			// A small model copies a call that it has guessed at, so the rest of the turn is forgotten.
			t.remark = fmt.Sprintf("%s and any calls after it: %s", call.Name, objection)
			break
		}
		if !s.failed {
			s.content = !s.acts && !isGate
			if s.acts && !isGate {
				u.forget(call)
			}
			u.done[s.signature], t.gate = true, t.gate || isGate
		}
		t.steps = append(t.steps, s)
	}
	u.turns, u.wasted = append(u.turns, t), u.wasted+1
	switch {
	case slices.ContainsFunc(t.steps, func(s step) bool { return !s.failed }):
		u.wasted = 0
	case u.wasted > patience && u.canConstrain():
		u.constrain("the model is going round in circles")
	case u.wasted > patience:
		return u.finish(ctx, "")
	}
	u.turns[len(u.turns)-1].reminder = u.guide().reminder()
	return nil
}

// objection says why a turn's next call is not to be run, or returns "".
func (t turn) objection(next step) string {
	const mostCalls = 16
	switch {
	case len(t.steps) >= mostCalls:
		return fmt.Sprintf("Not run: send at most %d calls at a time.", mostCalls)
	case next.acts && slices.ContainsFunc(t.steps, func(s step) bool { return !s.acts && !s.repeat }):
		return "Not run, because you sent it before you had seen the answer to your read. Send it again, using that answer."
	case next.call.Name == workflow.CompleteStage && slices.ContainsFunc(t.steps, func(s step) bool { return s.failed && !s.repeat }):
		return "Not run, because a call before it failed."
	case next.repeat:
		return "You have made this very call already, and it worked. Go on to the next step."
	}
	return ""
}

// outOfOrder objects to a write that needs the answer of a step which the task puts before it. It does so once for each file.
func (u *toolUser) outOfOrder(sofar turn, call chat.Call) string {
	path, _ := call.Args["path"].(string)
	if call.Name != workflow.WriteFile || u.heldBack[path] {
		return ""
	}
	first := u.guide(sofar).stepBefore(path)
	if first == "" {
		return ""
	}
	u.heldBack[path] = true
	return "Not run, because you must first " + first + "."
}

// forget lets the calls that an action may have outdated be made again.
func (u *toolUser) forget(action chat.Call) {
	for _, t := range u.turns {
		for _, s := range t.steps {
			switch s.call.Name {
			case workflow.ReadFile, workflow.WriteFile, workflow.EditFile, workflow.SetShared:
				if prompt.JSON(s.call.Args["path"]) != prompt.JSON(action.Args["path"]) {
					continue
				}
			}
			delete(u.done, s.signature)
		}
	}
}

// recoverGarbled samples again. If the calls still break, which a long file in JSON does, it asks for the file as a plain reply.
func (u *toolUser) recoverGarbled(ctx context.Context) error {
	stage := u.stage
	u.garbled++
	if u.garbled < patience {
		return nil
	}
	i := slices.IndexFunc(stage.Outputs, func(output string) bool { return !workflow.IsGlob(output) && !u.hasWritten(output) })
	if i < 0 || u.garbled > patience || !slices.Contains(stage.Tools, workflow.WriteFile) {
		u.constrain("the model's calls cannot be read")
		return nil
	}
	u.garbled = 0
	return u.askForFile(ctx, stage.Outputs[i], "the reply taken as the file")
}

// pathOnly returns the path of a write that has no content yet.
func pathOnly(call chat.Call, stage *session.Stage) string {
	call, tool, _ := correct(call, stage.Brief.Tools)
	if path, _ := call.Args["path"].(string); tool.Name == workflow.WriteFile && len(call.Args) == 1 {
		return path
	}
	return ""
}

// askForFile asks for a file as a plain reply, from what the tools have returned.
// Amid tool calls a small model breaks its escapes, or writes more JSON.
func (u *toolUser) askForFile(ctx context.Context, path, note string) error {
	opening := prompt.Opening{System: u.System, Notes: u.results(path)}

	// The last answer is said again at the end, or a small model works the value out for itself.
	data := map[string]any{"Stage": u.stage, "Path": path, "Failures": u.failures(), "Last": u.lastAnswer()}
	request := chat.Request{Messages: opening.With(render("dictate.tmpl", data)), Variation: u.sent}
	request.MaxTokens = max(u.window-prompt.Estimate(request), u.window/8)
	reply, err := u.Ask(ctx, "write "+path, request)
	if errors.Is(err, chat.ErrTooLong) || err == nil && reply.Cut {
		return u.nudge(ctx, "", "The file was too long, and was not written. Write less.")
	} else if err != nil {
		return err
	}
	content := prompt.Unwrap(reply.Text, facts.Format(path)) + "\n"
	if calls := callsIn(content); len(calls) == 1 && calls[0].Name == workflow.WriteFile { // It has answered with a call after all.
		return u.run(ctx, "", calls, note)
	}
	return u.run(ctx, "", []chat.Call{{Name: workflow.WriteFile, Args: map[string]any{"path": path, "content": content}}}, note)
}
