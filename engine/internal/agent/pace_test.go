package agent

import (
	"testing"
	"time"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/workflow"
)

func TestAnEstimateFollowsThePaceAndTheLength(t *testing.T) {
	pace := PaceOf(chat.Reply{PromptTokens: 300, Reading: 10 * time.Second, OutputTokens: 50, Writing: 5 * time.Second})
	if pace != (Pace{Reading: 30, Writing: 10}) {
		t.Fatal(pace)
	}
	stage := &workflow.Stage{Mode: workflow.Sections}
	stage.Demands.MinWords, stage.Demands.MaxWords = 100, 300
	if got := pace.Expect(stage, 600); got != 50*time.Second { // It reads for 20 seconds, and writes 300 tokens in 30.
		t.Errorf("got %v", got)
	}
	if unknown, checksOnly := PaceOf(chat.Reply{}).Expect(stage, 600), pace.Expect(&workflow.Stage{}, 600); unknown != 0 || checksOnly != 0 {
		t.Errorf("got %v with no pace, and %v with no writer", unknown, checksOnly)
	}
}
