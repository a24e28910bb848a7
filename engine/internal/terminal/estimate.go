package terminal

import (
	"fmt"
	"time"

	"sluice.example/sluice/engine/internal/agent"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/workflow"
)

// Roughly writes a time no more exactly than an estimate deserves.
func Roughly(d time.Duration) string {
	switch {
	case d < 55*time.Second:
		return fmt.Sprintf("%.0f s", max(d.Round(5*time.Second), 5*time.Second).Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.1f h", d.Hours())
}

// An estimate guesses how much of a stage is left, from the pace that the model has shown.
type estimate struct {
	pace agent.Pace
	// began is when the stage's first token came, so that loading the model and reading the first prompt are behind it.
	began time.Time
}

// learn takes the pace of writing from a reply that is long enough to show it.
func (e *estimate) learn(reply chat.Reply) {
	if reply.OutputTokens >= fewestTokens && reply.Writing > 0 {
		e.pace.Writing = agent.PaceOf(reply).Writing
	}
}

// fewestTokens is how many a model must write to show its pace.
const fewestTokens = 10

// left says how long a stage has to go. It is empty until the pace is known.
func (e *estimate) left(stage *workflow.Stage, now time.Time) string {
	if stage == nil || e.began.IsZero() {
		return ""
	}
	expected := e.pace.Expect(stage, 0)
	left := expected - now.Sub(e.began)
	switch {
	case expected == 0:
		return ""
	case left <= 0:
		return "longer than expected"
	}
	return "about " + Roughly(left) + " left"
}
