package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/api"
)

// trialNotes are what a model writes from and judges by in a trial.
const trialNotes = `The Harbour Street library moves to the old customs house on 3 May.
It is closed for the two weeks before that. Books that are due in those weeks may be kept until 10 May with no fine.
The new building has a lift, a reading room for children and forty more seats. The cafe stays at the old address.`

// A Trial puts a model through one short example of each thing that a run asks of it. Each method says what it saw.
// Its error says what went wrong and what to do, and matches [ErrPoor] if the model answered, but badly.
type Trial struct {
	Model chat.Model
	// Pace is set by Write.
	Pace Pace

	opening prompt.Opening
}

// ErrPoor matches the error of a [Trial] in which the model's answer was not right.
var ErrPoor = errors.New("its answer was poor")

func (t *Trial) notes() prompt.Opening {
	if t.opening.Notes == nil { // The number keeps the notes out of the server's cache, so that reading them can be timed.
		t.opening.Notes = []prompt.Source{{Path: "notes.md", Text: fmt.Sprintf("Notice %d\n\n%s", 1000+rand.IntN(9000), trialNotes)}}
	}
	return t.opening
}

// Write asks for a short notice.
func (t *Trial) Write(ctx context.Context) (string, error) {
	reply, err := t.Model.Chat(ctx, chat.Request{Messages: t.notes().With("Tell the library's readers of the move, in two sentences."), MaxTokens: 160, Exact: true})
	if err != nil {
		return "", err
	}
	t.Pace = PaceOf(reply)
	text := prompt.Unwrap(reply.Text, "markdown")
	if reply.Cut || api.CountWords(text) < 5 || !strings.Contains(text, "May") {
		return "", fmt.Errorf("%w: asked for two sentences on a library's move, it wrote %.120q; choose an instruct model", ErrPoor, text)
	}
	return fmt.Sprintf("it wrote %.120q", text), nil
}

// Call asks for a tool call, natively or as a constrained action.
func (t *Trial) Call(ctx context.Context, native bool) (string, error) {
	path := session.Param{Name: "path", Required: true, Schema: map[string]any{"type": "string"}}
	tools := []session.Tool{{Name: workflow.ReadFile, Description: "Read a file", Params: []session.Param{path}}, {Name: workflow.CompleteStage, Description: "Say that the work is done"}}
	system := render("tools-system.tmpl", map[string]any{"Native": native, "Tools": tools})
	request := chat.Request{Messages: prompt.Messages("Task: Read notes/library.md with read_file, and then say when the library moves.", system), MaxTokens: 120, Exact: true}
	how, cure := "a native call", `set model.calls = "constrained"`
	if native {
		request.Tools = tools
	} else {
		how, cure = "a constrained action", "choose another model for stages in tools mode"
		request.Format = guide{unread: []string{"notes/cafe.md", "notes/library.md"}}.schema(&session.Stage{Stage: &workflow.Stage{}, Brief: session.Brief{Tools: tools}})
	}
	reply, err := t.Model.Chat(ctx, request)
	if err != nil && !errors.Is(err, chat.ErrBadCall) {
		return "", err
	}
	for _, call := range append(reply.Calls, callsAfterTalk(prompt.Unwrap(reply.Text, "markdown"), tools)...) {
		if call, _, _ := mend(call, tools); call.Name == workflow.ReadFile && call.Args["path"] == "notes/library.md" {
			return "it read a file with " + how, nil
		}
	}
	return "", fmt.Errorf("%w: asked to read a file with %s, it wrote %.120q; %s", ErrPoor, how, reply.Text, cure)
}

// Judge has the claim checker score a statement that the notes support, and one that they do not.
func (t *Trial) Judge(ctx context.Context) (string, error) {
	sources, err := grounding.NewSources([]grounding.File{grounding.File(t.notes().Notes[0])}, "")
	if err != nil {
		return "", err
	}
	checker := &claim.Checker{Sources: sources, Judge: trialJudge{t.Model}, Opening: t.notes(), Threshold: claim.DefaultThreshold}
	var verdicts []claim.Verdict
	for _, text := range []string{"The new building has a reading room for children.", "The cafe moves to the new building."} {
		v, err := checker.Check(ctx, "trial", sources.CompareText(text))
		if errors.Is(err, claim.ErrNoAnswer) {
			return "", fmt.Errorf("%w: %w", ErrPoor, err)
		} else if err != nil {
			return "", err
		}
		verdicts = append(verdicts, v)
	}
	seen := fmt.Sprintf("it scored a supported claim %.2f and an unsupported one %.2f", verdicts[0].Score, verdicts[1].Score)
	if checker.Plain {
		seen += ", with no log-probabilities"
	}
	if verdicts[0].Doubted() || !verdicts[1].Doubted() {
		return "", fmt.Errorf("%w: %s, and the line is %v; name a stronger model in model.judge", ErrPoor, seen, claim.DefaultThreshold)
	}
	return seen, nil
}

// A trialJudge keeps no answers.
type trialJudge struct{ model chat.Model }

func (trialJudge) ModelName() string                      { return "" }
func (trialJudge) Answer(string) (json.RawMessage, bool)  { return nil, false }
func (trialJudge) Answered(string, json.RawMessage) error { return nil }

func (j trialJudge) Ask(ctx context.Context, _ string, request chat.Request) (chat.Reply, error) {
	return j.model.Chat(ctx, request)
}
