package terminal

import (
	"testing"
	"time"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/workflow"
)

func TestTheEstimateCountsDownAtTheModelsPace(t *testing.T) {
	stage, e := &workflow.Stage{Mode: workflow.Write}, estimate{began: time.Now()}
	stage.Demands.MinWords, stage.Demands.MaxWords = 300, 500
	e.learn(chat.Reply{OutputTokens: 1, Writing: time.Millisecond})
	if got := e.left(stage, e.began); got != "" {
		t.Errorf("from one token: %q", got)
	}
	e.learn(chat.Reply{OutputTokens: 50, Writing: 10 * time.Second})
	for after, want := range map[time.Duration]string{0: "about 2 min left", 99 * time.Second: "about 20 s left",
		time.Hour: "longer than expected"} {
		if got := e.left(stage, e.began.Add(after)); got != want {
			t.Errorf("after %v: got %q, want %q", after, got, want)
		}
	}
}
