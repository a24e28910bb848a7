package doctor

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"sluice.example/sluice/engine/internal/agent"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/toolloop"
	"sluice.example/sluice/rules/api"
)

// trialNotes are what a model writes from and judges by in a trial.
const trialNotes = `The Harbour Street library moves to the old customs house on 3 May.
It is closed for the two weeks before that. Books that are due in those weeks may be kept until 10 May with no fine.
The new building has a lift, a reading room for children and forty more seats. The cafe stays at the old address.`

// A trial puts a model through one short example of each thing that a run asks of it. Each method says what it saw.
// Its error says what went wrong and what to do, and matches [errPoor] if the model answered, but badly.
type trial struct {
	model chat.Model
	// native says whether to ask for a native tool call, or for a constrained action.
	native bool
	notes  prompt.Opening
	// pace is set by write.
	pace agent.Pace
}

// errPoor matches the error of a [trial] in which the model's answer was not right.
var errPoor = errors.New("its answer was poor")

// tryModel puts a model to work. A poor answer is a warning, since it is one sample. A failed call is a problem, and ends the trial.
func (d *doctor) tryModel(ctx context.Context, model chat.Model, native bool) (pace agent.Pace, ok bool) {
	// The number keeps the notes out of the server's cache, so that reading them can be timed.
	notes := grounding.File{Path: "notes.md", Text: fmt.Sprintf("Notice %d\n\n%s", 1000+rand.IntN(9000), trialNotes)}
	t := &trial{model: model, native: native, notes: prompt.Opening{Notes: []grounding.File{notes}}}
	step := func(subject string, run func(context.Context) (string, error)) bool {
		seen, err := run(ctx)
		if errors.Is(err, errPoor) {
			d.warn(subject, "%v", err)
			return true
		}
		return d.note(subject, err, "%s", seen)
	}
	ok = step("writing", t.write) && step("calling", t.call) && step("judging", t.judge)
	return t.pace, ok
}

// write asks for a short notice.
func (t *trial) write(ctx context.Context) (string, error) {
	reply, err := t.model.Chat(ctx, chat.Request{
		Messages: t.notes.With("Tell the library's readers of the move, in two sentences."), MaxTokens: 160, Purpose: "write", Exact: true,
	})
	if err != nil {
		return "", err
	}
	t.pace = agent.PaceOf(reply)
	text := prompt.Unwrap(reply.Text, "markdown")
	if reply.Cut || api.CountWords(text) < 5 || !strings.Contains(text, "May") {
		return "", fmt.Errorf("%w: asked for two sentences on a library's move, it wrote %.120q; choose an instruct model", errPoor, text)
	}
	return fmt.Sprintf("it wrote %.120q", text), nil
}

func (t *trial) call(ctx context.Context) (string, error) {
	how, cure := "a native call", `set model.calls = "constrained"`
	if !t.native {
		how, cure = "a constrained action", "choose another model for stages in tools mode"
	}
	text, ok, err := toolloop.Try(ctx, t.model, t.native)
	if err == nil && !ok {
		err = fmt.Errorf("%w: asked to read a file with %s, it wrote %.120q; %s", errPoor, how, text, cure)
	}
	return "it read a file with " + how, err
}

// judge has the claim checker score a statement that the notes support, and one that they do not.
func (t *trial) judge(ctx context.Context) (string, error) {
	sources, err := grounding.NewSources(t.notes.Notes, "")
	if err != nil {
		return "", err
	}
	checker := &claim.Checker{Sources: sources, Judge: trialJudge{model: t.model}, Opening: t.notes, Threshold: claim.DefaultThreshold}
	var verdicts []claim.Verdict
	for _, text := range []string{"The new building has a reading room for children.", "The cafe moves to the new building."} {
		v, err := checker.Check(ctx, "check", sources.CompareText(text))
		if errors.Is(err, claim.ErrNoAnswer) {
			return "", fmt.Errorf("%w: %w", errPoor, err)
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
		return "", fmt.Errorf("%w: %s, and the line is %v; name a stronger model in model.judge", errPoor, seen, claim.DefaultThreshold)
	}
	return seen, nil
}

type trialJudge struct {
	chat.NoAnswers
	model chat.Model
}

func (trialJudge) ModelName() string { return "" }

func (j trialJudge) Ask(ctx context.Context, purpose string, request chat.Request) (chat.Reply, error) {
	request.Purpose = purpose
	return j.model.Chat(ctx, request)
}
