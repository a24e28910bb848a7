package doctor

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"sluice.example/sluice/engine/internal/agent"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/internal/workflow"
)

// A trialModel does each part of a trial well, but for the purposes that it is poor at or down for.
type trialModel struct {
	chat.Model
	poorAt, downFor string
}

func (m trialModel) Chat(_ context.Context, request chat.Request) (chat.Reply, error) {
	switch request.Purpose {
	case m.downFor:
		return chat.Reply{}, errors.New("the server has gone")
	case m.poorAt:
		return chat.Reply{Text: "Hello."}, nil
	case "write":
		return chat.Reply{Text: "The library moves on 3 May.", OutputTokens: 20, Writing: 2 * time.Second}, nil
	case "turn":
		return chat.Reply{Calls: []chat.Call{{Name: workflow.ReadFile, Args: map[string]any{"path": "notes/library.md"}}}}, nil
	}
	answer := "Yes"
	if strings.Contains(request.Messages[len(request.Messages)-1].Content, "The cafe moves") {
		answer = "No"
	}
	return chat.Reply{Text: answer, Logprobs: map[string]float64{answer: math.Log(0.999)}}, nil
}

// listen returns a doctor, and the text to which it adds the status and subject of each diagnosis.
func listen() (*doctor, *strings.Builder) {
	said := new(strings.Builder)
	return &doctor{add: func(d terminal.Diagnosis) { said.WriteString(d.Status + " " + d.Subject + "; ") }}, said
}

func TestAPoorAnswerWarnsAndAFailedCallEndsTheTrial(t *testing.T) {
	for model, want := range map[trialModel]string{
		{}:                 "ok writing; ok calling; ok judging; ",
		{poorAt: "write"}:  "warning writing; ok calling; ok judging; ",
		{poorAt: "turn"}:   "ok writing; warning calling; ok judging; ",
		{poorAt: "check"}:  "ok writing; ok calling; warning judging; ",
		{downFor: "write"}: "problem writing; ",
		{downFor: "turn"}:  "ok writing; problem calling; ",
		{downFor: "check"}: "ok writing; ok calling; problem judging; ",
	} {
		d, said := listen()
		if _, ok := d.tryModel(t.Context(), model, true); said.String() != want || ok != (model.downFor == "") {
			t.Errorf("%+v: got %q, %t", model, said, ok)
		}
	}
}

func TestATimeIsEstimatedOnlyFromAKnownPace(t *testing.T) {
	d, said := listen()
	pace, _ := d.tryModel(t.Context(), trialModel{}, true)
	if pace.Writing != 10 {
		t.Fatalf("20 tokens in 2 seconds gave %+v", pace)
	}
	for pace, want := range map[agent.Pace]string{pace: "ok speed; ok time; ", {}: "warning speed; "} {
		said.Reset()
		if d.estimate(pace, []firstPrompt{{stage: new(workflow.Stage), tokens: 100}}); said.String() != want {
			t.Errorf("%+v: got %q", pace, said)
		}
	}
}
