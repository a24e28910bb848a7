package agent

import (
	"time"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/workflow"
)

// A Pace is how many tokens a second a model reads and writes. Zero means unknown.
type Pace struct{ Reading, Writing float64 }

// PaceOf returns a reply's tokens per second. Its Reading is too high if the server had the prompt in its cache.
func PaceOf(reply chat.Reply) (p Pace) {
	if reply.Reading > 0 {
		p.Reading = float64(reply.PromptTokens) / reply.Reading.Seconds()
	}
	if reply.Writing > 0 {
		p.Writing = float64(reply.OutputTokens) / reply.Writing.Seconds()
	}
	return p
}

// Expect estimates how long a stage, or one item of a batch, takes if its first attempt passes.
// It leaves out a model's reasoning, and returns 0 if the pace of writing is not known.
func (p Pace) Expect(stage *workflow.Stage, promptTokens int) time.Duration {
	const (
		usualWords, tokensPerWord = 250, 1.5
		// To check and repair a draft, a model reads and writes about this many tokens for each of the draft's.
		checkingReads, checkingWrites = 1, 0.2
		// A turn with tools reads and writes about this many tokens.
		turnReads, turnWrites = 80, 40
		// On a CPU, a model reads about this many times as fast as it writes.
		readingFactor = 3
	)
	if p.Writing == 0 || !stage.HasWriter() {
		return 0
	}
	if p.Reading == 0 {
		p.Reading = readingFactor * p.Writing
	}
	words := max(stage.Demands.MinWords*5/4, usualWords)
	if most := stage.Demands.MaxWords; most > 0 {
		words = min((stage.Demands.MinWords+most)/2, 2*words)
	}
	read, written := float64(promptTokens), float64(words)*tokensPerWord
	if stage.Mode == workflow.Tools {
		turns := float64(2 + 2*len(stage.Outputs))
		read, written = read+turns*turnReads, written/2+turns*turnWrites
	} else if len(stage.References) > 0 {
		read, written = read+written*checkingReads, written*(1+checkingWrites)
	}
	return time.Duration((read/p.Reading + written/p.Writing) * float64(time.Second))
}
